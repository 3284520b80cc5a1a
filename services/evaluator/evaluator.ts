/** The evaluator runs a gate step's recipe on the archived bytes. It calls no model. */
import type { SchedulerApi, StepLease } from "../../shared/protocol/api.ts";
import { parseGpuQueue } from "../../shared/devices/devices.ts";
import { kinds } from "../../kinds/index.ts";
import type { StepResult } from "../../shared/events/records.ts";
import type { Work } from "../../shared/protocol/lease.ts";
import type { Sandboxes } from "../../shared/sandbox/sandbox.ts";
import { TreeCache } from "../../shared/base/tree-cache.ts";
import { DevicePool } from "./device-pool.ts";
import { DeviceWatch } from "./device-watch.ts";
import { withRetries } from "./retries.ts";
import { createLauncher, type LauncherNeeds } from "./launcher.ts";

export function evaluator(api: SchedulerApi, sandboxes: Sandboxes, pool: DevicePool): Work {
  const trees = new TreeCache();
  return async (lease, job, signal) => {
    if (lease.kind !== "step") throw new Error("an evaluator was given an agent's task");
    const needs: LauncherNeeds = {
      ...{ sandboxes, signal, runId: job.runId, attemptId: job.attemptId },
      // A lease that was lost meanwhile aborts the step by itself.
      note: (text) => void api.notice(job, text).catch(() => {}),
      files: (tree) => trees.get(tree, () => api.readFiles(job, tree)),
    };
    const { result, blobs } = await runStep(lease, needs, pool);
    return { outcome: { kind: "done", result }, blobs };
  };
}

/** A step keeps its devices to its end, so that champion and challenger meet on the same ones. */
export async function runStep(
  { runKind, stepInput }: Pick<StepLease, "runKind" | "stepInput">,
  needs: LauncherNeeds,
  pool = new DevicePool(),
): Promise<{ result: StepResult; blobs: Buffer[] }> {
  const kind = kinds[runKind];
  const need = parseGpuQueue(
    kind.chooseQueue(stepInput.problem, { name: stepInput.name, nodeId: stepInput.node.nodeId }),
  );
  using loan = need && (await pool.lend(need, needs.signal));
  const watch = loan && new DeviceWatch(pool, loan.devices, needs.signal, needs.note);
  const launcher = createLauncher({ ...needs, watch });
  // A step on a device that has failed must give the device up, and start over on another.
  const launch = watch ? launcher.launch : withRetries(launcher.launch, needs);
  const result = await kind.execute(stepInput, { ...launcher, launch });
  const conditions = watch && {
    image: stepInput.problem.sandbox.image ?? needs.sandboxes.defaultImage,
    ...watch.conditions(),
  };
  return { result: { ...result, conditions }, blobs: launcher.stored.flat() };
}
