import { expect, test } from "vitest";
import { readGpuNeed } from "../../kinds/optimize/load/problem-folder/resources.ts";
import { fits, gpuQueue, parseGpuQueue } from "./devices.ts";

const H100 = "NVIDIA H100 80GB HBM3";

test.each([
  [{ gpu: ["h100"] }, H100, true],
  [{ gpu: ["A10"] }, "NVIDIA A100-SXM4-80GB", false],
  [{ gpu: ["B200", "A100"] }, "NVIDIA A100-SXM4-80GB", true],
  [{ gpu: ["RTX 4090"] }, "NVIDIA GeForce RTX 4090", true],
  [{ gpu: ["any"], gpu_memory_gb: 80 }, H100, true],
  [{ gpu_memory_gb: 94 }, H100, false],
])("%j on an 80 GB %s: %s, through the queue's name", (resources, model, isFit) => {
  expect(fits(parseGpuQueue(gpuQueue(readGpuNeed(resources))), { model, memoryMb: 81_559 })).toBe(
    isFit,
  );
});
