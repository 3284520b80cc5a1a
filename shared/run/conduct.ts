/** What the watchdog counts of each coder. Its rules are in services/scheduler/stalls.ts. */
import type { Alarm, Event } from "../ledger/events.ts";
import { type Attempt, iterationOf, must, type RunState } from "./state.ts";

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
  /** The nodes that it proposed lately, oldest first. */
  recent: string[];
  /** The iteration of its last new node. */
  freshIteration: number;
  kills: number;
  nodesSinceKill: number;
}

export interface Watch {
  conduct: Map<string, Conduct>;
  /** The coder whose counts rose last. The rules run after every event, so no other needs judging. */
  suspect: string | undefined;
  actions: number;
  kills: number;
}

/** A longer cycle than this is left to the rule on idleness. */
const RECENT = 32;

export function startWatch(): Watch {
  return { conduct: new Map(), suspect: undefined, actions: 0, kills: 0 };
}

export function conductOf({ watch }: RunState, coderId: string): Conduct {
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

  const work = iterationOf(attempt);
  if (!attempt || !work) return;
  const conduct = conductOf(state, work.coderId);
  watch.conduct.set(work.coderId, conduct);
  const count = (habit: Habit): void => {
    conduct.counts[habit] += 1;
    watch.suspect = work.coderId;
  };
  if (event.type === "node.proposed") {
    Object.assign(conduct, cleanSlate(), { freshIteration: work.number });
    conduct.nodesSinceKill += 1;
    if (conduct.nodesSinceKill >= state.settings.policies.idleIterations) conduct.kills = 0;
  }
  if (event.type === "node.repeated" && conduct.recent.includes(event.nodeId)) {
    // An attempt that takes over from a lost one may well do again what that one did.
    const isRedone =
      attempt.task.attemptCount > 1 &&
      attempt.proposals.filter((id) => id === event.nodeId).length === 1 &&
      must(state.nodes, event.nodeId).author?.iteration === work.number;
    if (!isRedone) count("repeats");
  }
  if (event.type === "node.proposed" || event.type === "node.repeated") {
    conduct.recent = [...conduct.recent, event.nodeId].slice(-RECENT);
  }
  if (event.type === "attempt.ended" && event.outcome.kind === "done") {
    if (conduct.freshIteration === work.number) return;
    count("idle");
    if (event.outcome.isTimedOut) count("timeouts");
  }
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
