/** What the watchdog counts of each coder. Its rules are in services/scheduler/stalls.ts. */

import type { DraftOf, Event, Iteration } from "../events/events.ts";
import { isGain, type RunState } from "./kind.ts";
import type { Conduct, Habit, Watch } from "./oversight.ts";
import { must } from "./state.ts";
import { type Attempt, attemptIteration } from "./work.ts";

/** A longer cycle than this is left to the rule on idleness. */
const RECENT = 32;

export function startWatch(): Watch {
  return { conduct: new Map(), pending: new Map(), suspect: undefined, actions: 0, kills: 0 };
}

export function coderConduct({ watch }: RunState, coderId: string): Conduct {
  return (
    watch.conduct.get(coderId) ?? {
      ...cleanSlate(),
      recent: [],
      freshIteration: 0,
      kills: 0,
      nodesSinceKill: 0,
    }
  );
}

function cleanSlate(): Pick<Conduct, "counts" | "taken" | "alarm"> {
  return { counts: { repeats: 0, timeouts: 0, idle: 0 }, taken: undefined, alarm: undefined };
}

export function foldConduct(state: RunState, event: Event, attempt: Attempt | undefined): void {
  const { watch } = state;
  if (event.type === "run.resumed") {
    for (const conduct of watch.conduct.values()) conduct.kills = 0;
  }
  if (event.type === "watchdog.acted") act(state, event);

  if (event.type === "node.settled") settle(state, event.nodeId);

  const work = attemptIteration(attempt);
  if (!attempt || !work) return;
  const conduct = coderConduct(state, work.coderId);
  watch.conduct.set(work.coderId, conduct);
  const { type } = event;
  if (type === "node.proposed" || type === "node.repeated" || type === "node.reopened")
    propose(state, event, attempt, work);
  if (event.type === "attempt.ended" && event.outcome.kind === "done") {
    if (conduct.freshIteration === work.number) return;
    count(state, work, "idle");
    if (event.outcome.isTimedOut) count(state, work, "timeouts");
  }
}

function propose(
  state: RunState,
  { type, nodeId }: DraftOf<"node.proposed" | "node.repeated" | "node.reopened">,
  { task, proposals }: Attempt,
  work: Iteration,
): void {
  const conduct = coderConduct(state, work.coderId);
  const node = must(state.nodes, nodeId);
  const original = node.twin ?? node;
  // An attempt that takes over from a lost one may well do again what that one did.
  const isRedone =
    task.attemptCount > 1 &&
    proposals.filter((id) => (must(state.nodes, id).twin?.id ?? id) === original.id).length === 1 &&
    original.author?.iteration === work.number;
  const isRepeat = conduct.recent.includes(original.id) && !isRedone;
  conduct.recent = [...conduct.recent, original.id].slice(-RECENT);
  if (type === "node.proposed" && !node.twin) credit(state, work);
  else if (type !== "node.repeated") state.watch.pending.set(nodeId, { work, isRepeat });
  else if (isRepeat) count(state, work, "repeats");
}

function settle(state: RunState, nodeId: string): void {
  const pending = state.watch.pending.get(nodeId);
  if (!pending) return;
  state.watch.pending.delete(nodeId);
  if (isGain(state, must(state.nodes, nodeId))) credit(state, pending.work);
  else if (pending.isRepeat) count(state, pending.work, "repeats");
}

function credit(state: RunState, work: Iteration): void {
  const conduct = coderConduct(state, work.coderId);
  Object.assign(conduct, cleanSlate(), { freshIteration: work.number });
  conduct.nodesSinceKill += 1;
  if (conduct.nodesSinceKill >= state.settings.policies.idleIterations) conduct.kills = 0;
}

function count(state: RunState, { coderId }: Iteration, habit: Habit): void {
  coderConduct(state, coderId).counts[habit] += 1;
  state.watch.suspect = coderId;
}

function act(state: RunState, event: Event & { type: "watchdog.acted" }): void {
  const { signal, action, evidence, coderId } = event;
  state.watch.actions += 1;
  if (action === "kill") state.watch.kills += 1;
  if (coderId === undefined) return;
  const conduct = must(state.watch.conduct, coderId);
  conduct.taken = action;
  if (action === "kill")
    Object.assign(conduct, cleanSlate(), { kills: conduct.kills + 1, nodesSinceKill: 0 });
  conduct.alarm = { signal, action, evidence };
}
