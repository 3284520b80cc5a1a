/** One small, real call, to show that a key, an endpoint and a model work together. */
import { costOf, priceFor, worstCaseOf } from "../../shared/money.ts";
import type { Model } from "../../shared/run/settings.ts";
import { findKey } from "../../shared/vendors/keys.ts";
import type { Route } from "./gateway/gateway.ts";
import { openConversation } from "./models/open.ts";
import { tryOnce } from "./models/try.ts";

const CENT_NANO_USD = 10_000_000;
const TIMEOUT_MS = 60_000;

/** It is refused, unsent, if it could cost a cent. */
export async function probe(model: Model): Promise<{ error: string | undefined; nanoUsd: number }> {
  let nanoUsd = 0;
  const account: Route["account"] = {
    async reserve({ inputTokens, outputTokens }) {
      const worst = worstCaseOf(inputTokens, outputTokens, model.tariff);
      if (worst >= CENT_NANO_USD)
        return {
          cause: "budget",
          refused: "a probe of this model could cost a cent. Name a cheaper one",
        };
      nanoUsd = worst;
      return { id: "probe" };
    },
    async settle(_, { usage }) {
      if (usage) nanoUsd = costOf(usage, priceFor(model.tariff, usage, Date.now()));
    },
  };
  const agent = { ...model, maxOutputTokens: 16 };
  const conversation = await openConversation({
    agent,
    system: "Be brief.",
    prompt: ["This is a test.", "Say OK."],
    tools: [],
  });
  const key = model.keyVariable && findKey(model.keyVariable)?.key;
  const { refusal, fault, usage } = await tryOnce(
    conversation,
    { model, key, account, signal: new AbortController().signal },
    TIMEOUT_MS,
  );
  const unmetered = usage
    ? undefined
    : "it reported no usage, so every call would be charged at its worst case";
  return { error: refusal?.refused ?? fault?.message ?? unmetered, nanoUsd };
}
