/** What follows from a run's state. Pure: the caller appends these events and asks again. */

import { kinds } from "../../shared/kinds/kinds.ts";
import type { Draft, Ending, Retirement, Work } from "../../shared/ledger/events.ts";
import { limits } from "../../shared/limits.ts";
import { meteredModelOf } from "../../shared/run/settings.ts";
import { leftMsOf, must, type RunState, seatOf } from "../../shared/run/state.ts";
import { idleCoder } from "./stalls.ts";

/** Gives the first thing that is due, since one verdict can change the next. Empty when none is. */
export function nextEvents(state: RunState, nowMs: number): Draft[] {
  if (state.ending) return [];
  const kind = kinds[state.kind];
  const leftMs = leftMsOf(state, nowMs) ?? Number.POSITIVE_INFINITY;
  const ending =
    kind.halt(state) ?? brokenGate(state) ?? (leftMs <= 0 ? outOfTime(state) : undefined);
  if (ending) return endRun(state, ending);
  const abandoned = abandonedCall(state);
  if (abandoned) return [abandoned];
  if (state.closing) return closingMove(state, state.closing);

  // Closing may have at most half of the time, or a short run would never start.
  const keptBackMs = Math.min(kind.closingMs(state), (state.settings.budgets.wallMs ?? 0) / 2);
  if (leftMs <= keptBackMs) return beginClosing(state, outOfTime(state));
  const next =
    spentCoder(state) ?? idleCoder(state) ?? gateMove(state) ?? errand(state) ?? iteration(state);
  if (next) return [next];
  return state.tasks.size === 0 ? beginClosing(state, conclude(state)) : [];
}

function beginClosing(state: RunState, ending: Ending): Draft[] {
  return [...releaseAll(state), { type: "run.closing", epoch: state.epoch, ...ending }];
}

function closingMove(state: RunState, ending: Ending): Draft[] {
  if (state.tasks.size > 0) return [];
  const step = kinds[state.kind].close(state);
  return step ? [task(state, { kind: "step", step })] : endRun(state, ending);
}

export function endRun(state: RunState, ending: Ending): Draft[] {
  const forfeits = [...state.spend.open.keys()].map(
    (callId): Draft => ({ type: "call.forfeited", callId }),
  );
  return [...releaseAll(state), ...forfeits, { type: "run.ended", epoch: state.epoch, ...ending }];
}

export function releaseAll(state: RunState): Draft[] {
  const outcome = { kind: "released" } as const;
  return [...state.attempts.keys()].map((attemptId) => ({
    type: "attempt.ended",
    attemptId,
    outcome,
  }));
}

/** A fault of the vendor's benches it, so that its other coders are refused their next call. */
export function retire(
  { epoch, settings }: RunState,
  coderId: string,
  retirement: Retirement,
): Draft[] {
  const retired: Draft = { type: "coder.retired", epoch, coderId, ...retirement };
  const model = meteredModelOf(settings.coders.find(({ id }) => id === coderId));
  if (retirement.cause !== "vendor" || !model) return [retired];
  return [
    { type: "vendor.benched", epoch, vendor: model.vendor, reason: retirement.reason },
    retired,
  ];
}

function outOfTime({ settings }: RunState): Ending {
  const seconds = (settings.budgets.wallMs ?? 0) / 1000;
  return {
    status: "budget_exhausted",
    reason: `the run has used its ${seconds} s of wall time, but for any that it kept back to close in`,
  };
}

/** The node stays unsettled, so that a resume evaluates it again. */
function brokenGate(state: RunState): Ending | undefined {
  for (const { work, faults } of state.tasks.values()) {
    if (work.kind !== "step" || faults.length < limits.faultsPerTask) continue;
    const reason = `an evaluation could not be run in ${faults.length} tries: ${faults.at(-1)}`;
    return { status: "failed", reason };
  }
  return undefined;
}

function abandonedCall(state: RunState): Draft | undefined {
  for (const [callId, { attemptId }] of state.spend.open) {
    if (!state.attempts.has(attemptId)) return { type: "call.forfeited", callId };
  }
  return undefined;
}

function spentCoder(state: RunState): Draft | undefined {
  for (const { work, faults, isLeased } of state.tasks.values()) {
    if (work.kind !== "iteration" || isLeased) continue;
    const retired = {
      type: "coder.retired",
      epoch: state.epoch,
      coderId: work.coderId,
      cause: "fault",
    } as const;
    if (faults.length >= limits.faultsPerTask) return { ...retired, reason: `${faults.at(-1)}` };
    if (!state.settings.coders.some(({ id }) => id === work.coderId)) {
      return { ...retired, reason: "it is not in the new run file" };
    }
  }
  return undefined;
}

function gateMove(state: RunState): Draft | undefined {
  for (const node of state.unsettled) {
    if (node.hasStepOpen) continue;
    const move = kinds[state.kind].gate(state, node);
    if ("verdict" in move) return { type: "node.settled", nodeId: node.id, verdict: move.verdict };
    if ("hold" in move) return { type: "node.held", nodeId: node.id, evidence: move.hold };
    return task(state, { kind: "step", step: move.step });
  }
  return undefined;
}

function errand(state: RunState): Draft | undefined {
  const step = kinds[state.kind].errand(state);
  return step && !must(state.nodes, step.nodeId).hasStepOpen
    ? task(state, { kind: "step", step })
    : undefined;
}

function iteration(state: RunState): Draft | undefined {
  for (const { id: coderId } of state.settings.coders) {
    const { hasTaskOpen, retirement, iterations } = seatOf(state, coderId);
    if (hasTaskOpen || retirement || iterations >= state.settings.policies.maxIterations) continue;
    const from = kinds[state.kind].plan(state, coderId);
    if (from) return task(state, { kind: "iteration", coderId, number: iterations + 1, from });
  }
  return undefined;
}

function task(state: RunState, work: Work): Draft {
  return { type: "task.planned", taskId: `t${state.taskCount + 1}`, work };
}

function conclude(state: RunState): Ending {
  const { coders } = state.settings;
  const retired = coders.flatMap(({ id }) => {
    const { retirement } = seatOf(state, id);
    return retirement ? [{ id, ...retirement }] : [];
  });
  const broke = retired.find(({ cause }) => cause === "budget");
  if (broke) return { status: "budget_exhausted", reason: broke.reason };
  const [first] = retired;
  if (!first) return { status: "done", reason: "every coder finished its iterations" };
  const reason = `${retired.length} of ${coders.length} coders could not go on; ${first.id}: ${first.reason}`;
  if (retired.length < coders.length) return { status: "done", reason };
  return {
    status: retired.every(({ cause }) => cause === "stalled") ? "stalled" : "failed",
    reason,
  };
}
