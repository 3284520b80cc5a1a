/** Contexts for decomposers, workers and writers. */

import type { ReadBlob } from "../../../shared/base/files.ts";
import { limits } from "../../../shared/base/limits.ts";
import {
  fenced,
  keepStart,
  listed,
  oneLine,
  plural,
  type Section,
  sections,
} from "../../../shared/base/text.ts";
import { stringify } from "../../../shared/config/yaml.ts";
import type { Iteration } from "../../../shared/events/events.ts";
import type { Context } from "../../../shared/run/context.ts";
import { must } from "../../../shared/run/state.ts";
import { found } from "../../../shared/run/work.ts";
import {
  describeNeeds,
  type Exhibits,
  pickedText,
  readExcerpt,
  sourceExhibits,
  toClaimEntry,
} from "../gate/exhibits.ts";
import { DECOMPOSER, WORKER, WRITER } from "../gate/prompts.ts";
import { formsByJob, PROSE_FILE } from "../gate/receive.ts";
import { checkCommand, readsEvidence } from "../gate/steps.ts";
import { renderNotes } from "../presenter/notes.ts";
import { CLAIMS_FILE } from "../schemas/claims-file.ts";
import { namedForm } from "../schemas/forms.ts";
import { scriptCue } from "../state/jobs.ts";
import type { Entry, Job, Run, Trial } from "../state/state.ts";
import { surveyClaims } from "../state/survey.ts";
import { triageClaim, trialsLeft } from "../state/triage.ts";

interface Part extends Exhibits {
  system: string;
  editable: string[];
  sections: Section[];
}

const SHOWN_TRIALS = 4;
const REASON_CHARS = 1_500;

export function buildContext(run: Run, work: Iteration, read: ReadBlob): Context {
  const job = work.strategy as Job;
  const { marks } = surveyClaims(run.kindState);
  // An attempt that takes over from a lost one starts where that one got to.
  const entries = (work.packet ?? [])
    .filter((id) => job !== "work" || must(marks, id).status === "open")
    .map((id) => must(run.kindState.entries, id));
  const part =
    job === "work"
      ? working(run, entries, read)
      : job === "write"
        ? writing(run)
        : listing(run, entries[0], read);
  const notes = renderNotes(run);
  const about = `It is in source/. Its texts are:\n${fenced(listed(run.problem.texts))}`;
  return {
    system: part.system,
    prompt: [
      sections([["The source", about]]),
      sections([
        ...part.sections,
        [
          "The run's notes, which are also in notes/",
          fenced(notes.map(([, text]) => text).join("\n")),
        ],
      ]),
    ],
    trees: {},
    exhibits: {
      trees: [...sourceExhibits(run, entries), ...part.trees],
      texts: [...notes, ...part.texts],
    },
    scope: { include: part.editable, exclude: [], ignores: [] },
    resources: run.problem.sandbox,
    forms: formsByJob[job].map(namedForm),
    cues: work.packet ? entries.map(({ claim }) => scriptCue(job, claim.id)) : [job],
  };
}

function working(run: Run, entries: Entry[], read: ReadBlob): Part {
  const roomChars = limits.contextSourceChars / entries.length;
  const shown = entries.map((entry): Section => {
    const { claim, trials, requests } = entry;
    const { check, id } = claim;
    const command =
      check && checkCommand(check, { data: "data.json", evidence: `../../evidence/${id}` });
    const triage = triageClaim(entry);
    const lines = [
      fenced(keepStart(stringify(toClaimEntry(claim, false)), roomChars)),
      readExcerpt(run, claim, read),
      describeNeeds(run, claim),
      `Its check runs in checks/${id}/, and ${check && readsEvidence(check) ? "reads" : "does not read"} your evidence:\n${fenced(JSON.stringify(command))}`,
      requests.some((node) => found(node, "mirrored")) &&
        "The sources that were asked for are in references/.",
      failures(trials, `earlier/${id}/`),
      triage &&
        `It has failed ${triage.count} times in a row in one way, so the method must change${triage.needsSource ? ", and you must first ask for a new source" : ""}.`,
      `It has ${plural(trialsLeft(entry, run.settings), "trial")} left.`,
    ];
    return [`Claim ${id}`, lines.filter(Boolean).join("\n\n")];
  });
  const needed = new Set(entries.flatMap(({ claim }) => claim.needs));
  const treesOf = (folder: string, id: string | undefined): Exhibits["trees"] =>
    id ? [[folder, id]] : [];
  return {
    system: WORKER,
    editable: ["evidence", "scratch"],
    sections: shown,
    trees: [
      ...entries.flatMap(({ claim, revision, trials }) => [
        ...treesOf(`checks/${claim.id}`, revision.id),
        ...treesOf(
          `earlier/${claim.id}`,
          trials.findLast(({ node }) => node?.content?.kind === "evidence")?.node?.id,
        ),
      ]),
      ...[...needed].flatMap((id) =>
        treesOf(`settled/${id}`, must(run.kindState.entries, id).settlement?.id),
      ),
    ],
    texts: entries.map(({ claim }) => [`checks/${claim.id}/data.json`, claim.check?.data ?? ""]),
  };
}

function listing(run: Run, entry: Entry | undefined, read: ReadBlob): Part {
  const { kindState } = run;
  const { trials } = entry ?? kindState;
  const earlier = entry?.revision ?? trials.findLast(({ node }) => node)?.node;
  const claims = entry
    ? [entry.claim]
    : earlier?.content?.kind === "list"
      ? earlier.content.claims
      : [];
  const task: Section[] = entry
    ? [
        [
          "Your job",
          `${revising(entry)} Only checks/ is submitted, so copy what you need from earlier/checks/.`,
        ],
        [
          `The claim, which is in earlier/${CLAIMS_FILE} beside its check`,
          fenced(keepStart(stringify(toClaimEntry(entry.claim, true)), limits.contextSourceChars)),
        ],
        ["Where it stands", readExcerpt(run, entry.claim, read)],
        ["Ids that are taken", listed([...kindState.entries.keys()], 200)],
      ]
    : [
        [
          "Your job",
          "List the claims of the text below. Each line there that states a relation must be quoted or skipped.",
        ],
        ["The text, with line numbers that are no part of it", pickedText(run, read)],
      ];
  return {
    system: DECOMPOSER,
    editable: [CLAIMS_FILE, "checks", "scratch"],
    sections: [...task, ["Earlier trials", failures(trials, "earlier/")]],
    trees: earlier ? [["earlier/checks", earlier.id]] : [],
    texts: earlier
      ? [
          [
            `earlier/${CLAIMS_FILE}`,
            stringify({ claims: claims.map((claim) => toClaimEntry(claim, true)) }),
          ],
        ]
      : [],
  };
}

function revising({ claim: { id }, due, settlement }: Entry): string {
  if (settlement)
    return `${id} has been refuted, by this witness:\n${fenced(found(settlement, "tested")?.reading.witness ?? "")}\nIf you can see what the author meant, submit a list with one corrected claim, under a new id, with "supersedes: ${id}" and no quote. If not, reply without a tool call.`;
  return `${id} has been sent back:\n${fenced(keepStart(due?.why ?? "", REASON_CHARS))}\nSubmit a list that holds ${id} with the same statement, quote, evidence, symbols, units and regime, and a sound check. To split it, add its parts as obligations and name them in its needs. If its check is sound as it is, reply without a tool call.`;
}

function writing({ kindState }: Run): Part {
  const { marks } = surveyClaims(kindState);
  const lines = [...kindState.entries].map(([id, { claim, settlement }]) => {
    const { label, evidence, restsOn } = must(marks, id);
    const witness = settlement && found(settlement, "tested")?.reading.witness;
    const { statement, quote, supersedes } = claim;
    return JSON.stringify({
      id,
      label,
      evidence,
      statement,
      quote: quote?.text,
      witness,
      supersedes,
      restsOn,
    });
  });
  return {
    system: WRITER,
    editable: [PROSE_FILE],
    sections: [
      [
        "The claims, which are also in claims.jsonl",
        fenced(keepStart(lines.join("\n"), limits.contextSourceChars)),
      ],
    ],
    trees: kindState.prose ? [["earlier", kindState.prose.id]] : [],
    texts: [["claims.jsonl", lines.join("\n")]],
  };
}

function failures(trials: Trial[], folder: string): string | undefined {
  if (trials.length === 0) return undefined;
  const lines = trials.slice(-SHOWN_TRIALS).map(({ node, mode, reason }) => {
    const method = node?.content?.kind === "evidence" ? ` (method: ${node.content.method})` : "";
    return oneLine(`${mode}${method}: ${reason}`, REASON_CHARS);
  });
  const kept = trials.some(({ node }) => node) ? ` What was last submitted is in ${folder}.` : "";
  return `These trials failed, and it is yours to repair.${kept}\n${fenced(lines.join("\n"))}`;
}
