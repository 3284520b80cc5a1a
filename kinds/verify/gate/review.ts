/** What the refuter and the judge are shown. It has no transcript, no notes and no steering in it. */

import type { ReadBlob } from "../../../shared/base/files.ts";
import { limits } from "../../../shared/base/limits.ts";
import { fenced, keepStart, oneLine, type Section, sections } from "../../../shared/base/text.ts";
import { fromTree } from "../../../shared/base/trees.ts";
import { stringify } from "../../../shared/config/yaml.ts";
import type { Report, Review } from "../../../shared/events/events.ts";
import type { Context } from "../../../shared/run/context.ts";
import { fillIn } from "../../../shared/run/forms.ts";
import type { Reviews } from "../../../shared/run/kind.ts";
import { must } from "../../../shared/run/state.ts";
import { found } from "../../../shared/run/work.ts";
import { describeReading } from "../checks/wording.ts";
import { CLAIMS_FILE } from "../schemas/claims-file.ts";
import { type Filled, forms, namedForm } from "../schemas/forms.ts";
import type { List } from "../schemas/records.ts";
import { scriptCue } from "../state/jobs.ts";
import { type Entry, listingOf, type Node, type Run, type Types } from "../state/state.ts";
import {
  checkTexts,
  describeMacros,
  describeNeeds,
  type Exhibits,
  numberedText,
  readExcerpt,
  sourceExhibits,
  toClaimEntry,
} from "./exhibits.ts";
import { reviewerPrompts } from "./prompts.ts";
import { DERIVATION_FILE } from "./receive.ts";

type Matter = Exhibits & { sections: Section[] };

const PART_CHARS = limits.contextSourceChars / 2;

export const reviews: Reviews<Types> = {
  context,
  receive(_, { role }, input) {
    const name = role === "judge" ? "submit_ruling" : "submit_findings";
    const given = fillIn<Report>(name, forms[name], input);
    return "refused" in given ? given : { report: given.filled };
  },
};

function context(run: Run, { nodeId, role }: Review, read: ReadBlob): Context {
  const node = must(run.nodes, nodeId);
  const { content, work } = node;
  const id = content && "claim" in content ? content.claim : work?.packet?.[0];
  const listing = listingOf(run, work);
  const entry = listing ? undefined : run.kindState.entries.get(id ?? "");
  const matter =
    content?.kind === "list"
      ? listMatter(run, node, content, entry, read)
      : evidenceMatter(run, node, must(run.kindState.entries, `${id}`), read);
  const findings = node.reviews.map(({ report }) => fenced(reportText(report))).join("\n");
  // The judge is told of earlier rejections, so that trying again is not a fresh roll of the dice.
  const rejections = ((entry ?? listing)?.trials ?? [])
    .filter(({ mode }) => mode === "judge_rejected")
    .map(({ reason }) => oneLine(reason, 1_000));
  return {
    system: reviewerPrompts[role] ?? "",
    prompt: [
      sections([["The source", "It is in source/."]]),
      sections([
        ...matter.sections,
        [
          "Why earlier submissions were rejected",
          rejections.length > 0 ? fenced(rejections.slice(-6).join("\n")) : undefined,
        ],
        ["The refuter's findings", findings],
      ]),
    ],
    trees: {},
    exhibits: {
      trees: [...sourceExhibits(run, entry ? [entry] : []), ...matter.trees],
      texts: matter.texts,
    },
    scope: { include: ["scratch"], exclude: [], ignores: [] },
    resources: run.problem.sandbox,
    forms: [
      role === "judge"
        ? { ...namedForm("submit_ruling"), endsTurn: true }
        : { ...namedForm("submit_findings"), endsTurn: true, needsAttempt: true },
    ],
    cues: [scriptCue(work?.strategy ?? "", id)],
  };
}

function listMatter(
  run: Run,
  node: Node,
  { claims, skips }: List,
  entry: Entry | undefined,
  read: ReadBlob,
): Matter {
  const skip = skips.map(({ file, from, to, why }) => ({ lines: `${file}:${from}-${to}`, why }));
  const text = stringify({ claims: claims.map((claim) => toClaimEntry(claim, true)), skip });
  const purpose = entry?.settlement
    ? "correct this refuted claim"
    : "replace the check of this claim";
  const witness = entry?.settlement && found(entry.settlement, "tested")?.reading.witness;
  const spans = listingOf(run, node.work)?.spans ?? [];
  const readings = new Map(found(node, "controlled")?.readings);
  const findings = claims.flatMap(({ id, check }) =>
    check ? `${id}: ${describeReading(readings.get(id), check)}` : [],
  );
  return {
    sections: [
      entry
        ? ["Its place in the source", readExcerpt(run, entry.claim, read)]
        : [
            "The text that it is to cover. Nothing outside it is owed",
            numberedText(run, spans, read),
          ],
      ["The source's own commands that it uses", describeMacros(run, spans, read)],
      [
        `A list of claims, which is in ${CLAIMS_FILE}. Any programs are in checks/. Its checks have passed their controls`,
        fenced(keepStart(text, limits.contextSourceChars)),
      ],
      [
        "What its checks give",
        findings.length > 0 ? fenced(keepStart(findings.join("\n"), PART_CHARS)) : undefined,
      ],
      [
        `It is meant to ${purpose}`,
        entry && fenced(keepStart(stringify(toClaimEntry(entry.claim, true)), PART_CHARS)),
      ],
      ["The witness against that claim", witness && fenced(witness)],
    ],
    trees: [["checks", node.id]],
    texts: [[CLAIMS_FILE, text]],
  };
}

function evidenceMatter(run: Run, node: Node, { claim, revision }: Entry, read: ReadBlob): Matter {
  const reading = found(node, "tested")?.reading;
  const derivation = fromTree(node.id, read).get(DERIVATION_FILE)?.bytes.toString() ?? "";
  const proposed =
    reading?.result === "fails" ? "a refutation of this claim" : "evidence that this claim holds";
  return {
    sections: [
      [
        `The submission is ${proposed}`,
        fenced(keepStart(stringify(toClaimEntry(claim, true)), PART_CHARS)),
      ],
      [
        "Its context",
        [readExcerpt(run, claim, read), describeNeeds(run, claim)].filter(Boolean).join("\n\n"),
      ],
      claim.check && "formal" in claim.check
        ? [
            "What Pawl's own checker made of its formal statement",
            fenced(describeReading(reading, claim.check)),
          ]
        : [
            "What its check gave. The check is in checks/, with the claim's data",
            fenced(stringify(reading)),
          ],
      [
        "The derivation, which is in evidence/ with any code and plots",
        fenced(keepStart(derivation, PART_CHARS)),
      ],
    ],
    trees: [
      ["checks", revision.id],
      ["evidence", node.id],
    ],
    texts: checkTexts(claim, "checks"),
  };
}

export function reportText(report: Node["reviews"][number]["report"]): string {
  if (!report) return "(none was given)";
  if ("ruling" in report) return `${report.ruling}: ${report.reasons}`;
  const { attempts, objections } = report as Filled<"submit_findings">;
  return [
    ...attempts.map(({ tried, found: seen }) => `Tried: ${tried} Found: ${seen}`),
    ...objections.map((objection) => `Objection: ${objection}`),
  ].join("\n");
}
