/** The operator's decisions on held nodes. Any process may leave one, and the run's owner takes it. */
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Decision, type Draft } from "../../shared/ledger/events.ts";
import { runPaths } from "../../shared/run/directory.ts";
import type { OwnedRun } from "./owned-run.ts";

export function leaveDecision(runDir: string, nodeId: string, decision: Decision): void {
  const { inbox } = runPaths(runDir);
  const path = join(inbox, `${nodeId}.${decision}`);
  mkdirSync(inbox, { recursive: true });
  // A later word replaces one that has not yet been taken.
  for (const word of Decision.options) rmSync(join(inbox, `${nodeId}.${word}`), { force: true });
  writeFileSync(path, "");
}

/** The decisions that wait to be recorded. */
export function decisionsFor({ dir, state }: OwnedRun): Draft[] {
  return [...state.held].flatMap(({ id: nodeId }): Draft[] => {
    const decision = Decision.options.find((word) =>
      existsSync(join(runPaths(dir).inbox, `${nodeId}.${word}`)),
    );
    return decision ? [{ type: "node.decided", nodeId, decision }] : [];
  });
}

/** A request stays until its decision is in the ledger, so a crash loses none. */
export function clearInbox({ dir, state }: OwnedRun): void {
  const { inbox } = runPaths(dir);
  for (const name of existsSync(inbox) ? readdirSync(inbox) : []) {
    if (state.nodes.get(name.split(".")[0] ?? "")?.decision)
      rmSync(join(inbox, name), { force: true });
  }
}
