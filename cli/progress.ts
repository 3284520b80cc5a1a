/** One line for each event that an operator would want to hear of as it happens. */
import { kinds } from "../shared/kinds/kinds.ts";
import type { Event } from "../shared/ledger/events.ts";
import { formatUsd } from "../shared/money.ts";
import { totalCharged } from "../shared/run/spend.ts";
import { must, type RunState } from "../shared/run/state.ts";
import { iterationsLeft } from "../shared/run/summary.ts";
import { plural } from "../shared/text.ts";

/** Steps that can take long with no verdict at their end. */
const slowSteps: Record<string, string> = {
  setup: "  running the problem's set-up",
  certify: "  certifying the champion against the baseline",
};

export function progressLine(state: RunState, event: Event): string | undefined {
  const news = newsOf(state, event);
  if (!news) return undefined;
  const left = `${plural(iterationsLeft(state), "iteration")} left`;
  return `${news}  [${formatUsd(totalCharged(state.spend))} spent, ${left}]`;
}

function newsOf(state: RunState, event: Event): string | undefined {
  switch (event.type) {
    case "node.settled":
      return kinds[state.kind].progress(state, must(state.nodes, event.nodeId));
    case "node.held":
      return [
        kinds[state.kind].progress(state, must(state.nodes, event.nodeId)),
        ...event.evidence,
      ].join("\n    ");
    case "node.decided":
      return `  #${must(state.nodes, event.nodeId).number} was ${event.decision}`;
    case "seat.opened":
      return `  ${coderOf(state, event.attemptId)} has a seat open, for: pawl join ${state.runId}`;
    case "attempt.noted":
      return `! ${coderOf(state, event.attemptId)}: ${event.text}`;
    case "task.planned":
      return event.work.kind === "step" ? slowSteps[event.work.step.name] : undefined;
    case "node.repeated":
      return `  a repeat of #${must(state.nodes, event.nodeId).number} was not run again`;
    case "coder.retired":
      return event.cause === "vendor"
        ? undefined
        : `! ${event.coderId} has stopped: ${event.reason}`;
    case "watchdog.tripped":
      return `! watchdog: ${event.coderId} has had ${event.evidence}`;
    case "vendor.benched":
      return `! ${event.vendor} is benched, with its coders, until the run is resumed: ${event.reason}`;
    case "steering.updated":
      return "  steering.md has changed";
    case "attempt.ended":
      if (event.outcome.kind === "fault")
        return `! attempt ${event.attemptId} failed: ${event.outcome.error}`;
      if (event.outcome.kind === "expired")
        return `! attempt ${event.attemptId} went silent and lost its lease`;
      if (event.outcome.kind === "done" && event.outcome.result) {
        const warning = kinds[state.kind].warning(state, event.outcome.result.outcome);
        return warning && `! ${warning}`;
      }
      return undefined;
    default:
      return undefined;
  }
}

function coderOf(state: RunState, attemptId: string): string {
  const work = state.attempts.get(attemptId)?.task.work;
  return work?.kind === "iteration" ? work.coderId : `attempt ${attemptId}`;
}
