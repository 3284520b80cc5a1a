/**
 * Approval checkpoints, for what cannot be undone. An approval is for one node and one attempt, and
 * only the operator's decision makes one. The fold refuses an irreversible attempt that has none.
 */

import { oneLine } from "../base/text.ts";
import type { Decision, Event } from "../events/events.ts";
import type { RunState } from "./kind.ts";
import type { Approvals } from "./oversight.ts";
import { must } from "./state.ts";
import { attemptTaskId, type Node } from "./work.ts";

export function startApprovals(): Approvals {
  return { awaiting: undefined, approved: new Set(), declined: new Set(), count: 0 };
}

/** The nodes on which `pawl approve` and `reject` have a say now. */
export function undecided({ held, approvals }: RunState): Node[] {
  return [...held, ...(approvals.awaiting ? [approvals.awaiting.node] : [])];
}

/** An approval that has not been used can still be taken back. */
export function decidable(state: RunState, decision: Decision): Node[] {
  return [...undecided(state), ...(decision === "rejected" ? state.approvals.approved : [])];
}

/** Whether approving this node is itself the act, which the operator's own machine carries out. */
export function isFinalApproval({ approvals: { awaiting } }: RunState, node: Node): boolean {
  return awaiting?.node === node && awaiting.isFinal === true;
}

/** What was decided, and then the operator's reason if one was given. */
export function withOperatorReason(what: string, operatorReason: string | undefined): string {
  return operatorReason ? `${what}: ${oneLine(operatorReason, operatorReason.length)}` : what;
}

export function foldApprovals(state: RunState, event: Event): void {
  const { approvals } = state;
  if (event.type === "approval.requested") {
    approvals.count += 1;
    const { nodeId, question, isFinal } = event;
    approvals.awaiting = { node: must(state.nodes, nodeId), question, isFinal };
  }
  if (event.type === "approval.closed") {
    const node = approvals.awaiting?.node;
    if (node?.id !== event.nodeId)
      throw new Error(`node ${event.nodeId} was not awaiting approval`);
    if (event.decision === "rejected") approvals.declined.add(node);
    else if (event.decision && approvals.awaiting?.isFinal) approvals.enacted = node;
    else if (event.decision) approvals.approved.add(node);
    approvals.awaiting = undefined;
  }
  if (event.type === "approval.revoked") {
    approvals.approved.delete(must(state.nodes, event.nodeId));
    approvals.declined.add(must(state.nodes, event.nodeId));
  }
  if (event.type === "attempt.started") {
    const { work } = must(state.tasks, attemptTaskId(event.attemptId));
    const needsApproval = work.kind === "step" && work.step.once === "approved";
    if (needsApproval && !approvals.approved.delete(must(state.nodes, work.step.nodeId)))
      throw new Error(`attempt ${event.attemptId} has no approval`);
  }
}
