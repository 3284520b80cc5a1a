import { underLease } from "../../shared/lease.ts";
import type { Intake } from "../../shared/queue/queue.ts";
import type { Model } from "../../shared/run/settings.ts";
import { type WorkerParts, worker } from "./worker.ts";

export function startWorker(parts: WorkerParts, intake: Intake): AsyncDisposable {
  const log = parts.log.child({ service: "worker" });
  return parts.queue.consume(intake, underLease(parts.api, log, worker({ ...parts, log })));
}

export async function probeModel(
  model: Model,
): Promise<{ error: string | undefined; nanoUsd: number }> {
  return (await import("./probe.ts")).probe(model);
}
