/** A benchmark with several cases: its one score, and whether any case has been sacrificed for it. */
import { advantage, type Direction, mean, median } from "./evidence.ts";

export type Case = [name: string, value: number];

/** A case that is no worse than its limit passes this sign test less than 4 times in 100. */
export const CASE_PAIRS = { count: 8, mostWithinLimit: 1 };

export function geometricMean(values: readonly number[]): number {
  return values.length === 1 ? (values[0] ?? 0) : Math.exp(mean(values.map(Math.log)));
}

export function medianByName(values: readonly Case[]): Case[] {
  return [...Map.groupBy(values, ([name]) => name)].map(([name, entries]) => [
    name,
    median(entries.map(([, value]) => value)),
  ]);
}

/** How much worse each case is than the other side's, as the log of a ratio. */
export function lossByCase(
  own: readonly Case[],
  other: readonly Case[],
  direction: Direction,
): Case[] {
  const theirs = new Map(other);
  return own.map(([name, value]) => [
    name,
    -advantage(value, theirs.get(name) ?? value, direction),
  ]);
}

/** The cases that every pair so far, or all but one, has shown past the margin. Each item of `pairs` is one pair's losses. */
export function casesPastMargin(pairs: readonly Case[][], margin: number): Case[] {
  const within = Map.groupBy(
    pairs.flat().filter(([, loss]) => loss <= margin),
    ([name]) => name,
  );
  return medianByName(pairs.flat()).filter(
    ([name]) => (within.get(name)?.length ?? 0) <= CASE_PAIRS.mostWithinLimit,
  );
}
