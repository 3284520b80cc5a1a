/** Keeps a job in the queue for every open task that nobody holds, whatever the queue has lost. */

import type { Logger } from "pino";
import { kinds } from "../../shared/kinds/kinds.ts";
import type { Lane, Queue } from "../../shared/queue/queue.ts";
import { nextAttemptId, type RunState, type Task } from "../../shared/run/state.ts";

const OFFER_AGAIN_MS = 2_000;
const FIRST_BACKOFF_MS = 250;

export class Dispatcher {
  readonly #queue: Queue;
  readonly #log: Logger;
  /** When each wanted attempt is next offered. */
  #dueMs = new Map<string, number>();

  constructor(queue: Queue, log: Logger) {
    this.#queue = queue;
    this.#log = log;
  }

  offer(state: RunState, nowMs: number): void {
    const { runId, tasks } = state;
    const earlier = this.#dueMs;
    this.#dueMs = new Map();
    for (const task of tasks.values()) {
      if (task.isLeased) continue;
      const attemptId = nextAttemptId(task);
      const backoffMs =
        task.faults.length > 0 ? FIRST_BACKOFF_MS * 4 ** (task.faults.length - 1) : 0;
      const dueMs = earlier.get(attemptId) ?? nowMs + backoffMs;
      this.#dueMs.set(attemptId, dueMs > nowMs ? dueMs : nowMs + OFFER_AGAIN_MS);
      if (dueMs > nowMs) continue;
      this.#queue
        .add(laneOf(state, task), { runId, attemptId })
        .catch((error: unknown) =>
          this.#log.warn({ attemptId, err: error }, "could not offer a job"),
        );
    }
  }
}

function laneOf({ kind, problem }: RunState, { work }: Task): Lane {
  if (work.kind !== "step") return "agent";
  return kinds[kind].isTimed(problem, work.step) ? "timed" : "cpu";
}
