/** Contexts for a coder that lists the claims of a part, or that revises or corrects one. */
import type { ReadBlob } from "../../../shared/base/files.ts";
import { limits } from "../../../shared/base/limits.ts";
import { fenced, keepStart, listed, oneLine, type Section } from "../../../shared/base/text.ts";
import { stringify } from "../../../shared/config/yaml.ts";
import { found } from "../../../shared/run/work.ts";
import { describeMacros, numberedText, readExcerpt, toClaimEntry } from "../gate/exhibits.ts";
import { DECOMPOSER } from "../gate/prompts.ts";
import { CLAIMS_FILE } from "../schemas/claims-file.ts";
import type { Claim } from "../schemas/records.ts";
import type { Entry, Listing, Node, Run } from "../state/state.ts";
import { failures, type JobContext, REASON_CHARS } from "./job-context.ts";

const SHARED_CHARS = 10_000;

export function listingContext(run: Run, listing: Listing, read: ReadBlob): JobContext {
  const { number, spans, trials } = listing;
  const count = run.kindState.listings.length;
  const earlier = trials.findLast(({ node }) => node)?.node;
  const job = [
    "List the claims of the text below. Each line there that states a relation, and each theorem, must be quoted or skipped.",
    count > 1 &&
      `It is part ${number} of ${count}, and other agents list the rest at the same time, so give ids that only this part would use. If a claim rests on another part, put the source's own label or name for that place in "needs", such as eq:energy or Lemma 2. If this part makes no claim, submit "claims: []".`,
  ];
  return decomposerContext(
    earlier,
    earlier?.content?.kind === "list" ? earlier.content.claims : [],
    [
      ["Your job", job.filter(Boolean).join(" ")],
      ["The text, with line numbers that are no part of it", numberedText(run, spans, read)],
      ["The source's own commands that it uses", describeMacros(run, spans, read)],
      ...(count > 1 ? describeOtherParts(run) : []),
      ["Earlier trials", failures(trials, "earlier/")],
    ],
  );
}

function describeOtherParts({ problem, kindState }: Run): Section[] {
  const bounded = (lines: string[]): string | undefined =>
    lines.length > 0 ? fenced(keepStart(lines.join("\n"), SHARED_CHARS)) : undefined;
  const claims = [...kindState.entries.values()].map(({ claim }) => claim);
  const sections = problem.outline.flatMap(({ kind, name, title, spans: [start] }) =>
    kind === "section" && start
      ? `${start.file}:${start.from} ${[name, title].filter(Boolean).join(": ")}`
      : [],
  );
  const symbols = claims.flatMap((claim) => claim.symbols.map((pair) => pair.join(": ")));
  return [
    ["The source's sections, which you can read in source/", bounded(sections)],
    [
      "What symbols mean in the parts that are listed. Use the same names",
      bounded([...new Set(symbols)]),
    ],
    [
      "The claims that are listed",
      bounded(claims.map(({ id, statement }) => `${id}: ${oneLine(statement, 100)}`)),
    ],
  ];
}

export function amendingContext(run: Run, entry: Entry, read: ReadBlob): JobContext {
  return decomposerContext(
    entry.revision,
    [entry.claim],
    [
      [
        "Your job",
        `${describeAmendment(entry)} Only checks/ is submitted, so copy what you need from earlier/checks/.`,
      ],
      [
        `The claim, which is in earlier/${CLAIMS_FILE} beside its check`,
        fenced(keepStart(stringify(toClaimEntry(entry.claim, true)), limits.contextSourceChars)),
      ],
      ["Where it stands", readExcerpt(run, entry.claim, read)],
      ["Ids that are taken", listed([...run.kindState.entries.keys()], 200)],
      ["Earlier trials", entry.settlement ? undefined : failures(entry.trials, "earlier/")],
    ],
  );
}

function decomposerContext(
  earlier: Node | undefined,
  claims: Claim[],
  sections: Section[],
): JobContext {
  const text = stringify({ claims: claims.map((claim) => toClaimEntry(claim, true)) });
  return {
    system: DECOMPOSER,
    editable: [CLAIMS_FILE, "checks", "scratch"],
    sections,
    trees: earlier ? [["earlier/checks", earlier.id]] : [],
    texts: earlier ? [[`earlier/${CLAIMS_FILE}`, text]] : [],
  };
}

function describeAmendment({ claim: { id }, due, settlement }: Entry): string {
  if (settlement)
    return `${id} has been refuted, by this witness:\n${fenced(found(settlement, "tested")?.reading.witness ?? "")}\nIf you can see what the author meant, submit a list with one corrected claim, under a new id, with "supersedes: ${id}" and no quote. If not, reply without a tool call.`;
  return `${id} has been sent back:\n${fenced(keepStart(due?.why ?? "", REASON_CHARS))}\nSubmit a list that holds ${id} with the same statement, quote, evidence, symbols, units and regime, and a sound check. To split it, add its parts as obligations and name them in its needs. If its check is sound as it is, reply without a tool call.`;
}
