/** Has a model fill in one form, outside any run: through the gateway, and under a cap of its own. */

import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import type { Model } from "../../shared/events/settings.ts";
import { waitMsAfter } from "./gateway/faults.ts";
import { cappedRoute } from "./gateway/route.ts";
import type { Reply } from "./models/conversation.ts";
import { openConversation } from "./models/open.ts";
import { tryOnce } from "./models/try.ts";
import { portableSchema } from "./toolbox/portable-schema.ts";
import type { Toolbox } from "./toolbox/tool.ts";

export interface FormRequest<T> {
  system: string;
  prompt: [stable: string, changing: string];
  /** Offered to the model as the tool `submit`. */
  form: z.ZodType<T>;
  /** What it may use before it submits. */
  tools: Toolbox;
  capNanoUsd: number;
}

export type Filled<T> = { nanoUsd: number } & ({ value: T } | { error: string });

const limits = { tryCount: 3, toolTurns: 20, outputTokens: 8_192, timeMs: 900_000, waitMs: 30_000 };

export async function fillForm<T>(model: Model, request: FormRequest<T>): Promise<Filled<T>> {
  const { system, prompt, form, tools, capNanoUsd } = request;
  const parameters = portableSchema(z.toJSONSchema(form, { io: "input" }));
  const agent = { ...model, maxOutputTokens: limits.outputTokens };
  const conversation = await openConversation({
    agent,
    system,
    prompt,
    tools: [...tools.specs, { name: "submit", description: "Hand in your answer.", parameters }],
  });
  const route = cappedRoute(agent, {
    nanoUsd: capNanoUsd,
    name: "the cap of",
    timeMs: limits.timeMs,
  });
  const spent = route.spentNanoUsd;

  let error = "";
  for (let [tries, toolTurns] = [1, 0]; tries <= limits.tryCount; tries++) {
    const { reply, refusal, fault } = await tryOnce(conversation, route);
    if (!reply) {
      error = refusal?.reason ?? fault?.message ?? "no reply";
      if (fault?.kind !== "passing" || tries === limits.tryCount) break;
      await sleep(Math.min(waitMsAfter(fault, tries), limits.waitMs));
      continue;
    }
    if (isUsingTools(reply) && toolTurns++ < limits.toolTurns) {
      const results: string[] = [];
      for (const call of reply.toolCalls) results.push(await tools.use(call.name, call.arguments));
      reply.answer(results);
      // Only a failed call or a bad form uses up a try.
      tries -= 1;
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

function isUsingTools({ stop, toolCalls }: Reply): boolean {
  return (
    stop === "whole" && toolCalls.length > 0 && toolCalls.every(({ name }) => name !== "submit")
  );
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
