/** The operator's decisions, on held nodes and at checkpoints. Any process may leave one, and the run's owner takes it. */
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Decision, type Draft } from "../../shared/ledger/events.ts";
import { decidable } from "../../shared/run/approvals.ts";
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
  return decidable(state, "rejected").flatMap((node): Draft[] => {
    const { id: nodeId } = node;
    const decision = Decision.options.find((word) =>
      existsSync(join(runPaths(dir).inbox, `${nodeId}.${word}`)),
    );
    if (state.approvals.approved.has(node))
      return decision === "rejected" ? [{ type: "approval.revoked", nodeId }] : [];
    if (!decision) return [];
    if (state.held.has(node)) return [{ type: "node.decided", nodeId, decision }];
    return [{ type: "approval.closed", number: state.approvals.count, nodeId, decision }];
  });
}

/** A request stays until its decision is in the ledger, so a crash loses none. It is
 * gone before its node can be asked about again, so that it is never taken for a second answer. */
export function clearInbox({ dir, state }: OwnedRun): void {
  const { inbox } = runPaths(dir);
  for (const name of existsSync(inbox) ? readdirSync(inbox) : []) {
    const isOpen = Decision.options.some((word) =>
      decidable(state, word).some(({ id }) => name === `${id}.${word}`),
    );
    if (!isOpen) rmSync(join(inbox, name), { force: true });
  }
}
