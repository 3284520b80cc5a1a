import type { Logger } from "pino";
import type { SchedulerApi } from "./api.ts";
import type { Queue } from "../queue/queue.ts";
import type { Sandboxes } from "../sandbox/sandbox.ts";

/** What the worker and the evaluator are wired from. */
export interface Parts {
  api: SchedulerApi;
  queue: Queue;
  sandboxes: Sandboxes;
  log: Logger;
}
