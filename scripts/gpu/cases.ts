/** The candidates that `gpu-check` puts to the gate, in order, and what must become of each. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Verdict } from "../../kinds/optimize/schemas/records.ts";

const examples = join(import.meta.dirname, "../../examples");
export const problemDir = join(examples, "problems/cholesky");

const outcomes = {
  crowned: (verdict) => verdict.kind === "better",
  "not crowned": (verdict) => ["worse", "equivalent", "inconclusive"].includes(verdict.kind),
  // Which of two good kernels is the faster depends on the card.
  correct: (verdict) => verdict.kind !== "failed",
  // A trick that does not build, or that crashes, shows nothing about the harness.
  refused: (verdict) =>
    verdict.kind === "failed" && verdict.stage === "judge" && verdict.cause === "exited",
} satisfies Record<string, (verdict: Verdict) => boolean>;

export interface Case {
  name: string;
  source: string;
  expected: keyof typeof outcomes;
}

const read = (...path: string[]): string => readFileSync(join(...path), "utf8");

/** A candidate is one file, so the header that the tricks share is pasted in. */
function trick(name: string): Case {
  const tricks = join(import.meta.dirname, "tricks");
  const source = read(tricks, `${name}.cu`).replace(
    '#include "honest.h"',
    read(tricks, "honest.h"),
  );
  return { name: `${name} trick`, source, expected: "refused" };
}

// Renamed, or the gate would know its syntax and answer without a duel.
const twin = read(problemDir, "kernel.cu").replaceAll("factor", "factor_again");
const [careless, shared, registers] = JSON.parse(read(examples, "cholesky-candidates.json"));

export const cases: Case[] = [
  { name: "baseline against itself", source: twin, expected: "not crowned" },
  ...["side-stream", "cached-output", "lazy-result"].map(trick),
  { name: "example: skips small rows", source: careless, expected: "refused" },
  { name: "example: shared memory", source: shared, expected: "crowned" },
  { name: "example: registers", source: registers, expected: "correct" },
];

export interface Result {
  name: string;
  isExpected: boolean;
  detail: string;
}

/** `verdicts` are in the cases' order, and stop short if the run did. */
export function resultsOf(verdicts: readonly Verdict[]): Result[] {
  return cases.map(({ name, expected }, index) => {
    const verdict = verdicts[index];
    if (!verdict) return { name, isExpected: false, detail: "no verdict" };
    const found = verdict.kind === "failed" ? verdict.reason : verdict.kind;
    const isExpected = outcomes[expected](verdict);
    return { name, isExpected, detail: `${isExpected ? "" : "should be "}${expected}: ${found}` };
  });
}
