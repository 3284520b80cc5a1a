import { availableParallelism } from "node:os";
import { underLease } from "../../shared/lease.ts";
import type { Intake } from "../../shared/queue/queue.ts";
import type { Parts } from "../../shared/service.ts";
import { evaluator } from "./evaluator.ts";

export { createRig } from "./rig.ts";

/** `seats` is for steps that are not timed. Those that are take turns. */
export function startEvaluator(
  { api, queue, sandboxes, log }: Parts,
  { seats = availableParallelism(), graceMs }: Partial<Omit<Intake, "lanes">> = {},
): AsyncDisposable {
  const handle = underLease(api, log.child({ service: "evaluator" }), evaluator(api, sandboxes));
  const consumers = [
    queue.consume({ lanes: ["timed"], seats: 1, graceMs }, handle),
    queue.consume({ lanes: ["cpu"], seats, graceMs }, handle),
  ];
  return {
    async [Symbol.asyncDispose]() {
      await Promise.all(consumers.map((consumer) => consumer[Symbol.asyncDispose]()));
    },
  };
}
