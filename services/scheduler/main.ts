import type { Logger } from "pino";
import type { SchedulerApi } from "../../shared/api.ts";
import type { Queue } from "../../shared/queue/queue.ts";
import { createApi } from "./api.ts";
import { tellOfFailure } from "./notifier.ts";
import type { OwnedRun } from "./owned-run.ts";
import { drive } from "./scheduler.ts";

export { leaveDecision } from "./decisions.ts";
export type { OwnedRun } from "./owned-run.ts";
export { createRun, ownRun, resumeRun } from "./run-directory.ts";
export { readSteeringFile, writeSteering } from "./steering.ts";

export interface Scheduler {
  api: SchedulerApi;
  /** Drives the run to its end. Aborting `stop` ends it in order. */
  drive(stop: AbortSignal): Promise<void>;
}

export function startScheduler(run: OwnedRun, queue: Queue, parent: Logger): Scheduler {
  const log = parent.child({ service: "scheduler" });
  log.info({ runId: run.state.runId, epoch: run.state.epoch }, "owns the run");
  return {
    api: createApi(run),
    drive: (stop) =>
      drive(run, queue, log, stop).catch(async (error: unknown) => {
        await tellOfFailure(run, error);
        throw error;
      }),
  };
}
