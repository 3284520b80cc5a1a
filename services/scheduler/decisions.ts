/** The operator's decisions, on held nodes and at checkpoints. Any process may leave one, and the run's owner takes it. */
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { Decision, DecisionReason, type Draft } from "../../shared/events/events.ts";
import { runPaths } from "../../shared/ledger/directory.ts";
import { decidable } from "../../shared/run/approvals.ts";
import type { OwnedRun } from "./owned-run.ts";

export function leaveDecision(
  runDir: string,
  nodeId: string,
  decision: Decision,
  reason = "",
): void {
  const { inbox } = runPaths(runDir);
  const name = `${nodeId}.${decision}`;
  // The owner may look at any moment, and clears the inbox of names that it does not know.
  const draft = join(runDir, `${name}.${process.pid}`);
  writeFileSync(draft, reason);
  mkdirSync(inbox, { recursive: true });
  // A later word replaces one that has not yet been taken.
  for (const word of Decision.options) rmSync(join(inbox, `${nodeId}.${word}`), { force: true });
  renameSync(draft, join(inbox, name));
}

/** The decisions that wait to be recorded. */
export function decisionsFor({ dir, state }: OwnedRun): Draft[] {
  return decidable(state, "rejected").flatMap((node): Draft[] => {
    const { id: nodeId } = node;
    const left = wordOn(dir, nodeId);
    if (!left) return [];
    const { decision, reason } = left;
    if (state.approvals.approved.has(node))
      return decision === "rejected" ? [{ type: "approval.revoked", nodeId, reason }] : [];
    const earlierHolds = node.decisions.length || undefined;
    if (state.held.has(node)) return [{ type: "node.decided", nodeId, ...left, earlierHolds }];
    return [{ type: "approval.closed", number: state.approvals.count, nodeId, ...left }];
  });
}

function wordOn(
  runDir: string,
  nodeId: string,
): { decision: Decision; reason: string | undefined } | undefined {
  for (const decision of Decision.options) {
    try {
      const text = readFileSync(join(runPaths(runDir).inbox, `${nodeId}.${decision}`), "utf8");
      return { decision, reason: DecisionReason.safeParse(text.trim()).data || undefined };
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
    }
  }
  return undefined;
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
