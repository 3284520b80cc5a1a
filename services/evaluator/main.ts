import { underLease } from "../../shared/lease.ts";
import type { Parts } from "../../shared/service.ts";
import { evaluator } from "./evaluator.ts";

/** One step at a time, so that no evaluation disturbs another's timing. */
const CONCURRENCY = 1;

export function startEvaluator({ api, queue, sandboxes, log }: Parts): AsyncDisposable {
  const handle = underLease(api, log.child({ service: "evaluator" }), evaluator(api, sandboxes));
  return queue.consume("cpu", CONCURRENCY, handle);
}
