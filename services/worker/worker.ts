/** The worker runs one coder's iteration: a fresh pack, a worktree, an agent, then the gate. */
import type { Work } from "../../shared/lease.ts";
import type { Parts } from "../../shared/service.ts";
import { TreeCache } from "../../shared/tree-cache.ts";
import { playScript } from "./agents/scripted.ts";
import { Desk } from "./desk.ts";
import { checkOut, Worktree } from "./worktree.ts";

export function worker({ api, sandboxes, log }: Parts): Work {
  const checkouts = new TreeCache();
  return async (lease, job, signal) => {
    if (lease.kind !== "iteration") throw new Error("a worker was given a gate step");
    const { visible, from } = lease.pack.trees;
    const files = (): ReturnType<typeof checkOut> =>
      checkouts.get(visible + from, async () =>
        checkOut(await api.readFiles(job, visible), await api.readFiles(job, from)),
      );
    await using worktree = new Worktree({ sandboxes, job, pack: lease.pack, files, signal });
    const desk = new Desk({ api, job, lease, worktree, signal, log });

    const { agent } = lease.coder;
    const retirement =
      agent.adapter === "scripted"
        ? await playScript(agent, desk)
        : await (await import("./agents/loop.ts")).runLoop(agent, desk);
    // Edits were paid for, so they are evaluated even if the agent never asked.
    if (worktree.hasEdits) await desk.evaluate();
    return { outcome: { kind: retirement && !desk.hasProposed ? "released" : "done" }, retirement };
  };
}
