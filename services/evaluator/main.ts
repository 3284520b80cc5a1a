import { availableParallelism } from "node:os";
import { underLease } from "../../shared/lease.ts";
import type { Parts } from "../../shared/service.ts";
import { evaluator } from "./evaluator.ts";

export { createRig } from "./rig.ts";

export function startEvaluator({ api, queue, sandboxes, log }: Parts): AsyncDisposable {
  const handle = underLease(api, log.child({ service: "evaluator" }), evaluator(api, sandboxes));
  const consumers = [
    queue.consume("timed", 1, handle),
    queue.consume("cpu", availableParallelism(), handle),
  ];
  return {
    async [Symbol.asyncDispose]() {
      await Promise.all(consumers.map((consumer) => consumer[Symbol.asyncDispose]()));
    },
  };
}
