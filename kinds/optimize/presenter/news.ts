/** What the operator of an `optimize` run is told as it happens, beside verdicts. */

import { listed, oneLine } from "../../../shared/base/text.ts";
import { type Event, parseOptions, type Rung } from "../../../shared/events/events.ts";
import { must } from "../../../shared/run/state.ts";
import { attemptIteration } from "../../../shared/run/work.ts";
import { isSealed } from "../schemas/problem.ts";
import { Outcome } from "../schemas/records.ts";
import { listFlakes, type Run } from "../state/state.ts";
import { hasStoppedPredicting, predictor } from "../state/tiers.ts";
import { flakeLine, formatScore, nodeName } from "./wording.ts";

const HYPOTHESIS_CHARS = 100;

/** Steps that can take long with no verdict at their end. */
const slowSteps: Record<string, string> = {
  setup: "  running the problem's set-up",
  compare: "  comparing the winner with the baseline",
  refute: "  running the refuter's program",
  certify: "  certifying the champion against the baseline",
};

const rungs: Record<Rung, string> = {
  steer: "steering the coders",
  reset: "resetting their assumptions",
  research: "looking for other methods",
  escalate: "moving to a stronger model",
  island: "founding a fresh island",
  wait: "giving the fresh island time",
  ask: "it has nothing left to try",
};

export function news(run: Run, event: Event): string | undefined {
  switch (event.type) {
    case "task.planned":
      if (event.work.kind === "review") return "  the refuter is reading the change";
      return event.work.kind === "step" ? slowSteps[event.work.step.name] : undefined;
    case "attempt.ended":
      return event.outcome.kind === "done" && event.outcome.result
        ? warning(
            run,
            event.attemptId,
            Outcome.parse(event.outcome.result.outcome, parseOptions(event.seq)),
          )
        : undefined;
    case "round.ended":
      return (
        event.rung && `  director: round ${event.round} was ${event.reading}; ${rungs[event.rung]}`
      );
    case "finding.recorded":
      return `  dead end ${event.findingId}: ${event.approach}`;
    case "finding.challenged": {
      const coder = attemptIteration(run.attempts.get(event.attemptId))?.coderId ?? "a coder";
      return `  ${coder} challenges ${event.findingId}: ${oneLine(event.hypothesis, HYPOTHESIS_CHARS)}`;
    }
    case "finish.declared": {
      const coder = attemptIteration(run.attempts.get(event.attemptId))?.coderId ?? "a coder";
      return `  ${coder} sees nothing more to try: ${oneLine(event.reason, HYPOTHESIS_CHARS)}`;
    }
    case "finding.judged":
      return `  dead end ${event.findingId} is ${event.ruling}`;
    default:
      return undefined;
  }
}

/** A step's result that the operator should hear of at once. */
function warning(run: Run, attemptId: string, outcome: Outcome): string | undefined {
  const flakes = listFlakes(run).filter(
    ({ command }) => run.kindState.flaky.get(command) === attemptId,
  );
  const flaky =
    flakes.length > 0 &&
    `flaky evaluator: ${flakeLine(flakes)}. Pawl repeats a launch that fails, so the run goes on, but more slowly: mend it if you can`;
  const lines = [flaky, outcomeWarning(run, outcome)].filter(Boolean);
  return lines.map((line) => `! ${line}`).join("\n") || undefined;
}

function outcomeWarning(run: Run, outcome: Outcome): string | undefined {
  if (outcome.kind === "refuted")
    return `#${must(run.nodes, outcome.nodeId).number} lost its crown: ${outcome.failure.reason}`;
  if (outcome.kind === "consulted") return consultation(run);
  if (outcome.kind === "prepared" && isSealed(run.problem) && outcome.names.length > 0) {
    return `solve and the coders can see what the set-up made: ${listed(outcome.names)}. List under "hidden" whatever is for the judge`;
  }
  if (outcome.kind === "profiled" && outcome.error !== undefined)
    return `the profile failed: ${outcome.error}`;
  if (outcome.kind !== "probed" || outcome.passed.length === 0) return undefined;
  return `weak checker: it accepts ${outcome.passed.join(", and ")}. A coder could win by doing nothing: strengthen it`;
}

function consultation(run: Run): string | undefined {
  const reading = run.kindState.tiers.readings.at(-1);
  if (!reading) return undefined;
  const { node, score, ruling } = reading;
  const meaning = {
    first: "",
    better: ", a confirmed gain",
    level: ", which is no clear gain",
    worse: ", which is worse",
  }[ruling];
  const said =
    score === undefined
      ? `refused ${nodeName(node)}`
      : `gives ${nodeName(node)} ${formatScore(score)}${meaning}`;
  const warned = hasStoppedPredicting(run)
    ? `. The proxy has stopped predicting: its last ${predictor(run).misses} gains were not confirmed`
    : "";
  return `${run.problem.remote?.authority?.name} ${said}${warned}`;
}
