/** Model calls: the worst case is in the ledger before a call is made, and the true cost after. */
import { costOf, type Usage, worstCaseOf } from "../../shared/money.ts";
import { type Admission, admit } from "../../shared/run/spend.ts";
import type { Attempt } from "../../shared/run/state.ts";
import type { OwnedRun } from "./owned-run.ts";

const ROLE = "coder";

export function reserve(
  run: OwnedRun,
  { id: attemptId, task: { work } }: Attempt,
  call: { id: string; inputTokens: number; outputTokens: number },
): Admission {
  const { spend, settings } = run.state;
  if (spend.open.has(call.id)) return { kind: "fits" };
  const agent = settings.coders.find(
    ({ id }) => work.kind === "iteration" && id === work.coderId,
  )?.agent;
  if (agent?.adapter !== "loop") throw new Error(`attempt ${attemptId} has no model to call`);

  const { price } = agent;
  const nanoUsd = worstCaseOf(call.inputTokens, call.outputTokens, price);
  const admission = admit(spend, settings.budgets, ROLE, nanoUsd);
  const about = { callId: call.id, attemptId, nanoUsd };
  if (admission.kind === "refused")
    run.commit([{ type: "call.refused", ...about, reason: admission.reason }]);
  if (admission.kind === "fits") {
    const model = `${agent.vendor}/${agent.model}`;
    run.commit([{ type: "call.reserved", ...about, role: ROLE, model, price }]);
  }
  return admission;
}

export function settle(run: OwnedRun, callId: string, usage: Usage | undefined): void {
  const { spend, ending } = run.state;
  const call = spend.open.get(callId) ?? spend.forfeited.get(callId);
  // An ended run's chain is anchored, and its open calls were charged in full.
  if (!call || ending) return;
  if (!usage) run.commit([{ type: "call.forfeited", callId }]);
  else run.commit([{ type: "call.settled", callId, usage, nanoUsd: costOf(usage, call.price) }]);
}
