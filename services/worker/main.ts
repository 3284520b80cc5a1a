import { underLease } from "../../shared/lease.ts";
import type { Model } from "../../shared/run/settings.ts";
import type { Parts } from "../../shared/service.ts";
import { worker } from "./worker.ts";

/** `seats` is how many coders may work here at once. */
export function startWorker(parts: Parts, seats: number): AsyncDisposable {
  const log = parts.log.child({ service: "worker" });
  return parts.queue.consume("agent", seats, underLease(parts.api, log, worker({ ...parts, log })));
}

export async function probeModel(
  model: Model,
): Promise<{ error: string | undefined; nanoUsd: number }> {
  return (await import("./probe.ts")).probe(model);
}
