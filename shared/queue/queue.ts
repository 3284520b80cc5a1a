/** The queue seam. It is transport: every job can be rebuilt from the ledger. */
import { z } from "zod";

/** One lane for each kind of consumer, so that none can starve another. */
export const Lane = z.enum(["agent", "cpu", "timed"]);
export type Lane = z.infer<typeof Lane>;

/** An invitation to make one attempt. The scheduler honours it once, however often it arrives. */
export const Job = z.object({ runId: z.string(), attemptId: z.string() });
export type Job = z.infer<typeof Job>;

/** Must not reject. `signal` aborts when the consumer is closing. */
export type Handler = (job: Job, signal: AbortSignal) => Promise<void>;

export interface Queue extends AsyncDisposable {
  /** Adding a job that is still waiting or running does nothing. */
  add(lane: Lane, job: Job): Promise<void>;
  /**
   * Hands each job to one consumer, oldest first, at least once. Disposing of the consumer stops
   * it claiming, aborts its handlers and waits for them.
   */
  consume(lane: Lane, concurrency: number, handle: Handler): AsyncDisposable;
}

export function keyOf(job: Job): string {
  return `job-${job.runId}-${job.attemptId}`;
}
