/** What the watchdog counts of each coder. Its rules are in services/scheduler/stalls.ts. */
import { kinds } from "../../kinds/index.ts";
import type { Alarm, DraftOf, Event, Iteration } from "../events/events.ts";
import { type Attempt, attemptIteration, must, type RunState } from "./state.ts";

export type Habit = "repeats" | "timeouts" | "idle";

export interface Conduct {
  /**
   * Since its last new node or its last kill: proposals that it had made before, iterations that
   * timed out, and iterations of any sort.
   */
  counts: Record<Habit, number>;
  /** The sternest action taken over those counts, and the alarm that the coder is shown. */
  taken: Alarm["action"] | undefined;
  alarm: Alarm | undefined;
  /** The nodes that it proposed lately, oldest first. A twin stands here as the node that it copies. */
  recent: string[];
  /** The iteration of its last new node. */
  freshIteration: number;
  kills: number;
  nodesSinceKill: number;
}

export interface Watch {
  conduct: Map<string, Conduct>;
  /** Twins and reopened nodes at the gate. Each is new work if it wins, and otherwise is not. */
  pending: Map<string, { work: Iteration; isRepeat: boolean }>;
  /** The coder whose counts rose last. The rules run after every event, so no other needs judging. */
  suspect: string | undefined;
  actions: number;
  kills: number;
}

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
  const { outcome } = kinds[state.kind].assess(state, must(state.nodes, nodeId));
  if (outcome === "gain") credit(state, pending.work);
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
