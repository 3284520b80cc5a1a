/** Keeps jobs in the queue for the open tasks that nobody holds, whatever the queue has lost. */

import type { Logger } from "pino";
import { findCoder, modelFor } from "../../shared/events/settings.ts";
import { type QueueName, workerQueue } from "../../shared/queue/names.ts";
import type { Queue } from "../../shared/queue/queue.ts";
import type { RunState } from "../../shared/run/kind.ts";
import { gatedBy, nextAttemptId, type Task } from "../../shared/run/work.ts";
import { credentialNames } from "../../shared/vendors/access.ts";

const OFFER_AGAIN_MS = 2_000;
/**
 * A run has only so many jobs waiting in a queue, so runs that share a queue take turns: these few,
 * and as many again as were claimed from it in about the last RECENT_MS.
 */
const WINDOW = 4;
const RECENT_MS = 100;
const FIRST_BACKOFF_MS = 250;

export class Dispatcher {
  readonly #queue: Queue;
  readonly #log: Logger;
  readonly #queueNames = new WeakMap<Task, QueueName>();
  /** When each wanted attempt is next offered. */
  #due = new Map<string, { task: Task; atMs: number }>();
  /** Each queue's claims, which fade with time. */
  readonly #recent = new Map<QueueName, number>();
  #lastMs = 0;

  constructor(queue: Queue, log: Logger) {
    this.#queue = queue;
    this.#log = log;
  }

  offer(state: RunState, nowMs: number): void {
    const { runId, tasks } = state;
    const earlier = this.#due;
    this.#countClaims(nowMs);
    this.#due = new Map();
    const offered = new Map<QueueName, number>();
    for (const task of tasks.values()) {
      if (task.isLeased) continue;
      const queueName = this.#queueNames.get(task) ?? chooseQueue(state, task);
      this.#queueNames.set(task, queueName);
      if ((offered.get(queueName) ?? 0) >= WINDOW + Math.floor(this.#recent.get(queueName) ?? 0))
        continue;
      offered.set(queueName, (offered.get(queueName) ?? 0) + 1);
      const attemptId = nextAttemptId(task);
      const backoffMs =
        task.faults.length > 0 ? FIRST_BACKOFF_MS * 4 ** (task.faults.length - 1) : 0;
      const dueMs = earlier.get(attemptId)?.atMs ?? nowMs + backoffMs;
      this.#due.set(attemptId, { task, atMs: dueMs > nowMs ? dueMs : nowMs + OFFER_AGAIN_MS });
      if (dueMs > nowMs) continue;
      this.#queue
        .add(queueName, { runId, attemptId })
        .catch((error: unknown) =>
          this.#log.debug({ attemptId, err: error }, "could not offer a job"),
        );
    }
  }

  #countClaims(nowMs: number): void {
    const fade = Math.exp((this.#lastMs - nowMs) / RECENT_MS);
    this.#lastMs = nowMs;
    for (const [queueName, count] of this.#recent) this.#recent.set(queueName, count * fade);
    for (const { task } of this.#due.values()) {
      const queueName = task.isLeased && this.#queueNames.get(task);
      if (queueName) this.#recent.set(queueName, (this.#recent.get(queueName) ?? 0) + 1);
    }
  }
}

export function chooseQueue({ kind, problem, settings }: RunState, { work }: Task): QueueName {
  if (work.kind === "step") return kind.gate.queue(problem, work.step);
  const coder = work.kind === "iteration" ? findCoder(settings, work.coderId) : undefined;
  if (coder?.agent.adapter === "external") return "seat";
  const model = modelFor(settings, work);
  return workerQueue(gatedBy(work) ? "review" : "agent", model && credentialNames(model)[0]);
}
