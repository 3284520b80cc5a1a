/** The queue seam. It is transport: every job can be rebuilt from the ledger. */
import { z } from "zod";
import type { QueueName } from "./names.ts";

/** An invitation to make one attempt. The scheduler honours it once, however often it arrives. */
export const Job = z.object({
  runId: z.string(),
  attemptId: z.string(),
  /** In a fleet, the URL of the scheduler that owns the run. */
  scheduler: z.string().optional(),
});
export type Job = z.infer<typeof Job>;

/** Must not reject. `signal` aborts when the consumer is closing. */
export type Handler = (job: Job, signal: AbortSignal) => Promise<void>;

export interface Intake {
  queueNames: QueueName[];
  /** Jobs in hand at once, over all of its queues. */
  slots: number;
  /** How long those may go on once the consumer is closing. */
  graceMs?: number | undefined;
}

export interface Queue extends AsyncDisposable {
  /** Adding a job that is still waiting does nothing. */
  add(queueName: QueueName, job: Job): Promise<void>;
  /**
   * Hands each job to one consumer, oldest first. Disposing of the consumer stops it claiming, aborts
   * the handlers that outlast its grace, and waits for them.
   */
  consume(intake: Intake, handle: Handler): AsyncDisposable;
}

export function jobKey(job: Job): string {
  return `job-${job.runId}-${job.attemptId}`;
}
