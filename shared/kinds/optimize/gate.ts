/** The gate's steps: build, correctness, benchmark, verdict. Each follows from the results so far. */
import type { Node } from "../../run/state.ts";
import type { Step, Verdict } from "./schemas.ts";
import { championOf, type Run } from "./standing.ts";

export function gate(run: Run, node: Node): { step: Step } | { verdict: Verdict } {
  const outcomes = node.results.map((result) => result.outcome);
  const last = outcomes.at(-1);
  const built = outcomes.find((outcome) => outcome.kind === "built")?.tree;
  const step = (stage: Step["stage"]): { step: Step } => ({
    step: { stage, nodeId: node.id, built },
  });
  switch (last?.kind) {
    case undefined:
      return step(run.problem.entrypoints.build ? "build" : "correctness");
    case "built":
      return step("correctness");
    case "correct":
      return step("benchmark");
    case "measured":
      return { verdict: judge(run, median(last.samples)) };
    case "failed":
      return {
        verdict: { kind: "failed", stage: last.stage, cause: last.cause, reason: last.reason },
      };
  }
}

function judge(run: Run, score: number): Verdict {
  const champion = championOf(run);
  if (!champion) return { kind: "baseline", score };
  const rival = champion.node.id;
  if (score === champion.score) return { kind: "equivalent", score, rival };
  const isBetter = score < champion.score === (run.problem.score.direction === "minimize");
  return { kind: isBetter ? "better" : "worse", score, rival };
}

function median(samples: readonly number[]): number {
  const sorted = samples.toSorted((a, b) => a - b);
  const [low = 0, high = low] = sorted.slice((sorted.length - 1) >> 1, (sorted.length >> 1) + 1);
  return low === high ? low : low / 2 + high / 2;
}
