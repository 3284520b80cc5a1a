/** What follows from a run's state. Pure: the caller appends these events and asks again. */
import { kinds } from "../../kinds/index.ts";
import { assignedIteration, nextIteration } from "../../kinds/optimize/planner/choose.ts";
import { directive, endedRound } from "../../kinds/optimize/planner/director.ts";
import { dueMigration } from "../../kinds/optimize/planner/migration.ts";
import { dueFinding } from "../../kinds/optimize/state/dead-ends.ts";
import type { Draft, Ending } from "../../shared/events/events.ts";
import { gatedBy, isFree, must, nextTask, type RunState } from "../../shared/run/state.ts";
import { isReadyToStop } from "../../shared/run/stopping.ts";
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
  const finding = dueFinding(state);
  if (finding) return [finding];
  const lost = lostTask(state);
  if (lost) return [lost];
  const abrupt = reasonToEndNow(state, nowMs);
  if (abrupt) return endRun(state, abrupt);
  const abandoned = abandonedCall(state);
  if (abandoned) return [abandoned];
  if (state.stopping)
    return isReadyToStop(state, state.stopping, nowMs) ? endRun(state, STOPPED) : [];
  if (state.closing) return closingMove(state, state.closing, nowMs);
  const prompt = reasonToCloseNow(state, nowMs);
  if (prompt) return beginClosing(state, prompt);

  const unusable = unusableCoder(state);
  if (unusable) return [unusable];
  const stall = stalledCoder(state);
  if (stall) return stall;
  const gentle = reasonToStartNoMore(state);
  const next =
    spentCoder(state) ??
    gateMove(state) ??
    followUpStep(state) ??
    checkpointMove(state, nowMs) ??
    (gentle ? releaseOutsideAgent(state) : (endedRound(state) ?? coderMove(state)));
  if (next) return [next].flat();
  const isBusy = state.tasks
    .values()
    .some((task) => !gentle || task.isLeased || gatedBy(task.work));
  return isBusy ? [] : beginClosing(state, endingWhenIdle(state, gentle));
}

/** Nothing follows from these, and they are most of a busy run's events. */
export function skipsPlanning({ type }: Draft): boolean {
  return type === "call.reserved" || type === "call.settled" || type === "notice.given";
}

function closingMove(state: RunState, ending: Ending, nowMs: number): Draft[] {
  if (state.tasks.size > 0) return [];
  const checkpoint = checkpointMove(state, nowMs);
  if (checkpoint) return [checkpoint];
  const step = kinds[state.kind].close?.(state);
  return step
    ? [nextTask(state, { kind: "step", step })]
    : endRun(state, withApproval(state, ending));
}

function abandonedCall(state: RunState): Draft | undefined {
  for (const [callId, { attemptId }] of state.spend.open) {
    if (!state.attempts.has(attemptId)) return { type: "call.forfeited", callId };
  }
  return undefined;
}

function lostTask(state: RunState): Draft | undefined {
  const { triesFor } = kinds[state.kind];
  if (!triesFor) return undefined;
  for (const { id, work, isLeased, faults, expiries } of state.tasks.values()) {
    if (isLeased || faults.length + expiries < (triesFor(work) ?? Number.POSITIVE_INFINITY))
      continue;
    return {
      type: "task.abandoned",
      taskId: id,
      reason: faults.at(-1) ?? "its holder fell silent",
    };
  }
  return undefined;
}

function gateMove(state: RunState): Draft | Draft[] | undefined {
  for (const node of state.unsettled) {
    if (node.hasStepOpen) continue;
    const { id: nodeId, steering } = node;
    const move = kinds[state.kind].gate(state, node);
    const isSecond = node.isReopened || undefined;
    if ("verdict" in move)
      return { type: "node.settled", nodeId, verdict: move.verdict, steering, isSecond };
    if ("hold" in move) return { type: "node.held", nodeId, evidence: move.hold };
    if ("reviews" in move) return move.reviews.map((work, ahead) => nextTask(state, work, ahead));
    return nextTask(state, "work" in move ? move.work : { kind: "step", step: move.step });
  }
  return undefined;
}

function followUpStep(state: RunState): Draft | undefined {
  const step = kinds[state.kind].followUpStep?.(state);
  return step && !must(state.nodes, step.nodeId).hasStepOpen
    ? nextTask(state, { kind: "step", step })
    : undefined;
}

/** One at a time. A request that the kind no longer makes is withdrawn. */
function checkpointMove(state: RunState, nowMs: number): Draft | undefined {
  const { awaiting, count } = state.approvals;
  const wanted = kinds[state.kind].checkpoint?.(state, nowMs);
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

/** A free coder's next iteration, after whatever must come before it. */
function coderMove(state: RunState): Draft | undefined {
  const { search } = kinds[state.kind];
  if (!search) return assignedMove(state);
  const bestParent = search.bestParent(state);
  if (!bestParent) return undefined;
  const legacy = proposeImportedChampion(state);
  if (legacy) return legacy === "wait" ? undefined : legacy;
  const coder = state.settings.coders.find((each) => isFree(state, each));
  if (!coder) return undefined;
  const first = directive(state, bestParent) ?? dueMigration(state, bestParent);
  if (first) return first === "wait" ? undefined : first;
  return nextTask(state, nextIteration(state, coder, bestParent));
}

function assignedMove(state: RunState): Draft | undefined {
  for (const coder of state.settings.coders) {
    const assignment = isFree(state, coder) && kinds[state.kind].assign?.(state, coder);
    if (assignment) return nextTask(state, assignedIteration(state, coder, assignment));
  }
  return undefined;
}

/** An earlier run's result goes through this run's gate before any coder starts. */
function proposeImportedChampion({
  legacies = [],
  nodes,
  unsettled,
}: RunState): Draft | "wait" | undefined {
  for (const { runId, nodeId } of legacies) {
    if (nodeId === undefined) continue;
    const node = nodes.get(nodeId);
    if (!node) return { type: "node.proposed", nodeId, legacy: runId };
    if (unsettled.has(node)) return "wait";
  }
  return undefined;
}
