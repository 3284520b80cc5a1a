/** What each design has cost, in its branch and in its reviews. */

import { totalInputTokens, toUsd } from "../../../shared/base/money.ts";
import type { Event } from "../../../shared/events/events.ts";

interface Charge {
  design: string;
  isReview: boolean;
  nanoUsd: number;
  tokens: number;
  /** Unknown for a call whose usage never arrived. */
  outputTokens: number;
  isOpen: boolean;
}

export interface Accounts {
  calls: Map<string, Charge>;
  /** The attempts of each design's branch, with when each began and ended. */
  spells: Map<string, { design: string; fromMs: number; toMs?: number }>;
}

export function startAccounts(): Accounts {
  return { calls: new Map(), spells: new Map() };
}

export function foldAccounts(
  { calls, spells }: Accounts,
  event: Event,
  design: string | undefined,
  isReview: boolean,
): void {
  const atMs = Date.parse(event.at);
  if (event.type === "call.reserved" && design) {
    const { nanoUsd, tokens } = event;
    calls.set(event.callId, { design, isReview, nanoUsd, tokens, outputTokens: 0, isOpen: true });
  }
  const call = "callId" in event ? calls.get(event.callId) : undefined;
  if (call && event.type === "call.forfeited") call.isOpen = false;
  if (call && event.type === "call.settled") {
    const { nanoUsd, usage } = event;
    const tokens = totalInputTokens(usage) + usage.output;
    Object.assign(call, { nanoUsd, tokens, outputTokens: usage.output, isOpen: false });
  }
  if (event.type === "attempt.started" && design && event.pack && !isReview)
    spells.set(event.attemptId, { design, fromMs: atMs });
  // Its wait at the gate is the reviewers' time.
  if (event.type !== "node.proposed" && event.type !== "attempt.ended") return;
  const spell = spells.get(event.attemptId ?? "");
  if (spell) spell.toMs ??= atMs;
}

export interface Cost {
  usd: number;
  tokens: number;
  output_tokens: number;
}

export function totalCost({ calls }: Accounts, isWanted: (charge: Charge) => boolean): Cost {
  const charges = [...calls.values()].filter((charge) => !charge.isOpen && isWanted(charge));
  const total = (key: "nanoUsd" | "tokens" | "outputTokens"): number =>
    charges.reduce((sum, charge) => sum + charge[key], 0);
  return {
    usd: toUsd(total("nanoUsd")),
    tokens: total("tokens"),
    output_tokens: total("outputTokens"),
  };
}

export function branchSeconds({ spells }: Accounts, id: string): number {
  const own = [...spells.values()].filter(({ design }) => design === id);
  return own.reduce((sum, { fromMs, toMs = fromMs }) => sum + toMs - fromMs, 0) / 1000;
}
