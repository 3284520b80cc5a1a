import type { Logger } from "pino";
import type { SchedulerApi } from "./api.ts";
import type { Queue } from "./queue/queue.ts";
import type { Sandboxes } from "./sandbox/sandbox.ts";

/** What the worker, the evaluator and the watchdog are wired from. */
export interface Parts {
  api: SchedulerApi;
  queue: Queue;
  sandboxes: Sandboxes;
  log: Logger;
}
