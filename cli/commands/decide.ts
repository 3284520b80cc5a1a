/** `approve` and `reject`: the operator's word on a node that was held, or that awaits approval. */

import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../../shared/base/errors.ts";
import { type Decision, DecisionReason } from "../../shared/events/events.ts";
import { decidable } from "../../shared/run/approvals.ts";
import type { RunState } from "../../shared/run/kind.ts";
import { must } from "../../shared/run/state.ts";
import { hasNoWorkLeft, iterationsLeft } from "../../shared/run/summary.ts";
import type { Node } from "../../shared/run/work.ts";
import { type Result, say } from "../io/output.ts";
import { nextStep, refuseFork, summaryResult } from "../io/summary.ts";
import { openRun, type Where } from "../run/open.ts";
import { promoteInto } from "./promote.ts";

const POLL_MS = 100;

export async function decide(
  decision: Decision,
  id: string,
  which: string | undefined,
  { reason, ...where }: Where & { notes?: string; reason?: string },
): Promise<Result> {
  if (!DecisionReason.safeParse(reason).success)
    throw new InputError("that is too long. A reason may have 2000 characters.");
  const run = await openRun(id, where);
  const before = await run.state();
  if (!where.server) refuseFork(before);
  const promoted = decision === "approved" ? before.approvals.enacted : undefined;
  if (promoted) {
    if (which !== undefined && !isNamed(promoted, which))
      throw new InputError(`#${promoted.number} has been promoted, and a run promotes only one.`);
    await promoteInto(run, before, promoted, where);
    return summaryResult(before, run, await run.isLive());
  }
  const node = findUndecided(before, decision, which);
  // The notes are written first, so that a promotion that could not be written is never recorded.
  if (decision === "approved") await promoteInto(run, before, node, where);
  const isHeld = before.held.has(node);
  const { count } = before.approvals;
  const decisionCount = node.decisions.length;
  await run.decide(node.id, decision, reason);
  say(
    `#${node.number} is ${decision}${decision === "approved" && isHeld ? ", and goes back to the gate" : ""}`,
  );
  const isTaken = (state: RunState): boolean =>
    !decidable(state, decision).some(({ id: other }) => other === node.id) ||
    (isHeld
      ? must(state.nodes, node.id).decisions.length > decisionCount
      : state.approvals.count > count);
  while ((await run.isLive()) && !isTaken(await run.state())) await sleep(POLL_MS);
  const state = await run.state();
  if (isTaken(state)) return summaryResult(state, run, await run.isLive());

  // With no iterations or no budget left a resume can do no more than this, so it may as well happen now.
  const status = `${state.ending?.status}`;
  const isFinished = ["done", "awaiting_approval"].includes(status) && iterationsLeft(state) === 0;
  const isPromotion = decision === "approved" && state.approvals.awaiting?.isFinal === true;
  const isOver = isPromotion || hasNoWorkLeft(state);
  if (isOver || isFinished || (status === "budget_exhausted" && !isHeld))
    return (await import("./run.ts")).resume(id, { ...where, isOver });
  say(`That takes effect when the run goes on. ${nextStep(state, run)}`);
  return summaryResult(state, run, false);
}

/** `which` is a node's number or the start of its hash. */
function isNamed({ id, number }: Node, which: string): boolean {
  return which.replace(/^#/, "") === String(number) || (which.length >= 6 && id.startsWith(which));
}

/** One that is to be sent away must be named. */
function findUndecided(state: RunState, decision: Decision, which: string | undefined): Node {
  const all = decidable(state, decision);
  const matches = all.filter((node) =>
    which === undefined
      ? (state.held.has(node) || state.approvals.awaiting?.isFinal) && all.length === 1
      : isNamed(node, which),
  );
  const [node] = matches;
  if (node && matches.length === 1) return node;
  if (all.length === 0) throw new InputError("nothing in this run awaits a decision.");
  throw new InputError(
    `name one of those that await a decision: ${all.map(({ number }) => number).join(", ")}`,
  );
}
