/** From inputs on which the versions seem to differ, to the smallest on which they surely do. */
import { agrees, isBinding } from "../behaviour/agree.ts";
import { showAnswer, showCall } from "../behaviour/show.ts";
import { smallerCalls, withoutParts } from "../behaviour/shrink.ts";
import { type Answer, type Call, callSize, type Runtime } from "../behaviour/values.ts";
import type { Contender, Trial } from "../steps/trial.ts";
import { readAnswer, replay } from "./replay.ts";
import type { Versions } from "./versions.ts";
import type { Departure } from "./witness.ts";

interface Result {
  call: Call;
  expected: Answer;
  isAgreed: boolean;
  baselineMs: number;
}

/** Calls to make in one process, of which the last shows the difference. */
interface Shown {
  calls: Call[];
  expected: Answer;
  given: Answer;
}

interface Setting extends Versions {
  trial: Trial;
  runtime: Runtime;
  /** For one call of the candidate's. */
  limitMs: number;
}

const MOST = { suspects: 100, tries: 3, shrinkings: 12, historyTries: 16 };
/** Each is a new process. A set of two strings has the same order in all of them once in 256 times. */
const REPEATS = 8;
const LIMIT_MS = 10_000;

/** The first call may have to compile something, so this is generous. */
export function candidateLimitMs(baselineMs: number): number {
  return Math.ceil(LIMIT_MS + 20 * baselineMs);
}

/** `results` are in the order in which the calls were made. */
export async function findWitness(
  trial: Trial,
  versions: Versions,
  runtime: Runtime,
  results: Result[],
): Promise<Departure | undefined> {
  const slowestMs = results.reduce(
    (most, each) => Math.max(most, each.isAgreed ? 0 : each.baselineMs),
    0,
  );
  const setting = { ...versions, trial, runtime, limitMs: candidateLimitMs(slowestMs) };
  const suspects = await keepSteady(
    setting,
    results.filter(({ isAgreed }) => !isAgreed),
  );
  for (const suspect of suspects.slice(0, MOST.tries)) {
    const history = results.slice(0, results.indexOf(suspect)).map(({ call }) => call);
    const alone = await show(setting, [suspect.call]);
    const shown = alone
      ? await shrink(setting, alone)
      : await shortenHistory(setting, history, suspect.call);
    if (!shown || !(await isSteady(setting, shown))) continue;
    const { calls, expected } = shown;
    return {
      reason: "it does not behave as the baseline does",
      detail: describeDifference(shown),
      witness: { kind: "calls", runtime, calls, expected },
    };
  }
  return undefined;
}

export function describeDifference({ calls, expected, given }: Shown): string {
  const earlier = calls.slice(0, -1);
  return [
    earlier.length > 0 &&
      (earlier.length > 3
        ? `After ${earlier.length} other calls:`
        : `After ${earlier.map(showCall).join(" and ")}:`),
    ...calls.slice(-1).map(showCall),
    `The baseline ${showAnswer(expected)}`,
    `The candidate ${showAnswer(given)}`,
  ]
    .filter(Boolean)
    .join("\n");
}

export async function answersOf(
  trial: Trial,
  contender: Contender,
  runtime: Runtime,
  calls: Call[],
  limitMs = LIMIT_MS,
): Promise<Answer[]> {
  const cases = calls.map((call) => ({ call, limitMs, group: { name: "all", ms: limitMs } }));
  const replayed = await replay(trial, contender, runtime, { mode: "answer", cases });
  return replayed.map(readAnswer);
}

/** The smallest first. The baseline answers them again in other orders, in case it keeps state or draws lots. */
async function keepSteady(
  { trial, baseline, runtime }: Setting,
  differing: Result[],
): Promise<Result[]> {
  let steady = differing
    .toSorted((a, b) => callSize(a.call) - callSize(b.call))
    .slice(0, MOST.suspects);
  for (let count = 0; count < 2 && steady.length > 0; count++) {
    steady = steady.toReversed();
    const again = await answersOf(
      trial,
      baseline,
      runtime,
      steady.map(({ call }) => call),
    );
    steady = steady.filter(({ call, expected }, index) => isRepeat(call, expected, again[index]));
  }
  return steady;
}

function isRepeat(call: Call, expected: Answer, again: Answer | undefined): boolean {
  return again !== undefined && isBinding(again) && agrees(call, expected, again);
}

async function show(
  { trial, baseline, candidate, runtime, limitMs }: Setting,
  calls: Call[],
): Promise<Shown | undefined> {
  const [call, expected] = [
    calls.at(-1),
    (await answersOf(trial, baseline, runtime, calls)).at(-1),
  ];
  if (!call || !expected || !isBinding(expected)) return undefined;
  const given = (await answersOf(trial, candidate, runtime, calls, limitMs)).at(-1);
  return given && !agrees(call, expected, given) ? { calls, expected, given } : undefined;
}

async function shrink(setting: Setting, shown: Shown): Promise<Shown> {
  const { trial, baseline, candidate, runtime } = setting;
  let [smallest] = shown.calls as [Call];
  // Each try at a call that never ends would cost the whole limit.
  for (let count = 0; count < MOST.shrinkings && shown.given.lacking !== "timeout"; count++) {
    const calls = smallerCalls(smallest);
    const before = await answersOf(trial, baseline, runtime, calls, LIMIT_MS / 5);
    const after = await answersOf(trial, candidate, runtime, calls, LIMIT_MS / 5);
    const smaller = calls.find((call, index) => {
      const [expected = {}, given = {}] = [before[index], after[index]];
      return isBinding(expected) && given.lacking !== "timeout" && !agrees(call, expected, given);
    });
    if (!smaller) break;
    smallest = smaller;
  }
  const shrunk = smallest === shown.calls[0] ? undefined : await show(setting, [smallest]);
  return shrunk ?? shown;
}

/** A difference that needs earlier calls comes from what the candidate remembers. */
async function shortenHistory(
  setting: Setting,
  history: Call[],
  call: Call,
): Promise<Shown | undefined> {
  let shown = await show(setting, [...history, call]);
  let forms = Iterator.from(withoutParts(history)).drop(1);
  for (let count = 0; shown && count < MOST.historyTries; count++) {
    const { value: fewer } = forms.next();
    if (!fewer) break;
    const shorter = await show(setting, [...fewer, call]);
    if (!shorter) continue;
    shown = shorter;
    forms = Iterator.from(withoutParts(fewer)).drop(1);
  }
  return shown;
}

async function isSteady(
  { trial, baseline, runtime }: Setting,
  { calls, expected }: Shown,
): Promise<boolean> {
  for (let count = 0; count < REPEATS; count++) {
    const again = (await answersOf(trial, baseline, runtime, calls)).at(-1);
    if (!isRepeat(calls.at(-1) as Call, expected, again)) return false;
  }
  return true;
}
