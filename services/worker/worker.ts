/** The worker runs a coder's iteration (a fresh pack, a worktree, an agent, the gate), or one of the run's other agents. */

import { type Finish, type Lease, RunStopping } from "../../shared/api.ts";
import { type Files, sha256 } from "../../shared/files.ts";
import type { Work } from "../../shared/lease.ts";
import type { Retirement } from "../../shared/ledger/events.ts";
import type { Coder } from "../../shared/run/settings.ts";
import type { Sandboxes } from "../../shared/sandbox/sandbox.ts";
import type { Parts } from "../../shared/service.ts";
import { TreeCache } from "../../shared/tree-cache.ts";
import { credentialNames } from "../../shared/vendors/access.ts";
import { review } from "./agents/reviewer.ts";
import { playCoder } from "./agents/scripted.ts";
import { filesOf, repositoryOf } from "./checkout.ts";
import { Clock } from "./clock.ts";
import { Desk } from "./desk.ts";
import { coderTools } from "./tools/tools.ts";
import { Worktree } from "./worktree.ts";

export type WorkerParts = Omit<Parts, "sandboxes"> & { sandboxes: Pick<Sandboxes, "open"> };

/** `held` names the keys and other credentials that this worker may use. */
export function worker({ api, sandboxes, log }: WorkerParts, held: readonly string[]): Work {
  const cache = new TreeCache();
  return async (lease, job, signal) => {
    if (lease.kind === "step") throw new Error("a worker was given a gate step");
    refuseUnheld(lease, held);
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
    const clock = new Clock(lease.policies.iterationMs);
    if (lease.kind === "review") return await review({ api, job, lease, worktree, clock, signal });
    return await iterate(new Desk({ api, job, lease, worktree, clock, signal, log }));
  };
}

async function iterate(desk: Desk): Promise<Finish> {
  const { coder, pack } = desk.attempt.lease;
  if (pack.research)
    desk.researchTools = (await import("./research/tools.ts")).researchTools(pack.research);
  const retirement = await work(coder.agent, desk).catch(async (error: unknown) => {
    // The edits in the last reply were paid for, so they go into the ledger before the run ends.
    if (error instanceof RunStopping) await desk.submitEdits();
    throw error;
  });
  if (desk.outage && !retirement) return { outcome: { kind: "outage", error: desk.outage } };
  await desk.finish(retirement !== undefined);
  if (retirement && !desk.hasProposed) return { outcome: { kind: "released" }, retirement };
  const unusable = desk.hasProposed ? undefined : desk.unusable;
  return {
    outcome: { kind: "done", isTimedOut: desk.isTimedOut || undefined, unusable },
    retirement,
  };
}

/** A run file can name any variable in a header, so a worker reads only those that it was given. */
function refuseUnheld(lease: Lease, held: readonly string[]): void {
  const agent = "agent" in lease ? lease.agent : "coder" in lease ? lease.coder.agent : undefined;
  const inCli = agent?.adapter === "cli" ? agent.model : undefined;
  const model = "model" in lease ? lease.model : agent?.adapter === "loop" ? agent : inCli;
  const unheld = model && credentialNames(model).find((name) => !held.includes(name));
  if (unheld) throw new Error(`this worker does not hold ${unheld}. Name it in its PAWL_KEYS`);
}

/** Each agent's code is loaded only if a coder uses it. */
async function work(agent: Coder["agent"], desk: Desk): Promise<Retirement | undefined> {
  switch (agent.adapter) {
    case "scripted":
      return void (await playCoder(agent, desk));
    case "loop": {
      const { runLoop } = await import("./agents/loop.ts");
      const over = await runLoop(agent, desk.attempt, coderTools(desk), desk.attempt.clock);
      desk.unusable = over.unusable;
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
