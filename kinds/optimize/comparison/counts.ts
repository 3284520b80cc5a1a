/**
 * A whole number that is never negative in the tests is probably a count, and code that loops over a count
 * does nothing for any negative one. That is an accident, so such code is held to its answer for -1 alone.
 */
import { agrees } from "../behaviour/agree.ts";
import {
  type Answer,
  type Call,
  functionKey,
  inputsOf,
  isWhole,
  mapInputs,
  type Recorded,
  type Runtime,
  type Value,
} from "../behaviour/values.ts";
import type { Trial } from "../steps/trial.ts";
import { answersOf } from "./narrow.ts";
import type { Versions } from "./versions.ts";

/** Those of the `differing` calls that differ only in that way. */
export async function findNegativeCounts<Result extends { call: Call; expected: Answer }>(
  trial: Trial,
  { baseline, candidate }: Versions,
  runtime: Runtime,
  { recorded, differing }: { recorded: Recorded[]; differing: Result[] },
): Promise<Set<Result>> {
  const isBelow =
    (bound: number) =>
    (value: Value): boolean =>
      isWhole(value) && Number(value.number) < bound;
  const signed = new Set(
    recorded
      .filter(({ call }) => inputsOf(call).some(isBelow(0)))
      .map(({ call }) => functionKey(call)),
  );
  const suspects = differing.filter(
    ({ call, expected }) =>
      !expected.error && !signed.has(functionKey(call)) && inputsOf(call).some(isBelow(-1)),
  );
  const calls = suspects.map(({ call }) =>
    mapInputs(call, (input) => (isBelow(-1)(input) ? { ...input, number: "-1" } : input)),
  );
  const before = await answersOf(trial, baseline, runtime, calls);
  const after = await answersOf(trial, candidate, runtime, calls);
  const isSameAtMinusOne = ({ call, expected }: Result, index: number): boolean =>
    [before[index], after[index]].every(
      (answer) => answer && !answer.lacking && agrees(call, expected, answer),
    );
  return new Set(suspects.filter(isSameAtMinusOne));
}
