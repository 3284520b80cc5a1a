/** Has a model fill in one form, outside any run: through the gateway, and under a cap of its own. */
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { costOf, formatUsd, priceFor, worstCaseOf } from "../../shared/money.ts";
import type { Model } from "../../shared/run/settings.ts";
import { findKey } from "../../shared/vendors/keys.ts";
import { waitMsAfter } from "./gateway/faults.ts";
import type { Route } from "./gateway/gateway.ts";
import type { Reply } from "./models/conversation.ts";
import { openConversation } from "./models/open.ts";
import { tryOnce } from "./models/try.ts";

export interface Errand<T> {
  system: string;
  prompt: [stable: string, changing: string];
  /** Offered to the model as the tool `submit`. */
  form: z.ZodType<T>;
  capNanoUsd: number;
}

export type Filled<T> = { nanoUsd: number } & ({ value: T } | { error: string });

const limits = { tryCount: 3, outputTokens: 8_192, timeoutMs: 300_000, waitMs: 30_000 };

export async function fillForm<T>(model: Model, errand: Errand<T>): Promise<Filled<T>> {
  const { system, prompt, form, capNanoUsd } = errand;
  const { $schema: _, ...parameters } = z.toJSONSchema(form, { io: "input" });
  const conversation = await openConversation({
    agent: { ...model, maxOutputTokens: limits.outputTokens },
    system,
    prompt,
    tools: [{ name: "submit", description: "Hand in your answer.", parameters }],
  });
  const { account, spent } = cappedAccount(model, capNanoUsd);
  const key = model.keyVariable && findKey(model.keyVariable)?.key;
  const route = { model, key, account, signal: new AbortController().signal };

  let error = "";
  for (let tries = 1; tries <= limits.tryCount; tries++) {
    const { reply, refusal, fault } = await tryOnce(conversation, route, limits.timeoutMs);
    if (!reply) {
      error = refusal?.refused ?? fault?.message ?? "no reply";
      if (fault?.kind !== "passing" || tries === limits.tryCount) break;
      await sleep(Math.min(waitMsAfter(fault, tries), limits.waitMs));
      continue;
    }
    const read = readForm(reply, form);
    if ("value" in read) return { ...read, nanoUsd: spent() };
    error = read.error;
    const isCall = reply.stop === "whole" && reply.toolCalls.length > 0;
    if (isCall) reply.answer(reply.toolCalls.map(() => error));
    else conversation.tell(`${error}. Call submit, with a short answer.`);
  }
  return { error, nanoUsd: spent() };
}

function readForm<T>(reply: Reply, form: z.ZodType<T>): { value: T } | { error: string } {
  if (reply.stop !== "whole") return { error: "the reply was cut off or declined" };
  const call = reply.toolCalls.find(({ name }) => name === "submit");
  if (!call) return { error: "the reply had no call of submit" };
  try {
    const parsed = form.safeParse(JSON.parse(call.arguments));
    return parsed.success ? { value: parsed.data } : { error: z.prettifyError(parsed.error) };
  } catch {
    return { error: "the arguments of submit were not JSON" };
  }
}

/** For one call at a time. A call whose usage never arrives is charged its worst case. */
function cappedAccount(
  { tariff }: Model,
  capNanoUsd: number,
): { account: Route["account"]; spent(): number } {
  const charges: number[] = [];
  const spent = (): number => charges.reduce((sum, charge) => sum + charge, 0);
  const account: Route["account"] = {
    async reserve({ inputTokens, outputTokens }) {
      const worst = worstCaseOf(inputTokens, outputTokens, tariff);
      if (spent() + worst <= capNanoUsd) return { id: String(charges.push(worst) - 1) };
      const refused = `a call could cost ${formatUsd(worst)}, which would pass the cap of ${formatUsd(capNanoUsd)}`;
      return { cause: "budget", refused };
    },
    async settle(id, { usage }) {
      if (usage) charges[Number(id)] = costOf(usage, priceFor(tariff, usage, Date.now()));
    },
  };
  return { account, spent };
}
