/** The `optimize` kind: coders propose candidates, and the gate crowns those that prove better. */
import { gpuLane } from "../../devices/devices.ts";
import { fromTree } from "../../files.ts";
import type { Lane } from "../../lanes.ts";
import type { Ending } from "../../ledger/events.ts";
import type { Kind } from "../kind.ts";
import { found } from "../steps.ts";
import { assess, hasReached } from "./assess.ts";
import { type Brief, briefFor, closingMs } from "./brief.ts";
import { close, errand, gate, isInDoubt } from "./gate.ts";
import { pack, strategies } from "./pack.ts";
import type { Problem } from "./problem.ts";
import { refuse } from "./refuse.ts";
import { appraisal, facts, glance, summary } from "./result.ts";
import type { Step } from "./schemas.ts";
import {
  baselineOf,
  championOf,
  foldStanding,
  type Run,
  resultOf,
  startStanding,
} from "./standing.ts";
import { execute } from "./steps/recipe.ts";
import { commandOf } from "./steps/trial.ts";
import { checkpoint } from "./tiers.ts";
import { progress, tell, warning } from "./wording.ts";

export const optimize: Kind<Run, Brief> = {
  start: startStanding,
  fold: foldStanding,
  seed: (problem) => [problem.trees.baseline],
  search: {
    // There is no champion until the baseline has a score, so nothing is spent before then.
    front: (run) => (errand(run) ? undefined : (run.standing.lead ?? championOf(run))?.node),
    strategies,
    foundingStrategy: "rethink",
    hasReached,
    select: (run) => resultOf(run)?.node,
  },
  pack,
  receive({ problem }, _, files, read) {
    const refused = refuse(problem, files, fromTree(problem.trees.baseline, read));
    return refused ? { refused } : { files };
  },
  gate,
  isInDoubt,
  errand,
  close,
  closingMs,
  laneOf,
  checkpoint,
  brief: briefFor,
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
  appraisal,
};

function laneOf({ sandbox, remote }: Problem, { name }: Step): Lane {
  const measures = ["calibrate", "duel", "certify"].includes(name);
  if (name === "consult" || (remote?.benchmark && (measures || name === "probe"))) return "remote";
  if (sandbox.gpu && name !== "setup" && name !== "build") return gpuLane(sandbox.gpu);
  return sandbox.timing && measures ? "timed" : "cpu";
}

function halt(run: Run): Ending | undefined {
  const baseline = baselineOf(run);
  const failure = baseline.verdict && found(baseline, "failed");
  if (!failure) return undefined;
  const reason = [`the baseline must pass, but ${failure.reason}`, failure.output];
  return { status: "failed", reason: reason.filter(Boolean).join("\n"), blame: failure.stage };
}

function programs(problem: Problem): [string, string][] {
  const stages = problem.stages.map(({ command }) => ["stages", command] as const);
  return (
    [...Object.entries(problem.entrypoints), ...stages]
      .map(([name, words]): [string, string] => [name, commandOf(problem, words)[0] ?? ""])
      .filter(([name]) => name !== "benchmark" || !problem.remote?.benchmark)
      // A relative path is one of the problem's own files, or comes from its set-up or build.
      .filter(([, program]) => program.startsWith("/") || !program.includes("/"))
  );
}
