/** Chat Completions, for the many vendors that are compatible with it. */
import OpenAI from "openai";
import { type Conversation, type Opening, type Reply, sdkOptions } from "./conversation.ts";

type Message = OpenAI.ChatCompletionMessageParam;
type Fragment = OpenAI.ChatCompletionChunk.Choice.Delta.ToolCall;

const stops: Record<string, Reply["stop"]> = { length: "truncated", content_filter: "refused" };

export function converse({ agent, system, prompt, tools }: Opening): Conversation {
  const messages: Message[] = [
    { role: "system", content: system },
    { role: "user", content: prompt.join("\n\n") },
  ];
  return {
    tell(text) {
      messages.push({ role: "assistant", content: "(cut off)" }, { role: "user", content: text });
    },
    async ask(send) {
      const client = new OpenAI({ ...sdkOptions, baseURL: agent.baseUrl, fetch: send });
      const stream = await client.chat.completions.create({
        ...agent.extraBody,
        model: agent.model,
        messages,
        ...(tools.length > 0 && {
          tools: tools.map((tool) => ({ type: "function", function: tool })),
        }),
        ...(agent.effort && { reasoning_effort: agent.effort as OpenAI.ReasoningEffort }),
        [agent.outputLimitField]: agent.maxOutputTokens,
        stream: true,
        stream_options: { include_usage: true },
      });
      const { fields, calls, finishReason } = await gather(stream);
      const message = {
        role: "assistant",
        content: "",
        ...fields,
        ...(calls.length > 0 && { tool_calls: calls }),
      };
      return {
        stop: fields.refusal ? "refused" : (stops[finishReason] ?? "whole"),
        text: typeof fields.content === "string" ? fields.content : "",
        toolCalls: calls.map(({ id, function: f }) => ({
          id,
          name: f?.name ?? "",
          arguments: f?.arguments ?? "",
        })),
        message,
        answer(results) {
          const answers = calls.map(
            ({ id }, index): Message => ({
              role: "tool",
              tool_call_id: id,
              content: results[index] ?? "",
            }),
          );
          messages.push(message as Message, ...answers);
        },
      };
    },
  };
}

/** Keeps every field, known or not: vendors refuse a turn that has lost its reasoning or signature. */
async function gather(stream: AsyncIterable<OpenAI.ChatCompletionChunk>): Promise<{
  fields: Record<string, unknown>;
  calls: (Omit<Fragment, "index"> & { id: string })[];
  finishReason: string;
}> {
  const fields: Record<string, unknown> = {};
  const fragments: Fragment[] = [];
  let finishReason: string | undefined;
  for await (const chunk of stream) {
    const [choice] = chunk.choices ?? [];
    finishReason = choice?.finish_reason ?? finishReason;
    const { role: _, tool_calls: more, ...parts } = choice?.delta ?? {};
    for (const [name, part] of Object.entries(parts)) {
      if (part !== null) fields[name] = joined(fields[name], part);
    }
    for (const fragment of more ?? []) addFragment(fragments, fragment);
  }
  if (!finishReason || finishReason === "error") throw new Error("the reply ended early");
  const calls = fragments.map(({ index, ...call }) => ({
    ...call,
    id: call.id || `call_${index}`,
    type: "function" as const,
  }));
  return { fields, calls, finishReason };
}

function joined(before: unknown, part: unknown): unknown {
  if (typeof before === "string" && typeof part === "string") return before + part;
  return Array.isArray(before) && Array.isArray(part) ? [...before, ...part] : part;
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
  const { id: _, index: _index, function: more, ...others } = fragment;
  const name = call.function?.name || more?.name;
  Object.assign(call, others, {
    function: { name, arguments: (call.function?.arguments ?? "") + (more?.arguments ?? "") },
  });
}
