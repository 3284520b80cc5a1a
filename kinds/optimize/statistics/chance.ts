/**
 * Telling bad luck from a fault of the candidate's. A launch that fails is repeated, which rescues
 * good work. So that repeating does not also rescue a race, a winner must then show that it fails no
 * more often than the baseline does.
 */
import type { Tally } from "../../../shared/events/steps.ts";
import type { Failure } from "../schemas/records.ts";

type Count = Pick<Tally, "launches" | "failures">;

/** The seeds of a command's latest failures, on which a winner is tried again. */
const KEPT_SEEDS = 4;

const TRIES = { fewest: 2, fewestForBaseline: 5, most: 12 };
/** The failure rate that is allowed for, before and after any launch has been seen to fail by chance. */
const ASSUMED_RATE = { steady: 0.02, flaky: 0.09 };
/** The accepted risk that chance alone fails every try. A proven contender has many launches to get through. */
const RISK = { unproven: 1e-3, proven: 1e-5 };

/** The rates at which a command may fail by chance, each with its prior weight. */
const RATES: [rate: number, weight: number][] = [
  [0.005, 0.5],
  [0.03, 0.15],
  [0.07, 0.1],
  [0.12, 0.1],
  [0.2, 0.07],
  [0.33, 0.05],
  [0.5, 0.03],
];
/** A faulty candidate is taken to multiply the odds of a failure, and to add to them. */
const FAULT = { times: 3, plus: 0.15 };
/** The likelihood ratios that end the comparison, and the one that decides it after the most launches. */
const ODDS = { sound: 1 / 100, faulty: 100_000, last: 50 };
const MOST_LAUNCHES = 150;

/** A limit that was passed is a measurement, and would be passed again. */
export function mayBeChance({ cause }: Pick<Failure, "cause">): boolean {
  return ["exited", "timed-out", "no-score", "no-output", "lost-case"].includes(cause);
}

export function findTally(tallies: readonly Tally[], nodeId: string, command: string): Tally {
  const known = tallies.find((each) => each.nodeId === nodeId && each.command === command);
  return known ?? { nodeId, command, launches: 0, failures: 0, seeds: [] };
}

export function withTally(tallies: readonly Tally[], added: Tally): Tally[] {
  const old = findTally(tallies, added.nodeId, added.command);
  const sum = {
    ...added,
    launches: old.launches + added.launches,
    failures: old.failures + added.failures,
    seeds: [...new Set([...old.seeds, ...added.seeds])].slice(-KEPT_SEEDS),
  };
  return [...tallies.filter((each) => each !== old), sum];
}

/** The same code has both passed and failed. */
export function isFlaky({ launches, failures }: Count): boolean {
  return failures > 0 && failures < launches;
}

export interface Footing {
  /** The baseline's record with this command. */
  baseline: Count;
  isBaseline: boolean;
  /** The baseline has no score yet. */
  isStarting: boolean;
  /** The contender has passed this command before. */
  isProven: boolean;
  /** The contender or the baseline has been flaky with any command. */
  hasSeenFlake: boolean;
}

/** How many times in a row a launch must fail before that is believed. */
export function triesFor({
  baseline,
  isBaseline,
  isStarting,
  isProven,
  hasSeenFlake,
}: Footing): number {
  // A baseline that has passed and is then given up on at the start would end the run.
  if (isBaseline && isStarting && baseline.launches > baseline.failures) return TRIES.most;
  const rate = Math.max(
    hasSeenFlake ? ASSUMED_RATE.flaky : ASSUMED_RATE.steady,
    baseline.failures / (baseline.launches + 2),
  );
  const tries = Math.ceil(Math.log(isProven ? RISK.proven : RISK.unproven) / Math.log(rate));
  return Math.min(TRIES.most, Math.max(tries, isBaseline ? TRIES.fewestForBaseline : TRIES.fewest));
}

/** A sequential test of whether a candidate fails more often than the baseline, and whom to launch next. */
export function compareFailures(
  own: Count,
  baseline: Count,
): "sound" | "faulty" | "launch-candidate" | "launch-baseline" {
  if (own.failures === 0) return "sound";
  const likelihood = (ownRate: (rate: number) => number): number =>
    RATES.reduce(
      (sum, [rate, weight]) =>
        sum + weight * failureLikelihood(baseline, rate) * failureLikelihood(own, ownRate(rate)),
      0,
    );
  const odds = likelihood(faultyRate) / likelihood((rate) => rate);
  if (odds <= ODDS.sound) return "sound";
  if (odds >= ODDS.faulty) return "faulty";
  if (own.launches >= MOST_LAUNCHES)
    return odds < ODDS.last && baseline.failures > 0 ? "sound" : "faulty";
  // One failure is cleared soonest by the candidate's own passes.
  const needsBaseline =
    own.failures > 1 &&
    baseline.launches < own.launches &&
    baseline.failures * own.launches <= own.failures * baseline.launches;
  return needsBaseline ? "launch-baseline" : "launch-candidate";
}

function faultyRate(rate: number): number {
  const odds = (FAULT.times * rate) / (1 - rate) + FAULT.plus;
  return odds / (1 + odds);
}

/** The likelihood of a rate, as a share of the best one's, so that long records do not underflow. */
function failureLikelihood({ launches, failures }: Count, rate: number): number {
  const term = (count: number, chance: number): number =>
    count === 0 ? 0 : count * Math.log((chance * launches) / count);
  return Math.exp(term(failures, rate) + term(launches - failures, 1 - rate));
}

export function stageCommand(name: string): string {
  return `stage "${name}"`;
}

/** A command as a sentence names it. */
export function commandName(command: string): string {
  const names: Record<string, string> = {
    setup: "the set-up",
    correctness: "the correctness check",
    remote: "the remote back end",
    generate: "generate",
    solve: "solve",
  };
  return names[command] ?? `the ${command}`;
}
