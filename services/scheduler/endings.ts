/** When a run ends, and the events with which it does. Pure. */

import { plural } from "../../shared/base/text.ts";
import type { CoderStop, Draft, Ending } from "../../shared/events/events.ts";
import type { RunState } from "../../shared/run/kind.ts";
import { isOutOfPatience } from "../../shared/run/rounds.ts";
import { coderState, wallTimeLeftMs } from "../../shared/run/state.ts";
import { whyUnusable } from "../../shared/run/unusable.ts";
import { gatedBy, isUnrepeatable, whySpent } from "../../shared/run/work.ts";

export const STOPPED: Ending = { status: "stopped", reason: "the operator stopped the run" };

/** A reason to end now, with no closing steps. */
export function reasonToEndNow(state: RunState, nowMs: number): Ending | undefined {
  const halt = state.kind.planner.halt(state);
  if (halt && !halt.closesFirst) return halt;
  const isLate = (wallTimeLeftMs(state, nowMs) ?? 1) <= 0;
  return brokenGate(state) ?? (isLate ? outOfTime(state) : undefined);
}

/** A reason to give up the work in hand, and close. */
export function reasonToCloseNow(state: RunState, nowMs: number): Ending | undefined {
  const { planner } = state.kind;
  const halt = planner.halt(state);
  if (halt) return { status: halt.status, reason: halt.reason };
  const { wallMs } = state.settings.budgets;
  if (!wallMs) return undefined;
  // Closing may have at most half of the time, or a short run would never start.
  const keptBackMs = Math.min(planner.limits(state).closingMs ?? 0, wallMs / 2);
  return (wallTimeLeftMs(state, nowMs) ?? 0) <= keptBackMs ? outOfTime(state) : undefined;
}

/** A reason to start no more iterations, and close when those under way have finished. */
export function reasonToStartNoMore(state: RunState): Ending | undefined {
  if (state.isPausing) return { status: "paused", reason: "the operator paused the run" };
  const { maxRounds = Number.POSITIVE_INFINITY } = state.settings.policies;
  if (state.rounds.count >= maxRounds)
    return {
      status: "budget_exhausted",
      reason: `the run has had its ${plural(maxRounds, "round")}`,
    };
  if (!isOutOfPatience(state)) return undefined;
  const reason = `there has been no confirmed gain in ${plural(state.rounds.dry, "round")}`;
  return { status: state.settings.policies.onStuck === "pause" ? "paused" : "done", reason };
}

/** How a run ends once no work is under way. If its kind says that it is complete, no limit overrides that. */
export function endingWhenIdle(state: RunState, windingDown: Ending | undefined): Ending {
  const own = state.isPausing ? undefined : state.kind.planner.conclude(state);
  if (own?.status === "done" || own?.status === "awaiting_approval") return own;
  const ending = windingDown ?? endingWhenCodersFinish(state);
  const unusable = state.isPausing ? undefined : unusableEnding(state);
  if (unusable && ending.status === "done") return unusable;
  if (unusable && ending.status === "budget_exhausted")
    return { ...ending, reason: `${ending.reason}; ${unusable.reason}` };
  return ending.status === "done" ? (own ?? ending) : ending;
}

/** A run in which no coder's model could do the work has not been done, however long it went on. */
function unusableEnding(state: RunState): Ending | undefined {
  const { coders } = state.settings;
  const started = coders.filter(({ id }) => coderState(state, id).iterations > 0);
  const reasons = started.map(({ id }) => whyUnusable(state, id));
  const [reason] = reasons;
  return reason && reasons.every(Boolean) ? { status: "failed", reason } : undefined;
}

/** Where the gate cannot do without the reviewer, the run ends, with the node still unsettled. */
export function lostReviewer(
  state: RunState,
  taskId: string,
  role: string,
  { cause, reason }: CoderStop,
): Draft[] {
  if (state.kind.gate.reviews?.isOptional) return [{ type: "task.abandoned", taskId, reason }];
  const status = cause === "budget" ? "budget_exhausted" : "failed";
  return beginClosing(state, { status, reason: `the ${role} cannot go on: ${reason}` });
}

/** How a run ends when no coder has anything left to do. */
function endingWhenCodersFinish(state: RunState): Ending {
  const { coders } = state.settings;
  const stopped = coders.flatMap(({ id }) => {
    const { stop: coderStop } = coderState(state, id);
    return coderStop ? [{ id, ...coderStop }] : [];
  });
  const broke = stopped.find(({ cause }) => cause === "budget");
  if (broke) return { status: "budget_exhausted", reason: broke.reason };
  const [first] = stopped;
  if (!first) return { status: "done", reason: "every coder finished its iterations" };
  const reason = `${stopped.length} of ${coders.length} coders could not go on; ${first.id}: ${first.reason}`;
  if (stopped.length < coders.length) return { status: "done", reason };
  return {
    status: stopped.every(({ cause }) => cause === "stalled") ? "stalled" : "failed",
    reason,
  };
}

export function withApproval(
  { approvals: { awaiting, approved } }: RunState,
  ending: Ending,
): Ending {
  const [unsent] = approved;
  if (ending.status !== "done") return ending;
  if (unsent)
    return {
      status: "paused",
      reason: `#${unsent.number} is approved, and is sent by a resume once there is a ration`,
    };
  return awaiting
    ? {
        status: "awaiting_approval",
        reason: `${ending.reason}, and #${awaiting.node.number} awaits your word`,
      }
    : ending;
}

function outOfTime({ settings }: RunState): Ending {
  const seconds = (settings.budgets.wallMs ?? 0) / 1000;
  return {
    status: "budget_exhausted",
    reason: `the run has used its ${seconds} s of wall time, apart from any kept back for its closing steps`,
  };
}

/** The node stays unsettled, so that a resume evaluates it again. */
function brokenGate(state: RunState): Ending | undefined {
  for (const task of state.tasks.values()) {
    const why = gatedBy(task.work) && whySpent(task);
    if (!why) continue;
    const reason = `an evaluation could not be run in ${task.faults.length + task.expiries} tries: ${why}`;
    return { status: "failed", reason };
  }
  return undefined;
}

export function beginClosing(state: RunState, ending: Ending): Draft[] {
  const given = [...state.attempts.values()].filter(({ task }) => !isUnrepeatable(task));
  return [
    ...given.map(({ id }) => release(id)),
    { type: "run.closing", epoch: state.epoch, ...ending },
  ];
}

export function endRun(state: RunState, ending: Ending): Draft[] {
  const forfeits = [...state.spend.open.keys()].map(
    (callId): Draft => ({ type: "call.forfeited", callId }),
  );
  return [...releaseAll(state), ...forfeits, { type: "run.ended", epoch: state.epoch, ...ending }];
}

export function releaseAll(state: RunState): Draft[] {
  return [...state.attempts.keys()].map(release);
}

export function release(attemptId: string): Draft {
  return { type: "attempt.ended", attemptId, outcome: { kind: "released" } };
}
