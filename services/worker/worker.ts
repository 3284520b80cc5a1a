/** The worker runs a coder's iteration (a fresh pack, a worktree, an agent, the gate), or one of the run's other agents. */

import { type Files, sha256 } from "../../shared/files.ts";
import type { Work } from "../../shared/lease.ts";
import type { Retirement } from "../../shared/ledger/events.ts";
import type { Coder } from "../../shared/run/settings.ts";
import type { Sandboxes } from "../../shared/sandbox/sandbox.ts";
import type { Parts } from "../../shared/service.ts";
import { TreeCache } from "../../shared/tree-cache.ts";
import { review } from "./agents/reviewer.ts";
import { playCoder } from "./agents/scripted.ts";
import { filesOf, repositoryOf } from "./checkout.ts";
import { Desk } from "./desk.ts";
import { coderTools } from "./tools/tools.ts";
import { Worktree } from "./worktree.ts";

export type WorkerParts = Omit<Parts, "sandboxes"> & { sandboxes: Pick<Sandboxes, "open"> };

export function worker({ api, sandboxes, log }: WorkerParts): Work {
  const cache = new TreeCache();
  return async (lease, job, signal) => {
    if (lease.kind === "step") throw new Error("a worker was given a gate step");
    if (lease.kind === "counsel")
      return (await import("./agents/director.ts")).counsel({ api, job, lease, signal });
    if (lease.kind === "fetch")
      return (await import("./research/mirror.ts")).mirror({ api, job, lease, signal });
    const { pack } = lease;
    const readTree = (tree: string): Promise<Files> =>
      cache.get(tree, () => api.readFiles(job, tree));
    const { visible, from, setup } = await filesOf(pack, readTree);
    const repository = (): Promise<Files> =>
      cache.get(sha256(JSON.stringify([pack.trees, pack.exhibits])), () =>
        repositoryOf(new Map([...visible, ...from])),
      );
    await using worktree = new Worktree({
      ...{ sandboxes, job, pack, signal },
      ...{ visible, from, setup, repository, readTree },
    });
    if (lease.kind === "review") return await review({ api, job, lease, worktree, signal });
    const desk = new Desk({ api, job, lease, worktree, signal, log });
    if (pack.research)
      desk.researchTools = (await import("./research/tools.ts")).researchTools(pack.research);

    const retirement = await work(lease.coder.agent, desk);
    if (desk.outage && !retirement) return { outcome: { kind: "outage", error: desk.outage } };
    await desk.finish(retirement !== undefined);
    if (retirement && !desk.hasProposed) return { outcome: { kind: "released" }, retirement };
    return { outcome: { kind: "done", isTimedOut: desk.isTimedOut || undefined }, retirement };
  };
}

/** Each agent's code is loaded only if a coder uses it. */
async function work(agent: Coder["agent"], desk: Desk): Promise<Retirement | undefined> {
  switch (agent.adapter) {
    case "scripted":
      return void (await playCoder(agent, desk));
    case "loop": {
      const { runLoop } = await import("./agents/loop.ts");
      const over = await runLoop(agent, desk.attempt, coderTools(desk));
      desk.isTimedOut = over.isTimedOut ?? false;
      desk.outage = over.outage;
      return over.retirement;
    }
    case "cli":
      return (await import("./agents/headless/headless.ts")).runCli(agent, desk);
    case "external":
      return (await import("./agents/external.ts")).holdSeat(desk);
  }
}
