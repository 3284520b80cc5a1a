/** A job's life in a worker or an evaluator: claim, keep the lease alive, work, report. */
import { hostname } from "node:os";
import type { Logger } from "pino";
import { errorMessage } from "../base/errors.ts";
import type { Handler, Job } from "../queue/queue.ts";
import { type Finish, type Lease, LeaseLost, type SchedulerApi } from "./api.ts";

export type Work = (lease: Lease, job: Job, signal: AbortSignal) => Promise<Finish>;

/** An attempt, as its holder has it. */
export interface Holding<Held extends Lease = Lease> {
  api: SchedulerApi;
  job: Job;
  lease: Held;
  signal: AbortSignal;
}

const OVER = new Error("the attempt is over");
const holder = `${hostname()}:${process.pid}`;

/** `work` is aborted when the lease is lost. Whatever it throws is a fault, and is tried again. */
export function underLease(api: SchedulerApi, log: Logger, work: Work): Handler {
  const attempt = async (job: Job, closing: AbortSignal): Promise<void> => {
    const lease = await api.claim(job, holder);
    if (!lease) return log.debug(job, "job was already claimed");
    const lost = new AbortController();
    const signal = AbortSignal.any([closing, lost.signal]);
    const lose = (error: unknown): void => lost.abort(error);
    using _over = { [Symbol.dispose]: () => lost.abort(OVER) };
    api.awaitLoss(job, lost.signal).catch(lose);
    const beat = (): void => void api.heartbeat(job).catch(lose);
    using _heartbeat = setInterval(beat, lease.policies.heartbeatMs);

    const finish = await work(lease, job, signal).catch((error: unknown): Finish => {
      if (signal.aborted || error instanceof LeaseLost) return { outcome: { kind: "released" } };
      log.warn({ ...job, err: error }, "attempt failed");
      return { outcome: { kind: "fault", error: errorMessage(error) } };
    });
    await api.finish(job, finish);
    log.info({ ...job, work: lease.kind, outcome: finish.outcome.kind }, "attempt ended");
  };
  return (job, closing) =>
    attempt(job, closing).catch((error: unknown) => {
      if (error instanceof LeaseLost) log.info(job, "attempt was superseded");
      else log.warn({ ...job, error: errorMessage(error) }, "a call to the scheduler failed");
    });
}
