/** The `optimize` kind: coders propose candidates, and the gate crowns those that prove better. */

import { fromTree } from "../../shared/base/files.ts";
import { gpuQueue } from "../../shared/devices/devices.ts";
import type { Ending } from "../../shared/events/events.ts";
import { found } from "../../shared/events/steps.ts";
import type { QueueName } from "../../shared/queue/names.ts";
import type { Kind } from "../../shared/run/kind.ts";
import { close, followUpStep, gate, isInDoubt } from "./gate/gate.ts";
import { refuse } from "./gate/refuse.ts";
import { buildContext, strategies } from "./planner/context.ts";
import { facts, glance, summary, validationReport } from "./presenter/result.ts";
import { progress, tell, warning } from "./presenter/wording.ts";
import type { Problem } from "./schemas/problem.ts";
import type { Step } from "./schemas/records.ts";
import { assess, hasReached } from "./state/assess.ts";
import {
  baselineNode,
  findChampion,
  findResult,
  foldState,
  type Run,
  startState,
} from "./state/state.ts";
import { checkpoint } from "./state/tiers.ts";
import { execute } from "./steps/recipe.ts";
import { buildStepInput, closingMs, type StepInput } from "./steps/step-input.ts";
import { expandCommand } from "./steps/trial.ts";

export const optimize: Kind<Run, StepInput> = {
  start: startState,
  fold: foldState,
  seed: (problem) => [problem.trees.baseline],
  search: {
    // There is no champion until the baseline has a score, so nothing is spent before then.
    bestParent: (run) =>
      followUpStep(run) ? undefined : (run.kindState.lead ?? findChampion(run))?.node,
    strategies,
    foundingStrategy: "rethink",
    hasReached,
    select: (run) => findResult(run)?.node,
  },
  context: buildContext,
  receive({ problem }, _, files, read) {
    const refused = refuse(problem, files, fromTree(problem.trees.baseline, read));
    return refused ? { refused } : { files };
  },
  gate,
  isInDoubt,
  followUpStep,
  close,
  closingMs,
  chooseQueue,
  checkpoint,
  stepInput: buildStepInput,
  execute,
  halt,
  assess,
  programs,
  tell,
  progress,
  warning,
  describe: ({ name, score }) => `${name}: ${score.direction} ${score.metric}`,
  summary,
  facts,
  glance,
  validationReport,
};

function chooseQueue({ sandbox, remote }: Problem, { name }: Step): QueueName {
  const measures = ["calibrate", "duel", "certify"].includes(name);
  if (name === "consult" || (remote?.benchmark && (measures || name === "probe"))) return "remote";
  if (sandbox.gpu && name !== "setup" && name !== "build") return gpuQueue(sandbox.gpu);
  return sandbox.timing && measures ? "timed" : "cpu";
}

function halt(run: Run): Ending | undefined {
  const baseline = baselineNode(run);
  const failure = baseline.verdict && found(baseline, "failed");
  if (!failure) return undefined;
  const reason = [`the baseline must pass, but ${failure.reason}`, failure.output];
  return { status: "failed", reason: reason.filter(Boolean).join("\n"), blame: failure.stage };
}

function programs(problem: Problem): [string, string][] {
  const stages = problem.stages.map(({ command }) => ["stages", command] as const);
  return (
    [...Object.entries(problem.entrypoints), ...stages]
      .map(([name, words]): [string, string] => [name, expandCommand(problem, words)[0] ?? ""])
      .filter(([name]) => name !== "benchmark" || !problem.remote?.benchmark)
      // A relative path is one of the problem's own files, or comes from its set-up or build.
      .filter(([, program]) => program.startsWith("/") || !program.includes("/"))
  );
}
