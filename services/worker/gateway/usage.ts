/** What each API says that a call used, read from its own stream. Nothing else is believed. */
import { z } from "zod";
import { toNanoUsd, Usage } from "../../../shared/base/money.ts";
import type { Endpoint } from "../../../shared/events/settings.ts";

/** Sees each event of one reply. `usage` stays undefined unless the final count has arrived. */
export interface Meter {
  see(event: unknown): void;
  usage: Usage | undefined;
}

const count = z
  .number()
  .nullish()
  .transform((tokens) => tokens ?? 0);
const Details = z.object({ cached_tokens: count, cache_write_tokens: count }).nullish();

const ChatEvent = z.object({
  usage: z.object({
    prompt_tokens: z.number(),
    completion_tokens: z.number(),
    total_tokens: count,
    prompt_tokens_details: Details,
    prompt_cache_hit_tokens: count,
    cached_tokens: count,
  }),
});

const ResponsesEvent = z.object({
  response: z.object({
    status: z.enum(["completed", "incomplete", "failed"]),
    usage: z.object({
      input_tokens: z.number(),
      output_tokens: z.number(),
      input_tokens_details: Details,
    }),
  }),
});

const Counts = z.record(z.string(), z.unknown());
const MessagesEvent = z.object({
  type: z.string(),
  message: z.object({ usage: Counts }).optional(),
  usage: Counts.optional(),
});

export function meterFor(api: Endpoint["api"]): Meter {
  if (api === "messages") return messagesMeter();
  return {
    usage: undefined,
    see(event) {
      this.usage = (api === "chat" ? chatUsage(event) : responsesUsage(event)) ?? this.usage;
    },
  };
}

/** A reply that was not streamed, as the event that would have ended its stream. */
export function asFinalEvent(api: Endpoint["api"], reply: unknown): unknown {
  const fields = Object(reply);
  if (fields.error || api === "chat") return reply;
  return api === "responses" ? { response: reply } : { ...fields, type: "message_delta" };
}

/** With a key of the user's own behind OpenRouter, the figure is only OpenRouter's fee. */
export function readBilledNanoUsd(event: unknown): number | undefined {
  const { cost, is_byok: isOnlyFee } = Object(Object(event).usage);
  return cost > 0 && !isOnlyFee ? toNanoUsd(cost) : undefined;
}

function chatUsage(event: unknown): Usage | undefined {
  // Moonshot puts the usage inside the choice.
  const holder = Object(event).usage ? event : Object(event).choices?.[0];
  const usage = ChatEvent.safeParse(holder).data?.usage;
  if (!usage) return undefined;
  const cachedInput =
    usage.prompt_tokens_details?.cached_tokens ||
    usage.prompt_cache_hit_tokens ||
    usage.cached_tokens;
  // Some vendors leave reasoning out of the completion count, but bill for it.
  const output = Math.max(usage.completion_tokens, usage.total_tokens - usage.prompt_tokens);
  return split(
    usage.prompt_tokens,
    cachedInput,
    usage.prompt_tokens_details?.cache_write_tokens ?? 0,
    output,
  );
}

function responsesUsage(event: unknown): Usage | undefined {
  const usage = ResponsesEvent.safeParse(event).data?.response.usage;
  const { cached_tokens: cached = 0, cache_write_tokens: written = 0 } =
    usage?.input_tokens_details ?? {};
  return usage && split(usage.input_tokens, cached, written, usage.output_tokens);
}

/** Both of OpenAI's APIs count cached tokens within the input. Counts that make no sense are none. */
function split(
  allInput: number,
  cachedInput: number,
  cacheWrite: number,
  output: number,
): Usage | undefined {
  return Usage.safeParse({
    input: allInput - cachedInput - cacheWrite,
    cachedInput,
    cacheWrite,
    output,
  }).data;
}

/** Each count is cumulative, and only the one in `message_delta` is final. */
function messagesMeter(): Meter {
  const counts: Record<string, unknown> = {};
  return {
    usage: undefined,
    see(event) {
      const { type, message, usage } = MessagesEvent.safeParse(event).data ?? {};
      for (const [name, tokens] of Object.entries(message?.usage ?? usage ?? {}))
        counts[name] = tokens ?? counts[name];
      if (type !== "message_delta" || !usage) return;
      this.usage = Usage.safeParse({
        input: counts.input_tokens,
        cachedInput: counts.cache_read_input_tokens ?? 0,
        cacheWrite: counts.cache_creation_input_tokens ?? 0,
        output: counts.output_tokens,
      }).data;
    },
  };
}
