/**
 * Approval checkpoints, for what cannot be undone. An approval is for one node and one attempt, and
 * only the operator's decision makes one. The fold refuses an irreversible attempt that has none.
 */
import type { Decision, Event } from "../events/events.ts";
import { oneLine } from "../base/text.ts";
import { attemptTaskId, must, type Node, type RunState } from "./state.ts";

export interface Approvals {
  awaiting: { node: Node; question: string; isFinal?: boolean | undefined } | undefined;
  /** Approved, and not yet attempted. */
  approved: Set<Node>;
  declined: Set<Node>;
  /** The one whose approval was final. */
  enacted?: Node;
  /** Requests made so far. */
  count: number;
}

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
