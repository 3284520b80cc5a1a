/** Model calls: the worst case is in the ledger before a call is made, and the true cost after. */

import type { CallRefusal } from "../../shared/api.ts";
import { costOf, priceFor, type Usage, worstCaseOf } from "../../shared/money.ts";
import { meteredModelOf, withModel } from "../../shared/run/settings.ts";
import { admit } from "../../shared/run/spend.ts";
import type { Attempt } from "../../shared/run/state.ts";
import type { OwnedRun } from "./owned-run.ts";

export function reserve(
  run: OwnedRun,
  { id: attemptId, task: { work } }: Attempt,
  call: { id: string; inputTokens: number; outputTokens: number },
): "reserved" | "wait" | CallRefusal {
  const { spend, settings, benched } = run.state;
  if (spend.open.has(call.id)) return "reserved";
  const coder = settings.coders.find(({ id }) => work.kind === "iteration" && id === work.coderId);
  const metered =
    work.kind === "iteration"
      ? meteredModelOf(coder && withModel(coder, work.model))
      : settings.director;
  if (work.kind === "step" || !metered)
    throw new Error(`attempt ${attemptId} has no model to call`);
  const { vendor, model, tariff, maxConcurrent } = metered;
  const bench = benched.get(vendor);
  if (bench) return { cause: "vendor", refused: bench };

  const payer = { role: coder ? "coder" : "director", coderId: coder?.id, vendor, model };
  const amount = {
    nanoUsd: worstCaseOf(call.inputTokens, call.outputTokens, tariff),
    tokens: call.inputTokens + call.outputTokens,
  };
  const admission = admit(spend, settings, payer, amount, maxConcurrent);
  const about = { callId: call.id, attemptId, ...amount };
  if (admission.kind === "wait") return "wait";
  if (admission.kind === "refused") {
    run.commit([{ type: "call.refused", ...about, reason: admission.reason }]);
    return { cause: "budget", refused: admission.reason };
  }
  run.commit([{ type: "call.reserved", ...about, ...payer, tariff }]);
  return "reserved";
}

export function settle(run: OwnedRun, callId: string, usage: Usage | undefined): void {
  const { spend, ending } = run.state;
  const call = spend.open.get(callId) ?? spend.forfeited.get(callId);
  // An ended run's chain is anchored, and its open calls were charged in full.
  if (!call || ending) return;
  const price = usage && priceFor(call.tariff, usage, call.atMs);
  if (usage && price)
    run.commit([{ type: "call.settled", callId, usage, price, nanoUsd: costOf(usage, price) }]);
  else run.commit([{ type: "call.forfeited", callId }]);
}
