/** How long each sort of launch may take. Pure. */
import { found } from "../../../shared/run/work.ts";
import { baselineNode, type Run } from "../state/state.ts";

export type TimeLimits = Record<"build" | "check" | "measure", number>;

const TIMES_BASELINE = 5;
const LEAST_MS = 60_000;
/** Where time is the score, a candidate that takes this much longer than the baseline has lost anyway. */
const LEAST_TIMED_MS = 20_000;

export function chooseTimeLimits(run: Run): TimeLimits {
  const { timeoutMs, scalesTimeout, score, sandbox } = run.problem;
  const limit = (outcome: "built" | "checked" | "calibrated", leastMs = LEAST_MS): number => {
    const longestMs = scalesTimeout && found(baselineNode(run), outcome)?.longestMs;
    if (typeof longestMs !== "number") return timeoutMs;
    return Math.max(leastMs, Math.ceil((TIMES_BASELINE * longestMs) / 1000) * 1000);
  };
  const isTimedHere = score.source === "clock" && !sandbox.gpu;
  return {
    build: limit("built"),
    check: limit("checked"),
    measure: limit("calibrated", isTimedHere ? LEAST_TIMED_MS : LEAST_MS),
  };
}
