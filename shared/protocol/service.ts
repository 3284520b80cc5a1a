import type { Logger } from "pino";
import type { Queue } from "../queue/queue.ts";
import type { Kind } from "../run/kind.ts";
import type { Sandboxes } from "../sandbox/sandbox.ts";
import type { SchedulerApi } from "./api.ts";

/** What the worker and the evaluator are wired from. */
export interface Parts {
  kinds: readonly Kind[];
  api: SchedulerApi;
  queue: Queue;
  sandboxes: Sandboxes;
  log: Logger;
}
