/** What a duel's winner must still pass: the comparison with the baseline, and then the refuter. */

import { withOperatorReason } from "../../../shared/run/approvals.ts";
import type { Move } from "../../../shared/run/moves.ts";
import { findDecision } from "../../../shared/run/work.ts";
import type { Concern } from "../schemas/comparison.ts";
import { isSealed } from "../schemas/problem.ts";
import { REFUTER } from "../schemas/refuter.ts";
import { findFindings, foundSinceBuild, type Node, type Run, type Types } from "../state/state.ts";

/** Undefined once it has passed them all. */
export function winnerMove(run: Run, node: Node): Move<Types> | undefined {
  if (!run.problem.trees.comparer) return undefined;
  const compared = foundSinceBuild(node, "compared");
  if (!compared) return { step: { name: "compare", nodeId: node.id } };
  const weighed = weigh(
    node,
    compared.concerns.filter(({ reason }) => !isAccepted(run, reason)),
  );
  if (weighed || !hasRefuter(run)) return weighed;
  if (node.reviews.length === 0)
    return { work: { kind: "review", nodeId: node.id, role: REFUTER } };
  if (!findFindings(node)?.witness) return undefined;
  const tried = foundSinceBuild(node, "tried");
  return tried ? weigh(node, tried.concerns) : { step: { name: "refute", nodeId: node.id } };
}

/** In a sealed problem the judge is the specification, and no program can show it wrong. */
export function hasRefuter({ settings, problem }: Run): boolean {
  const isCompared = problem.trees.comparer !== undefined && !isSealed(problem);
  return isCompared && settings.reviewers?.[REFUTER] !== undefined;
}

/** Later candidates are built on the champion, and have the costs that the user has accepted of it. */
function isAccepted({ kindState }: Run, reason: string): boolean {
  return kindState.crowns.some(({ node }) =>
    node.decisions.some(
      ({ decision, evidence }) => decision === "approved" && evidence.includes(reason),
    ),
  );
}

/** Whether a cost is worth the gain is for the user to say. */
function weigh(node: Node, concerns: Concern[]): Move<Types> | undefined {
  if (concerns.length === 0) return undefined;
  const evidence = concerns.flatMap(({ reason, detail }) => (detail ? [reason, detail] : [reason]));
  const decided = findDecision(node, evidence);
  if (!decided) return { hold: evidence };
  if (decided.decision === "approved") return undefined;
  const why = `${concerns.map(({ reason }) => reason).join(", and ")}, and the operator would not have that`;
  const reason = withOperatorReason(why, decided.reason);
  return { verdict: { kind: "failed", stage: "comparison", cause: "declined", reason } };
}
