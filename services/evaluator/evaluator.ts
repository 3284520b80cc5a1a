/** The evaluator runs a gate step's recipe on the archived bytes. It calls no model. */
import type { SchedulerApi } from "../../shared/api.ts";
import { type Files, toTree } from "../../shared/files.ts";
import type { Launch, Rig } from "../../shared/kinds/kind.ts";
import { kinds } from "../../shared/kinds/kinds.ts";
import type { Work } from "../../shared/lease.ts";
import type { Sandboxes } from "../../shared/sandbox/sandbox.ts";
import { TreeCache } from "../../shared/tree-cache.ts";

/** Time for a sandbox to be filled and emptied, beyond its command's own. */
const SPARE_LIFETIME_MS = 120_000;

export function evaluator(api: SchedulerApi, sandboxes: Sandboxes): Work {
  const trees = new TreeCache();
  return async (lease, job, signal) => {
    if (lease.kind !== "step") throw new Error("an evaluator was given an agent's task");
    const blobs: Buffer[] = [];
    const rig: Rig = {
      files: (tree) => trees.get(tree, () => api.readFiles(job, tree)),
      launch: (spec) => launch(sandboxes, job.attemptId, spec, signal),
      store(files) {
        const tree = toTree(files);
        blobs.push(...tree.blobs);
        return tree.hash;
      },
    };
    const result = await kinds[lease.runKind].execute(lease.problem, lease.step, rig);
    return { outcome: { kind: "done", result }, blobs };
  };
}

async function launch(
  sandboxes: Sandboxes,
  attemptId: string,
  { files, argv, timeoutMs, resources, keep }: Launch,
  signal: AbortSignal,
): ReturnType<Rig["launch"]> {
  const lifetimeMs = timeoutMs + SPARE_LIFETIME_MS;
  await using sandbox = await sandboxes.open({ attemptId, files, lifetimeMs, ...resources });
  const ran = await sandbox.exec(argv, { timeoutMs, signal });
  const succeeded = ran.ending.kind === "exited" && ran.ending.code === 0;
  const kept: Files = keep && succeeded ? await sandbox.read(keep.paths, keep.limit) : new Map();
  return { ...ran, kept };
}
