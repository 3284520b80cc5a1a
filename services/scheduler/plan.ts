/** What follows from a run's state. Pure: the caller appends these events and asks again. */
import type { Draft, Ending } from "../../shared/events/events.ts";
import type { RunState } from "../../shared/run/kind.ts";
import { must, nextTask } from "../../shared/run/state.ts";
import { isReadyToStop } from "../../shared/run/stopping.ts";
import { gatedBy, type Node } from "../../shared/run/work.ts";
import { spentCoder, unusableCoder } from "./coder-stops.ts";
import {
  beginClosing,
  endingWhenIdle,
  endRun,
  reasonToCloseNow,
  reasonToEndNow,
  reasonToStartNoMore,
  release,
  STOPPED,
  withApproval,
} from "./endings.ts";
import { stalledCoder } from "./stalls.ts";

/** Gives the first thing that is due, since one verdict can change the next. Empty when none is. */
export function nextEvents(state: RunState, nowMs: number): Draft[] {
  if (state.ending) return [];
  const record = state.kind.planner.knowledge?.dueFinding?.(state) ?? lostTask(state);
  if (record) return [record];
  const ending = reasonToEndNow(state, nowMs);
  if (ending) return endRun(state, ending);
  const abandoned = abandonedCall(state);
  if (abandoned) return [abandoned];
  if (state.stopping)
    return isReadyToStop(state, state.stopping, nowMs) ? endRun(state, STOPPED) : [];
  if (state.closing) return closingMove(state, state.closing, nowMs);
  const closing = reasonToCloseNow(state, nowMs);
  if (closing) return beginClosing(state, closing);

  const windingDown = reasonToStartNoMore(state);
  const next =
    unusableCoder(state) ??
    stalledCoder(state) ??
    spentCoder(state) ??
    gateMove(state) ??
    followUpStep(state) ??
    checkpointMove(state, nowMs) ??
    (windingDown ? releaseOutsideAgent(state) : state.kind.planner.next(state));
  if (next) return [next].flat();
  const isBusy = state.tasks
    .values()
    .some((task) => !windingDown || task.isLeased || gatedBy(task.work));
  return isBusy ? [] : beginClosing(state, endingWhenIdle(state, windingDown));
}

/** These events never change the plan, so the scheduler skips planning after them. */
export function skipsPlanning({ type }: Draft): boolean {
  return type === "call.reserved" || type === "call.settled" || type === "notice.given";
}

function closingMove(state: RunState, ending: Ending, nowMs: number): Draft[] {
  if (state.tasks.size > 0) return [];
  const next = checkpointMove(state, nowMs) ?? revisionMove(state) ?? followUpStep(state);
  return next ? [next].flat() : endRun(state, withApproval(state, ending));
}

/** A model call whose attempt has ended will never report its cost, so it forfeits what it reserved. */
function abandonedCall(state: RunState): Draft | undefined {
  for (const [callId, { attemptId }] of state.spend.open) {
    if (!state.attempts.has(attemptId)) return { type: "call.forfeited", callId };
  }
  return undefined;
}

/** Gives up a task that has lost as many attempts as its kind allows. */
function lostTask(state: RunState): Draft | undefined {
  for (const { id, work, isLeased, faults, expiries } of state.tasks.values()) {
    const lost = faults.length + expiries;
    if (isLeased || lost === 0) continue;
    const tries = state.kind.planner.limits(state).tries?.[work.kind];
    if (tries === undefined || lost < tries) continue;
    return {
      type: "task.abandoned",
      taskId: id,
      reason: faults.at(-1) ?? "its holder fell silent",
    };
  }
  return undefined;
}

function gateMove(state: RunState): Draft | Draft[] | undefined {
  const node = state.unsettled.values().find(({ hasStepOpen }) => !hasStepOpen);
  return node && moveOn(state, node);
}

function moveOn(state: RunState, node: Node): Draft | Draft[] {
  const { id: nodeId, steering } = node;
  const move = state.kind.gate.next(state, node);
  const isSecond = node.isReopened || undefined;
  const earlierHolds = node.decisions.length || undefined;
  const timesSentBack = node.timesSentBack || undefined;
  if ("verdict" in move)
    return {
      type: "node.settled",
      nodeId,
      verdict: move.verdict,
      steering,
      isSecond,
      timesSentBack,
    };
  if ("hold" in move) return { type: "node.held", nodeId, evidence: move.hold, earlierHolds };
  if ("reviews" in move) return move.reviews.map((work, ahead) => nextTask(state, work, ahead));
  return nextTask(state, "work" in move ? move.work : { kind: "step", step: move.step });
}

/** The only node that is judged while the run closes. One that a coder has proposed too is left as it is. */
function revisionMove(state: RunState): Draft | Draft[] | undefined {
  const revision = state.kind.gate.afterVerdict?.revision?.(state);
  const node = revision && state.nodes.get(revision.nodeId);
  if (!node) return revision && { type: "node.proposed", ...revision };
  return state.unsettled.has(node) && !node.work ? moveOn(state, node) : undefined;
}

function followUpStep(state: RunState): Draft | undefined {
  const step = state.kind.gate.afterVerdict?.followUp?.(state);
  return step && !must(state.nodes, step.nodeId).hasStepOpen
    ? nextTask(state, { kind: "step", step })
    : undefined;
}

/** Only one approval or rationed step is open at a time. A request that the kind no longer makes is withdrawn. */
function checkpointMove(state: RunState, nowMs: number): Draft | undefined {
  const { awaiting, count } = state.approvals;
  const wanted = state.kind.gate.afterVerdict?.checkpoint?.(state, nowMs);
  if (wanted && "revoke" in wanted) return { type: "approval.revoked", nodeId: wanted.revoke.id };
  const asked = wanted && "ask" in wanted ? wanted : undefined;
  if (awaiting)
    return asked?.ask === awaiting.node
      ? undefined
      : { type: "approval.closed", number: count, nodeId: awaiting.node.id };
  if (!wanted || state.tasks.values().some(({ work }) => work.kind === "step" && work.step.once))
    return undefined;
  if ("ask" in wanted)
    return {
      type: "approval.requested",
      number: count + 1,
      nodeId: wanted.ask.id,
      question: wanted.question,
      isFinal: wanted.isFinal,
    };
  return must(state.nodes, wanted.step.nodeId).hasStepOpen
    ? undefined
    : nextTask(state, { kind: "step", step: wanted.step });
}

/** A run does not wait for an outside agent, whose edits are safe on its own disk. */
function releaseOutsideAgent(state: RunState): Draft | undefined {
  const joined = state.attempts.values().find(({ socket }) => socket);
  return joined && release(joined.id);
}
