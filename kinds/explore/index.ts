/** The `explore` kind: branches make rival designs, five reviewers read each, and at most one is promoted. */
import { listed, oneLine, plural } from "../../shared/base/text.ts";
import type { Kind } from "../../shared/run/kind.ts";
import { buildStepInput, execute, gate, type StepInput } from "./gate/gate.ts";
import { receive } from "./gate/receive.ts";
import { assign, findPromoted, reserve } from "./planner/assign.ts";
import { buildContext, review } from "./planner/context.ts";
import { buildPromotion, renderDocuments } from "./presenter/documents.ts";
import { computeMetrics } from "./presenter/record.ts";
import {
  checkpoint,
  closingMs,
  conclude,
  facts,
  glance,
  halt,
  progress,
  refuseOverride,
  tell,
} from "./presenter/result.ts";
import { foldState, type Run, startState } from "./state/state.ts";

/** A branch is started once more after a crash. A review's second try is the gate's to ask for. */
const TRIES: Record<string, number> = { iteration: 2, review: 1 };

export const explore: Kind<Run, StepInput> = {
  start: startState,
  fold: foldState,
  seed: ({ trees }) => [trees.notes],
  assign,
  context: buildContext,
  receive,
  gate,
  checkpoint,
  chooseQueue: () => "cpu",
  stepInput: buildStepInput,
  execute,
  review,
  refuseOverride,
  triesFor: ({ kind }) => TRIES[kind],
  reserve,
  promotion: buildPromotion,
  recall: ({ problem }) =>
    problem.earlier.map(({ id, title, hypothesis, evidence, why }) => ({
      title: `${id} was turned down: ${why}`,
      text: [
        title,
        hypothesis,
        ...evidence.map(({ claim, source = "", quote = "" }) => `${claim} ${source} ${quote}`),
      ].join("\n"),
    })),
  halt,
  closingMs,
  conclude,
  assess: () => ({ outcome: "none" }),
  programs: () => [],
  tell,
  progress,
  describe: ({ question, notes, method }) =>
    `${oneLine(question, 200)} (${plural(notes.length, "note")}, at most ${plural(method.maxCandidates, "design")})`,
  summary: (run) => ({
    designs: run.kindState.designs.size,
    promoted: findPromoted(run)?.id ?? null,
    metrics: computeMetrics(run),
  }),
  facts,
  glance,
  validationReport({ problem: { notes, brokenLinks, earlier } }) {
    const decisions = notes.filter(({ isDecision }) => isDecision).map(({ id }) => id);
    return {
      json: {
        notes_in_view: notes.length,
        decisions,
        broken_links: brokenLinks,
        earlier_designs: earlier.length,
      },
      facts: [
        ["notes", `${notes.length} in view, with ${plural(brokenLinks.length, "broken link")}`],
        ["decisions", listed(decisions) || "none in force"],
      ],
    };
  },
  documents: (run) => ({
    subject: `Record ${plural(run.kindState.designs.size, "design")}${findPromoted(run) ? ", one promoted" : ""}`,
    files: renderDocuments(run),
  }),
};
