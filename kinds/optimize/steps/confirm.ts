/** A launch that fails is made again on the same seed, until it passes or the failure can be believed. */
import { limits } from "../../../shared/base/limits.ts";
import { keepEnd } from "../../../shared/base/text.ts";
import type { Tally } from "../../../shared/events/steps.ts";
import type { Failure } from "../schemas/records.ts";
import {
  type Footing,
  findTally,
  isFlaky,
  mayBeChance,
  triesFor,
  withTally,
} from "../statistics/chance.ts";
import { type Contender, loadContender, type Trial } from "./trial.ts";

type Result = { kind: string };

export interface Question<Passed extends Result> {
  /** The name under which its launches are counted. */
  command: string;
  seed?: string;
  /** It is a test of correctness, which runs on seeds that the baseline may never have been meant for. */
  isCheck?: boolean;
  once(): Promise<Passed | Failure>;
  /** Puts the baseline to the same question, to see whether the seed or the machine is at fault. */
  control?: ((baseline: Contender) => Promise<Result>) | undefined;
}

/** After so many launches of the baseline, a flaky check has probably shown itself. */
const WELL_KNOWN = 10;
/** Unless the user says otherwise, a set-up and the baseline's first launches get half an hour, which is too long to wait out often. */
const LONG_TIMEOUTS = 2;
/** Failures are of one sort if this much of the end of their output is alike, numbers aside. */
const SORT_CHARS = 200;

/** A failure that the baseline shares is returned as the baseline's, and is not counted against the contender. */
export async function confirm<Passed extends Result>(
  trial: Trial,
  contender: Pick<Contender, "nodeId" | "hasOneTry">,
  question: Question<Passed>,
): Promise<Passed | Failure> {
  if (contender.hasOneTry) return question.once();
  const { nodeId } = contender;
  const { command, seed = "", isCheck } = question;
  const count = (launches: number, failures: number): void =>
    addTally(trial, { nodeId, command, launches, failures, seeds: failures > 0 ? [seed] : [] });
  const footing = (): Footing => chooseFooting(trial, nodeId, question);
  let control = needsControl(trial, nodeId, question) ? question.control : undefined;

  for (let launches = 1; ; launches++) {
    const result = await question.once();
    if (!isFailure(result) || !mayBeChance(result)) {
      count(launches, launches - 1);
      return result;
    }
    trial.failures.push({ nodeId, command, failure: result });
    const hasLongLimit = command === "setup" || (trial.problem.scalesTimeout && !trial.baseline);
    const isStuck = result.cause === "timed-out" && hasLongLimit && launches >= LONG_TIMEOUTS;
    const isSpent = isStuck || launches >= triesFor(footing());
    if (isSpent && footing().isBaseline) {
      // A seed on which the baseline always fails is one mishap, however often it was tried.
      if (!isCheck) count(1, 1);
      return { ...result, isBaseline: true };
    }
    if (isSpent) {
      count(launches, launches);
      return { ...result, ...collectOutputs(trial, nodeId, command) };
    }
    // The control goes before the last try, so that a bad spell of the machine cannot end between the two unseen.
    if (control && launches === triesFor(footing()) - 1) {
      const shared = await control(await loadContender(trial, trial.baseline));
      if (isFailure(shared) && shared.isBaseline) return shared;
      control = undefined;
    }
  }
}

function isFailure(result: Result): result is Failure {
  return result.kind === "failed";
}

export function isBaselineFailure(result: Result): result is Failure & { isBaseline: true } {
  return isFailure(result) && result.isBaseline === true;
}

/** The two commonest sorts of failure, since the last alone may be the evaluator's flake and hide the real fault. */
export function collectOutputs(
  { failures }: Trial,
  nodeId: string,
  command: string,
): Pick<Failure, "output" | "feedback"> {
  const own = failures.filter((each) => each.nodeId === nodeId && each.command === command);
  const sorts = Map.groupBy(own, ({ failure }) =>
    failure.output.replace(/\b\w*\d\w*/g, "").slice(-SORT_CHARS),
  );
  const commonest = [...sorts.values()].sort((a, b) => b.length - a.length).slice(0, 2);
  const show = (key: "output" | "feedback"): string => {
    const texts = commonest.flatMap((sort) => sort.at(-1)?.failure[key] || []);
    return texts.length < 2
      ? texts.join("")
      : texts
          .map((text) => keepEnd(text, limits.feedbackChars / 2))
          .join("\n\nIn another launch:\n");
  };
  return { output: show("output"), feedback: show("feedback") };
}

export function addTally(trial: Trial, tally: Tally): void {
  trial.tallies = withTally(trial.tallies, tally);
  trial.counted = withTally(trial.counted, tally);
}

function chooseFooting(
  { tallies, problem, baseline: scored, isKnownToRepeat }: Trial,
  nodeId: string,
  { command }: Question<Result>,
): Footing {
  const { baseline } = problem.trees;
  const { launches, failures } = findTally(tallies, nodeId, command);
  // A few launches of the baseline would not have shown that its benchmark is flaky.
  const isMeasure = command === "benchmark" || command === "solve";
  const mayBeFlaky = isMeasure && findTally(tallies, baseline, command).launches < WELL_KNOWN;
  return {
    baseline: findTally(tallies, baseline, command),
    isBaseline: nodeId === baseline,
    isStarting: !scored,
    isProven: launches - failures >= (command === "correctness" ? problem.seeds.length : 1),
    hasSeenFlake:
      (mayBeFlaky && !isKnownToRepeat) ||
      tallies.some((each) => [nodeId, baseline].includes(each.nodeId) && isFlaky(each)),
  };
}

/** A newcomer that fails where the baseline never has is plainly wrong, and costs no launch of the baseline. */
function needsControl(trial: Trial, nodeId: string, question: Question<Result>): boolean {
  const { baseline, isBaseline, isProven } = chooseFooting(trial, nodeId, question);
  if (isBaseline || !trial.baseline) return false;
  const hasFailedBefore = findTally(trial.tallies, nodeId, question.command).failures > 0;
  const isLittleKnown = question.isCheck === true && baseline.launches < WELL_KNOWN;
  const isChampion = nodeId === trial.champion?.nodeId;
  return isChampion || isProven || hasFailedBefore || baseline.failures > 0 || isLittleKnown;
}
