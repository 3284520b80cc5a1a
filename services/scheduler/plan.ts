/** What follows from a run's state. Pure: the caller appends these events and asks again. */
import { kinds } from "../../shared/kinds/kinds.ts";
import { dueFinding } from "../../shared/knowledge/dead-ends.ts";
import type { Draft, Ending, Work } from "../../shared/ledger/events.ts";
import { iterationLimit } from "../../shared/run/settings.ts";
import { must, type RunState, seatOf } from "../../shared/run/state.ts";
import { nextIteration } from "../../shared/search/choose.ts";
import { dueMigration } from "../../shared/search/migration.ts";
import { directive, endedRound } from "./director.ts";
import {
  abruptEnding,
  beginClosing,
  endRun,
  gentleEnding,
  naturalEnding,
  promptEnding,
  release,
} from "./endings.ts";
import { spentCoder } from "./retirement.ts";
import { stalledCoder } from "./stalls.ts";

/** Gives the first thing that is due, since one verdict can change the next. Empty when none is. */
export function nextEvents(state: RunState, nowMs: number): Draft[] {
  if (state.ending) return [];
  const finding = dueFinding(state);
  if (finding) return [finding];
  const abrupt = abruptEnding(state, nowMs);
  if (abrupt) return endRun(state, abrupt);
  const abandoned = abandonedCall(state);
  if (abandoned) return [abandoned];
  if (state.closing) return closingMove(state, state.closing);
  const prompt = promptEnding(state, nowMs);
  if (prompt) return beginClosing(state, prompt);

  const stall = stalledCoder(state);
  if (stall) return stall;
  const gentle = gentleEnding(state);
  const next =
    spentCoder(state) ??
    gateMove(state) ??
    errand(state) ??
    (gentle ? vacatedSeat(state) : (endedRound(state) ?? coderMove(state)));
  if (next) return [next];
  const isBusy = state.tasks
    .values()
    .some((task) => !gentle || task.isLeased || task.work.kind === "step");
  return isBusy ? [] : beginClosing(state, gentle ?? naturalEnding(state));
}

function closingMove(state: RunState, ending: Ending): Draft[] {
  if (state.tasks.size > 0) return [];
  const step = kinds[state.kind].close(state);
  return step ? [task(state, { kind: "step", step })] : endRun(state, ending);
}

function abandonedCall(state: RunState): Draft | undefined {
  for (const [callId, { attemptId }] of state.spend.open) {
    if (!state.attempts.has(attemptId)) return { type: "call.forfeited", callId };
  }
  return undefined;
}

function gateMove(state: RunState): Draft | undefined {
  for (const node of state.unsettled) {
    if (node.hasStepOpen) continue;
    const { id: nodeId, steering } = node;
    const move = kinds[state.kind].gate(state, node);
    if ("verdict" in move) return { type: "node.settled", nodeId, verdict: move.verdict, steering };
    if ("hold" in move) return { type: "node.held", nodeId, evidence: move.hold };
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

/** A run does not wait for an outside agent, whose edits are safe on its own disk. */
function vacatedSeat(state: RunState): Draft | undefined {
  const seated = state.attempts.values().find(({ socket }) => socket);
  return seated && release(seated.id);
}

/** A free coder's next iteration, after whatever must come before it. */
function coderMove(state: RunState): Draft | undefined {
  const front = kinds[state.kind].front(state);
  if (!front) return undefined;
  const legacy = legacyMove(state);
  if (legacy) return legacy === "wait" ? undefined : legacy;
  const coder = state.settings.coders.find((each) => {
    const { hasTaskOpen, retirement, iterations } = seatOf(state, each.id);
    return !hasTaskOpen && !retirement && iterations < iterationLimit(state.settings, each);
  });
  if (!coder) return undefined;
  const first = directive(state, front) ?? dueMigration(state, front);
  if (first) return first === "wait" ? undefined : first;
  return task(state, nextIteration(state, coder, front));
}

/** An earlier run's result goes through this run's gate before any coder starts. */
function legacyMove({ legacies = [], nodes, unsettled }: RunState): Draft | "wait" | undefined {
  for (const { runId, nodeId } of legacies) {
    if (nodeId === undefined) continue;
    const node = nodes.get(nodeId);
    if (!node) return { type: "node.proposed", nodeId, legacy: runId };
    if (unsettled.has(node)) return "wait";
  }
  return undefined;
}

function task(state: RunState, work: Work): Draft {
  return { type: "task.planned", taskId: `t${state.taskCount + 1}`, work };
}
