/** What a run remembers in order to oversee its agents. Each part is folded in the file of its name. */
import type { Alarm, DraftOf, Iteration, Unusable } from "../events/events.ts";
import type { Topic } from "../events/settings.ts";
import type { Node, Types } from "./work.ts";

export interface Approvals<T extends Types = Types> {
  awaiting: { node: Node<T>; question: string; isFinal?: boolean | undefined } | undefined;
  /** Approved, and not yet attempted. */
  approved: Set<Node<T>>;
  declined: Set<Node<T>>;
  /** The one whose approval was final. */
  enacted?: Node<T>;
  /** Requests made so far. */
  count: number;
}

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

export interface Rounds {
  /** Rounds ended so far, and how many in a row have had no confirmed gain. */
  count: number;
  dry: number;
  last: DraftOf<"round.ended"> | undefined;
  /** In the round that is under way. */
  iterations: number;
  gains: number;
}

export interface News {
  /** The number of the event that it tells of. */
  about: number;
  topic: Topic;
  text: string;
}

export interface Stopping {
  /** The attempts that had a call open. */
  attemptIds: string[];
  /** When the latest of those calls ended. */
  settledAtMs: number;
}

/** By coder: its iterations so far, all of which were like this, and how the latest was. */
export type UnusableCoders = Map<string, { count: number; latest: Unusable }>;
