/** The evaluator runs a gate step's recipe on the archived bytes. It calls no model. */
import type { SchedulerApi } from "../../shared/api.ts";
import { kinds } from "../../shared/kinds/kinds.ts";
import type { Work } from "../../shared/lease.ts";
import type { Sandboxes } from "../../shared/sandbox/sandbox.ts";
import { TreeCache } from "../../shared/tree-cache.ts";
import { createRig } from "./rig.ts";

export function evaluator(api: SchedulerApi, sandboxes: Sandboxes): Work {
  const trees = new TreeCache();
  return async (lease, job, signal) => {
    if (lease.kind !== "step") throw new Error("an evaluator was given an agent's task");
    const rig = createRig({
      sandboxes,
      runId: job.runId,
      attemptId: job.attemptId,
      signal,
      // A lease that was lost meanwhile aborts the step by itself.
      note: (text) => void api.notice(job, text).catch(() => {}),
      files: (tree) => trees.get(tree, () => api.readFiles(job, tree)),
    });
    const result = await kinds[lease.runKind].execute(lease.brief, rig);
    return { outcome: { kind: "done", result }, blobs: rig.stored.flat() };
  };
}
