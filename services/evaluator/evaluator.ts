/** The evaluator runs one step of the gate on the archived bytes. It calls no model. */

import { parseGpuQueue } from "../../shared/devices/devices.ts";
import type { StepResult } from "../../shared/events/steps.ts";
import type { Work } from "../../shared/protocol/lease.ts";
import type { Parts } from "../../shared/protocol/service.ts";
import { findKind, type Kind } from "../../shared/run/kind.ts";
import type { StepInput } from "../../shared/run/moves.ts";
import type { Types } from "../../shared/run/work.ts";
import { DevicePool } from "./device-pool.ts";
import { DeviceWatch } from "./device-watch.ts";
import { createLauncher, type LauncherNeeds } from "./launcher.ts";
import { withRetries } from "./retries.ts";

export function evaluator({ kinds, api, sandboxes }: Parts, pool: DevicePool): Work {
  return async (lease, job, signal) => {
    if (lease.kind !== "step") throw new Error("an evaluator was given an agent's task");
    const needs: LauncherNeeds = {
      ...{ sandboxes, signal, runId: job.runId, attemptId: job.attemptId },
      // A lease that was lost meanwhile aborts the step by itself.
      note: (text) => void api.notice(job, text).catch(() => {}),
      files: (tree) => api.readFiles(job, tree),
      storeArtifact: (files) => api.storeArtifact(job, files),
    };
    const { result, blobs } = await runStep(
      findKind(kinds, lease.runKind),
      lease.stepInput,
      needs,
      pool,
    );
    return { outcome: { kind: "done", result }, blobs };
  };
}

/** A step keeps its devices to its end, so that champion and challenger meet on the same ones. */
export async function runStep<T extends Types>(
  { gate }: Kind<T>,
  stepInput: StepInput,
  needs: LauncherNeeds,
  pool = new DevicePool(),
): Promise<{ result: StepResult<T["outcome"]>; blobs: Buffer[] }> {
  const need = parseGpuQueue(
    gate.queue(stepInput.problem, { name: stepInput.name, nodeId: stepInput.node.nodeId }),
  );
  using loan = need && (await pool.lend(need, needs.signal));
  const watch = loan && new DeviceWatch(pool, loan.devices, needs.signal, needs.note);
  using launcher = createLauncher({ ...needs, watch });
  // A step on a device that has failed must give the device up, and start over on another.
  const launch = watch ? launcher.launch : withRetries(launcher.launch, needs);
  const result = await gate.execute(stepInput, { ...launcher, launch });
  const conditions = watch && {
    image: stepInput.problem.sandbox.image ?? needs.sandboxes.defaultImage,
    ...watch.conditions(),
  };
  return { result: { ...result, conditions }, blobs: launcher.stored.flat() };
}
