/** A context's size as a run grows, with large candidates and coders that write as much as they may. */
import { findingIdFor } from "../kinds/optimize/state/dead-ends.ts";
import { limits } from "../shared/base/limits.ts";
import { random } from "../shared/base/random.ts";
import { coderContext } from "../shared/run/coder-context.ts";
import { EXACT, SimulatedRun, simulatedCoders } from "./simulated-run.ts";

/** Just small enough to be shown whole as the other half of a crossover. */
const SOURCE = "x".repeat(limits.contextSourceChars / 2 - 100);

/** The largest context, in characters, up to each of these counts of candidates. */
export async function largestContexts(counts: number[]): Promise<number[]> {
  const words = (chars: number): string => "word ".repeat(chars / 5);
  const run = new SimulatedRun(1, EXACT, {
    coders: simulatedCoders(64),
    goal: words(limits.steeringChars),
  });
  const draw = random(1);
  await run.calibrate();
  run.commit({
    type: "steering.updated",
    version: 1,
    layer: "operator",
    text: words(limits.steeringChars),
  });
  const sizes: number[] = [];
  let largest = 0;
  for (let count = 1; sizes.length < counts.length; count++) {
    const { attemptId, work } = run.begin();
    const { system, prompt } = coderContext(run.state, work, run.readBlob);
    largest = Math.max(largest, [system, ...prompt].join("").length);
    const [approach, text] = [`idea ${count}`, `${count} ${words(limits.noteChars)}`];
    run.commit({ type: "approach.declared", attemptId, number: 1, approach });
    const { id, verdict } = await run.submit(attemptId, 0.5 + draw(), SOURCE);
    run.commit({ type: "note.recorded", attemptId, text });
    const findingId = findingIdFor(run.state, approach);
    if (verdict?.kind === "worse")
      run.commit({
        type: "finding.recorded",
        findingId,
        attemptId,
        approach,
        summary: text,
        evidence: [id],
      });
    run.commit({ type: "attempt.ended", attemptId, outcome: { kind: "done" } });
    if (counts.includes(count)) sizes.push(largest);
  }
  return sizes;
}

export async function contexts(): Promise<void> {
  const counts = [10, 100, 1_000, 10_000];
  const sizes = await largestContexts(counts);
  console.table(
    counts.map((candidates, index) => ({
      candidates,
      "largest context": sizes[index],
      limit: limits.contextChars,
    })),
  );
}
