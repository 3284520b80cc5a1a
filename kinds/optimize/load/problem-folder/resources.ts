import type { Resources } from "../../../../shared/config/schemas/machine.ts";
import { type GpuNeed, modelKey } from "../../../../shared/devices/devices.ts";

/** Asking for memory or a count is asking for a GPU. */
export function readGpuNeed({
  gpu,
  gpu_memory_gb: memoryGb,
  gpu_count: count,
}: Resources): GpuNeed | undefined {
  const models = (gpu ?? []).map(modelKey);
  if ((gpu ?? memoryGb ?? count) === undefined || count === 0) return undefined;
  if (models.some((model) => ["none", "no", "false", "0"].includes(model))) return undefined;
  const isAny = models.some((model) => ["any", "yes", "true", "1"].includes(model));
  return { models: isAny ? [] : models.toSorted(), memoryGb: memoryGb ?? 0, count: count ?? 1 };
}
