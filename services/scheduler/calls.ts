/** Model calls: the worst case is in the ledger before a call is made, and the true cost after. */

import type { CallRefusal } from "../../shared/api.ts";
import { InputError } from "../../shared/errors.ts";
import { kinds } from "../../shared/kinds/kinds.ts";
import { costOf, priceFor, type Usage, worstCaseOf } from "../../shared/money.ts";
import { modelFor, modelName } from "../../shared/run/settings.ts";
import { admit } from "../../shared/run/spend.ts";
import type { Attempt } from "../../shared/run/state.ts";
import type { OwnedRun } from "./owned-run.ts";

const LONGEST_HOLD_MS = 60_000;

export function reserve(
  run: OwnedRun,
  { id: attemptId, task: { work } }: Attempt,
  call: { id: string; inputTokens: number; outputTokens: number },
): "reserved" | "wait" | CallRefusal {
  const { spend, settings, benched } = run.state;
  // The ledger takes an id once, so one that came round again would be a call with no reservation.
  if (spend.open.get(call.id)?.attemptId === attemptId) return "reserved";
  if (!call.id.startsWith(`${attemptId}.`))
    throw new InputError("a call's id must begin with its attempt's");
  const metered = modelFor(settings, work);
  if (!metered) throw new Error(`attempt ${attemptId} has no model to call`);
  const { vendor, model, tariff, maxConcurrent } = metered;
  const bench = benched.get(vendor);
  if (bench) return { cause: "vendor", refused: bench };

  const coderId = work.kind === "iteration" ? work.coderId : undefined;
  const role = work.kind === "review" ? work.role : coderId === undefined ? "director" : "coder";
  const payer = { role, coderId, vendor, model };
  const amount = {
    nanoUsd: worstCaseOf(call.inputTokens, call.outputTokens, tariff),
    tokens: call.inputTokens + call.outputTokens,
  };
  const keptBack = work.kind === "review" ? undefined : kinds[run.state.kind].reserve?.(run.state);
  const admission = admit(spend, settings, payer, amount, maxConcurrent, keptBack);
  const about = { callId: call.id, attemptId, ...amount };
  if (admission.kind === "wait") return "wait";
  if (admission.kind === "refused") {
    run.commit([{ type: "call.refused", ...about, reason: admission.reason }]);
    return { cause: "budget", refused: admission.reason };
  }
  run.commit([{ type: "call.reserved", ...about, ...payer, tariff }]);
  if (!spend.open.has(call.id)) throw new InputError(`the call ${call.id} has been made already`);
  return "reserved";
}

/** A vendor that has asked one caller to wait has asked them all, on whichever worker they are. */
export class Holds {
  readonly #untilMs = new Map<string, number>();
  readonly #run: OwnedRun;

  constructor(run: OwnedRun) {
    this.#run = run;
  }

  /** What is left of a long wait is for the caller alone, whose iteration's clock is running. */
  add(callId: string, holdMs: number): void {
    const { spend, settings } = this.#run.state;
    const call = spend.open.get(callId);
    const untilMs =
      performance.now() + Math.min(holdMs, LONGEST_HOLD_MS, settings.policies.iterationMs);
    if (call)
      this.#untilMs.set(
        modelName(call),
        Math.max(untilMs, this.#untilMs.get(modelName(call)) ?? 0),
      );
  }

  leftMs({ task }: Attempt): number {
    const model = this.#untilMs.size > 0 && modelFor(this.#run.state.settings, task.work);
    return model ? (this.#untilMs.get(modelName(model)) ?? 0) - performance.now() : 0;
  }
}

export function settle(
  run: OwnedRun,
  attemptId: string,
  callId: string,
  usage: Usage | undefined,
): void {
  const { spend, ending } = run.state;
  const call = spend.open.get(callId) ?? spend.forfeited.get(callId);
  // An ended run's chain is anchored, and its open calls were charged in full.
  if (call?.attemptId !== attemptId || ending) return;
  const price = usage && priceFor(call.tariff, usage, call.atMs);
  if (usage && price)
    run.commit([{ type: "call.settled", callId, usage, price, nanoUsd: costOf(usage, price) }]);
  else run.commit([{ type: "call.forfeited", callId }]);
}
