/** The GPUs that a task asks for, in the words of Pawl's `resources` key. */
import type { Resources } from "../../../../shared/config/schemas/machine.ts";
import type { Source } from "../../../../shared/config/source.ts";
import type { GpuNeed } from "../../../../shared/devices/devices.ts";
import { readGpuNeed } from "../problem-folder/resources.ts";
import type { Cases } from "./cases.ts";
import type { Task } from "./task.ts";

/** The most devices that any case uses. Undefined unless the task is `multi_gpu`. */
export function readWorldSize(source: Source, task: Task, cases: Cases): number | undefined {
  if (!task.multi_gpu) return undefined;
  const sizes = (["tests", "benchmarks"] as const).flatMap((key) =>
    cases[key].map((each, index) => {
      const size = each.get("world_size") ?? "";
      if (/^[1-9]\d*$/.test(size)) return Number(size);
      throw source.fault(
        [key, index],
        "needs a world_size, since the task is multi_gpu. Give the number of GPUs that it uses.",
      );
    }),
  );
  return Math.max(...sizes);
}

export function readResources(
  { gpus = [] }: Task,
  worldSize: number | undefined,
): Partial<Resources> {
  if (gpus.length === 0 && worldSize === undefined) return {};
  // A leaderboard's name for a GPU may add a count or a host, as in L4x4 and B200_Nebius.
  const models = [...new Set(gpus.map((name) => name.replace(/(x\d+)?(_\w+)?$/, "")))];
  const isAny = models.length === 0 || models.includes("NVIDIA");
  return { gpu: isAny ? ["any"] : models, ...(worldSize && { gpu_count: worldSize }) };
}

/** What the task will run on, once the run file has had its say. */
export function toGpuNeed(own: Partial<Resources>, asked: Partial<Resources>): GpuNeed | undefined {
  return readGpuNeed({
    gpu: asked.gpu ?? own.gpu,
    gpu_memory_gb: asked.gpu_memory_gb,
    gpu_count: asked.gpu_count ?? own.gpu_count,
  });
}
