/** The parts of a request that decide its cost, in each of the three APIs. Pure. */

import type { Model } from "../../../shared/events/settings.ts";
import type { CallGrant } from "../../../shared/protocol/api.ts";

export type Fields = Record<string, unknown>;

export const paths = {
  chat: "/chat/completions",
  messages: "/v1/messages",
  responses: "/responses",
};

/** The Responses API takes no lower limit. */
const LEAST_OUTPUT_TOKENS = 16;
const LEAST_THINKING_TOKENS = 1_024;

export function outputLimitField({ api, outputLimitField }: Model): string {
  return { chat: outputLimitField, messages: "max_tokens", responses: "max_output_tokens" }[api];
}

export function leastOutputTokens({ thinking }: Fields): number {
  return Object(thinking).budget_tokens ? 2 * LEAST_THINKING_TOKENS : LEAST_OUTPUT_TOKENS;
}

/** The request as it may be sent, once the scheduler has said on what terms. */
export function withGrant(model: Model, fields: Fields, grant: CallGrant): Fields {
  const { outputTokens, skipsCache } = grant;
  const { budget_tokens: thinkingTokens, ...thinking } = Object(fields.thinking);
  return {
    ...(skipsCache ? withoutCache(model, fields) : fields),
    [outputLimitField(model)]: outputTokens,
    // A budget for thinking must be below the limit.
    ...(thinkingTokens >= outputTokens && {
      thinking: { ...thinking, budget_tokens: outputTokens - LEAST_THINKING_TOKENS },
    }),
    // Left unsaid, the tier is whatever the OpenAI project defaults to, which may cost double.
    ...(hasServiceTiers(model) && { service_tier: "default" }),
  };
}

function hasServiceTiers({ api, vendor, model }: Model): boolean {
  if (api === "messages" || vendor === "openrouter") return false;
  return ["openai", "azure"].includes(vendor) || /^(gpt-\d|o\d)/.test(model);
}

function withoutCache({ api }: Model, fields: Fields): Fields {
  if (api === "responses") return { ...fields, prompt_cache_options: { mode: "explicit" } };
  return JSON.parse(withoutCacheMarks(fields));
}

/** As JSON. A mark moves from one request to the next, and is no part of what the model reads. */
export function withoutCacheMarks(value: unknown): string {
  return JSON.stringify(value, (name, inner) =>
    name === "cache_control" && inner?.type === "ephemeral" ? undefined : inner,
  );
}

/** The cheapest call that shows whether a model is answering. */
export function probeRequest(model: Model): Fields {
  const messages = [{ role: "user", content: "Hi" }];
  const own = {
    chat: { messages, stream_options: { include_usage: true } },
    messages: { messages },
    responses: { input: messages, store: false },
  }[model.api];
  return {
    model: model.model,
    ...own,
    stream: true,
    [outputLimitField(model)]: LEAST_OUTPUT_TOKENS,
  };
}

/** The free request that counts another's input, where the API has one. */
export function countRequest(
  { api }: Model,
  fields: Fields,
): { path: string; fields: Fields } | undefined {
  if (api === "chat") return undefined;
  const [path, names] =
    api === "messages"
      ? ["/v1/messages/count_tokens", ["messages", "system", "thinking", "output_config"]]
      : ["/responses/input_tokens", ["input", "instructions", "reasoning", "text"]];
  const counted = ["model", "tools", "tool_choice", ...names].map((name) => [name, fields[name]]);
  return { path, fields: Object.fromEntries(counted) };
}

export interface Outgoing {
  /** From the vendor's address on, with any query. */
  path: string;
  fields: Fields;
  headers: Record<string, string>;
  signal: AbortSignal;
}
