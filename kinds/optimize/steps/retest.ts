/** A winner that has ever failed is launched again, beside the baseline, until it is known whose fault that was. */
import type { Tally } from "../../../shared/events/steps.ts";
import { keepsOutput } from "../schemas/problem.ts";
import type { Failure, Suspect } from "../schemas/records.ts";
import { commandName, compareFailures, findTally, stageCommand } from "../statistics/chance.ts";
import { checkSeed, checkStage, ON_A_REPEAT } from "./check.ts";
import { collectOutputs, isBaselineFailure } from "./confirm.ts";
import { measure } from "./measure.ts";
import { type Contender, fail, loadContender, type Trial } from "./trial.ts";

type Lapse = Failure | Suspect;

const MOST_LOST_SEEDS = 6;

interface Retest {
  stage: Failure["stage"];
  run(contender: Contender, seed: string): Promise<{ kind: "passed" | "reading" } | Lapse>;
  /** Takes the place of a seed on which the baseline turns out to fail. */
  spareSeed(): string;
}

/** Undefined if the contender is sound, or if time ran out before that was known. */
export async function retest(
  trial: Trial,
  contender: Contender,
  hasTime: () => boolean = () => true,
): Promise<Lapse | undefined> {
  const failed = trial.tallies.filter(
    ({ nodeId, failures }) => nodeId === contender.nodeId && failures > 0,
  );
  for (const tally of failed) {
    const how = planRetest(trial, tally.command);
    const lapse = how && (await retestCommand(trial, contender, tally, how, hasTime));
    if (lapse) return lapse;
  }
  return undefined;
}

async function retestCommand(
  trial: Trial,
  contender: Contender,
  { command, seeds: failedOn }: Tally,
  { stage, run, spareSeed }: Retest,
  hasTime: () => boolean,
): Promise<Lapse | undefined> {
  const baseline = await loadContender(trial, trial.baseline);
  const turns = new Map([contender, baseline].map((each) => [each, 0]));
  const seeds = [...failedOn];
  for (let lostSeeds = 0; hasTime(); ) {
    const own = findTally(trial.tallies, contender.nodeId, command);
    const theirs = findTally(trial.tallies, baseline.nodeId, command);
    const next = compareFailures(own, theirs);
    if (next === "faulty") {
      const reason = `${commandName(command)} failed in ${own.failures} of its ${own.launches} launches, against ${theirs.failures} of ${theirs.launches} for the baseline, so it is wrong some of the time`;
      const failure = fail(trial, contender, undefined, { stage, cause: "flaky", reason });
      return { ...failure, ...collectOutputs(trial, contender.nodeId, command) };
    }
    // However good its record, it must pass on each seed that it has failed on.
    if (next === "sound" && (turns.get(contender) ?? 0) >= seeds.length) return undefined;
    const who = next === "launch-baseline" ? baseline : contender;
    const turn = turns.get(who) ?? 0;
    turns.set(who, turn + 1);
    const result = await run(who, seeds[turn % seeds.length] ?? "");
    if (isBaselineFailure(result) && ++lostSeeds <= MOST_LOST_SEEDS)
      seeds[turn % seeds.length] = spareSeed();
    else if (result.kind === "failed" || result.kind === "suspect") return result;
  }
  return undefined;
}

/** A build's products and a kept output are used as they are, so making them again would show nothing. */
function planRetest(trial: Trial, command: string): Retest | undefined {
  const { problem, launcher } = trial;
  if (command === "correctness") {
    const run: Retest["run"] = (who, seed) => checkSeed(trial, who, seed, ON_A_REPEAT);
    return { stage: command, run, spareSeed: () => problem.seeds[0] ?? "" };
  }
  const spareSeed = (): string => launcher.seed();
  const stage = problem.stages.find(({ name }) => stageCommand(name) === command);
  if (stage)
    return { stage: "stages", run: (who, seed) => checkStage(trial, who, stage, seed), spareSeed };
  const isMeasure = command === "benchmark" || command === "solve" || command === "judge";
  if (!isMeasure || keepsOutput(problem)) return undefined;
  return { stage: command, run: (who, seed) => measure(trial, who, seed), spareSeed };
}
