/** The `explore` kind: branches make rival designs, five reviewers read each, and at most one is promoted. */

import { plural } from "../../shared/base/text.ts";
import type { Gate, Kind, Planner, Presenter } from "../../shared/run/kind.ts";
import { assignWork } from "../../shared/run/planning.ts";
import { buildStepInput, execute, feedback, nextMove, type StepInput } from "./gate/gate.ts";
import { receive } from "./gate/receive.ts";
import { assign, findPromoted, reserve } from "./planner/assign.ts";
import { buildContext, reviews } from "./planner/context.ts";
import { checkpoint, closingMs, conclude, halt } from "./planner/endings.ts";
import { refuseOverride } from "./planner/overrides.ts";
import { renderDocuments } from "./presenter/documents.ts";
import { computeMetrics } from "./presenter/record.ts";
import { facts, headline, news, progress, tell } from "./presenter/result.ts";
import { Content, Outcome, Problem, type Rejection, Verdict } from "./schemas/records.ts";
import { foldState, startState, type Types } from "./state/state.ts";

const planner: Planner<Types> = {
  next: (run) => assignWork(run, assign),
  context: buildContext,
  halt,
  conclude,
  limits: (run) => ({
    keptBack: reserve(run),
    closingMs: closingMs(run),
    // A branch is started once more after a crash. A review's second try is the gate's to ask for.
    tries: { iteration: 2, review: 1 },
  }),
  knowledge: { findings: ({ problem }) => problem.earlier.map(describeRejection) },
};

const gate: Gate<Types, StepInput> = {
  receive,
  next: nextMove,
  feedback,
  stepInput: buildStepInput,
  execute,
  queue: () => "cpu",
  programs: () => [],
  reviews,
  afterVerdict: { checkpoint, refuseOverride },
};

const presenter: Presenter<Types> = {
  noun: "submission",
  tell,
  progress,
  summary: (run) => ({
    designs: run.kindState.designs.size,
    promoted: findPromoted(run)?.id ?? null,
    metrics: computeMetrics(run),
  }),
  facts,
  headline,
  result: {
    documents: (run, read) => ({
      subject: `Record ${plural(run.kindState.designs.size, "design")}${findPromoted(run) ? ", one promoted" : ""}`,
      files: renderDocuments(run, read),
    }),
  },
  news,
  page: async () => (await import("./page/page.ts")).explorePage,
};

export const explore: Kind<Types> = {
  name: "explore",
  schemas: { problem: Problem, content: Content, outcome: Outcome, verdict: Verdict },
  loader: async () => (await import("./load/index.ts")).loader,
  state: { start: startState, seeds: ({ trees }) => [trees.notes], fold: foldState, gain: () => 0 },
  planner,
  gate,
  presenter,
};

function describeRejection({ id, title, hypothesis, evidence, why }: Rejection): {
  id: string;
  title: string;
  text: string;
} {
  const cited = evidence.map(({ claim, source = "", quote = "" }) => `${claim} ${source} ${quote}`);
  return {
    id,
    title: `${id} was turned down: ${why}`,
    text: [title, hypothesis, ...cited].join("\n"),
  };
}
