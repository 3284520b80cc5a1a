/** Correctness on every held-out seed, and the problem's stages, which go first if they are much quicker. The first failure ends it. */
import type { Launched } from "../../../shared/run/launch.ts";
import type { Failure, Outcome, Suspect } from "../schemas/records.ts";
import { findTally, stageCommand } from "../statistics/chance.ts";
import { advantage } from "../statistics/evidence.ts";
import { confirm } from "./confirm.ts";
import { readScore } from "./score.ts";
import { findClosingWord, findSuspicion, guarded, leftEarly } from "./suspicion.ts";
import { type Contender, fail, type Trial, toFailure } from "./trial.ts";

type Checked = { kind: "passed"; ran: Launched } | Failure | Suspect;
type Stage = Trial["problem"]["stages"][number];

/** A candidate that is wrong half of the time passes this many launches once in 65,000. */
const RECHECKS = 16;
export const ON_A_REPEAT = " on a repeat, having passed before";

export async function check(trial: Trial, contender: Contender): Promise<Outcome> {
  const { entrypoints, seeds, stages } = trial.problem;
  const [checks, staged]: [Launched[], Launched[]] = [[], []];
  const onSeeds = (entrypoints.correctness ? seeds : []).map((seed, index) => ({
    passed: checks,
    run: () => checkSeed(trial, contender, seed, heldOut(trial, index)),
  }));
  const onStages = stages.map((stage) => ({
    passed: staged,
    run: () => checkStage(trial, contender, stage, trial.launcher.seed()),
  }));
  const tests = trial.checksStagesFirst ? [...onStages, ...onSeeds] : [...onSeeds, ...onStages];
  for (const { passed, run } of tests) {
    const checked = await run();
    if (checked.kind !== "passed") return checked;
    passed.push(checked.ran);
  }

  const costMs = totalCostMs(checks);
  if (trial.baseline) return { kind: "checked", costMs };
  const again = await recheck(trial, contender, costMs);
  if (!Array.isArray(again)) return again;
  checks.push(...again);
  const words = new Set(checks.map(({ stdout }) => findClosingWord(stdout, contender)));
  const tamperSignals = [
    ...new Set([...checks, ...staged].flatMap((ran) => ran.tamperSignals.map(({ key }) => key))),
  ];
  return {
    kind: "checked",
    costMs,
    stagesMs: totalCostMs(staged),
    longestMs: trial.longestMs,
    habits: { signs: tamperSignals, closingWord: words.size === 1 ? [...words][0] : undefined },
  };
}

function totalCostMs(launches: Launched[]): number {
  return Math.ceil(launches.reduce((total, ran) => total + ran.costMs, 0));
}

/**
 * Repeats a check that has passed, as far as time allows. That shows whether the baseline's is flaky,
 * and whether a winner is right every time. `costMs` is what one launch on each seed took.
 */
export async function recheck(
  trial: Trial,
  contender: Contender,
  costMs: number,
): Promise<Launched[] | Failure | Suspect> {
  const { entrypoints, seeds } = trial.problem;
  const passed: Launched[] = [];
  if (!entrypoints.correctness || seeds.length === 0) return passed;
  const launches = (): number => findTally(trial.tallies, contender.nodeId, "correctness").launches;
  for (let spentMs = costMs / seeds.length; spentMs <= trial.recheckMs && launches() < RECHECKS; ) {
    const index = passed.length % seeds.length;
    const detail = `${heldOut(trial, index)}${ON_A_REPEAT}`;
    const checked = await checkSeed(trial, contender, seeds[index] ?? "", detail);
    if (checked.kind !== "passed") return checked;
    passed.push(checked.ran);
    spentMs += checked.ran.costMs;
  }
  return passed;
}

function heldOut({ problem: { seeds } }: Trial, index: number): string {
  return seeds.length > 1 ? ` on held-out case ${index + 1} of ${seeds.length}` : "";
}

export function checkSeed(
  trial: Trial,
  contender: Contender,
  seed: string,
  detail: string,
): Promise<Checked> {
  const stage = "correctness";
  return confirm(trial, contender, {
    ...{ command: stage, seed, isCheck: true },
    async once(): Promise<Checked> {
      const ran = await guarded(trial, trial.problem.entrypoints.correctness, contender, {
        seed,
        timeoutMs: trial.timeoutsMs.check,
      });
      return (
        toFailure(trial, contender, ran, { stage, what: "the correctness check", detail }) ??
        findSuspicion(trial, contender, stage, [
          ...ran.tamperSignals,
          ...leftEarly(trial, ran),
        ]) ?? {
          kind: "passed",
          ran,
        }
      );
    },
    control: (baseline) => checkSeed(trial, baseline, seed, detail),
  });
}

export function checkStage(
  trial: Trial,
  contender: Contender,
  stage: Stage,
  seed: string,
): Promise<Checked> {
  return confirm(trial, contender, {
    ...{ command: stageCommand(stage.name), seed, isCheck: true },
    once: () => launchStage(trial, contender, stage, seed),
    control: (baseline) => checkStage(trial, baseline, stage, seed),
  });
}

async function launchStage(
  trial: Trial,
  contender: Contender,
  { name, command, threshold }: Stage,
  seed: string,
): Promise<Checked> {
  const { metric, direction } = trial.problem.score;
  const stage = "stages";
  const what = `the stage "${name}"`;
  const ran = await guarded(trial, command, contender, { seed, timeoutMs: trial.timeoutsMs.check });
  const problem =
    toFailure(trial, contender, ran, { stage, what }) ??
    findSuspicion(trial, contender, stage, ran.tamperSignals);
  if (problem || threshold === undefined) return problem ?? { kind: "passed", ran };
  const line = readScore(ran.stdout, metric);
  if (typeof line === "string")
    return fail(trial, contender, ran, { stage, cause: "no-score", reason: `${what} ${line}` });
  // The baseline is what there is to beat, however poor.
  const isBaseline = contender.nodeId === trial.problem.trees.baseline && !contender.hasOneTry;
  if (isBaseline || advantage(line.score, threshold, direction) >= 0)
    return { kind: "passed", ran };
  const reason = `${what} scored ${line.score}, short of its threshold of ${threshold}`;
  return fail(trial, contender, ran, { stage, cause: "threshold", reason });
}
