/** One streamed call to a Chat Completions API. */
import OpenAI from "openai";
import { Usage } from "../../../shared/money.ts";
import type { LoopAgent } from "../../../shared/run/settings.ts";
import type { ToolCall, ToolSpec } from "../tools/tool.ts";

export type Message = OpenAI.ChatCompletionMessageParam;
export type Request = OpenAI.ChatCompletionCreateParamsStreaming;

export interface Reply {
  /** To be sent back as it is: vendors refuse a tool turn that has lost its reasoning. */
  message: Message;
  toolCalls: ToolCall[];
  isTruncated: boolean;
  usage: Usage | undefined;
}

type Fragment = OpenAI.ChatCompletionChunk.Choice.Delta.ToolCall;

export function requestFor(agent: LoopAgent, messages: Message[], tools: ToolSpec[]): Request {
  return {
    model: agent.model,
    messages,
    tools: tools.map((tool) => ({ type: "function", function: tool })),
    [agent.outputLimitField]: agent.maxOutputTokens,
    stream: true,
    stream_options: { include_usage: true },
  };
}

export async function callChat(
  agent: LoopAgent,
  apiKey: string,
  request: Request,
  signal: AbortSignal,
): Promise<Reply> {
  // The SDK's own retries would be calls that nothing had reserved.
  const options = { maxRetries: 0, organization: null, project: null, logLevel: "off" } as const;
  const client = new OpenAI({ baseURL: agent.baseUrl, apiKey, ...options });
  const texts: Record<string, string> = {};
  const calls: Fragment[] = [];
  let finishReason: string | undefined;
  let usage: Usage | undefined;
  for await (const chunk of await client.chat.completions.create(request, { signal })) {
    if (chunk.usage) usage = usageOf(chunk.usage);
    const [choice] = chunk.choices ?? [];
    finishReason = choice?.finish_reason ?? finishReason;
    const { role: _, tool_calls: fragments, ...parts } = choice?.delta ?? {};
    for (const [field, part] of Object.entries(parts)) {
      if (typeof part === "string") texts[field] = (texts[field] ?? "") + part;
    }
    for (const fragment of fragments ?? []) addFragment(calls, fragment);
  }
  signal.throwIfAborted();
  if (!finishReason) throw new Error("the reply ended early");

  const whole = calls.map(({ index, ...call }) => ({
    ...call,
    id: call.id ?? `call_${index}`,
    type: "function",
  }));
  return {
    message: {
      role: "assistant",
      content: "",
      ...texts,
      ...(whole.length > 0 && { tool_calls: whole }),
    } as Message,
    toolCalls: whole.map(({ id, function: f }) => ({
      id,
      name: f?.name ?? "",
      arguments: f?.arguments ?? "",
    })),
    isTruncated: finishReason === "length",
    usage,
  };
}

/** Some vendors give no index: there, a fragment with a new id starts a new call. */
function addFragment(calls: Fragment[], fragment: Fragment): void {
  const call = calls.findLast(({ id, index }) =>
    fragment.id && id ? id === fragment.id : index === (fragment.index ?? index),
  );
  if (!call) {
    calls.push({ ...fragment, index: fragment.index ?? calls.length });
    return;
  }
  call.function = {
    name: call.function?.name || fragment.function?.name,
    arguments: (call.function?.arguments ?? "") + (fragment.function?.arguments ?? ""),
  };
}

/** Usage that makes no sense counts as missing. */
function usageOf(reported: OpenAI.CompletionUsage): Usage | undefined {
  const { prompt_tokens: prompt, completion_tokens: completion, total_tokens: total } = reported;
  const cachedInput = reported.prompt_tokens_details?.cached_tokens ?? 0;
  // Some vendors leave reasoning out of the completion count, but bill for it.
  const output = Math.max(completion, (total ?? 0) - prompt);
  return Usage.safeParse({ input: prompt - cachedInput, cachedInput, output }).data;
}
