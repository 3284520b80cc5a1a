/** Chat Completions, for the many vendors that are compatible with it. */
import OpenAI from "openai";
import type { MeteredModel } from "../../../shared/events/settings.ts";
import { isClaude } from "../../../shared/vendors/vendors.ts";
import { sdkOptions } from "../gateway/sdk-options.ts";
import { gather } from "./chat-stream.ts";
import { CACHED, type Conversation, type Opening, replayable } from "./conversation.ts";

type Message = OpenAI.ChatCompletionMessageParam;

/** These refuse an assistant's turn that has no `reasoning_content`, even one in which they gave none. */
const NEEDS_REASONING = /deepseek|kimi|moonshot|mimo/i;

export function converse({ agent, system, prompt, tools }: Opening): Conversation {
  const [stable, changing] = prompt;
  const marksCache = isClaude(agent.model);
  const parts = [
    { type: "text", text: stable, ...CACHED },
    { type: "text", text: changing },
  ] as const;
  const messages: Message[] = [
    { role: "system", content: system },
    { role: "user", content: marksCache ? [...parts] : prompt.join("\n\n") },
  ];
  let needsReasoning = NEEDS_REASONING.test(`${agent.vendor}/${agent.model}`);
  const addTurn = (fields: Record<string, unknown>): void => {
    needsReasoning ||= "reasoning_content" in fields;
    const least = needsReasoning ? { reasoning_content: "" } : {};
    // Claude refuses an empty text, and others a turn with no content at all.
    const content = fields.content || (marksCache ? null : "");
    messages.push({ role: "assistant", ...least, ...fields, content } as Message);
  };
  const replaceResults: Conversation["replaceResults"] = (results, note) => {
    for (const message of messages)
      if (message.role === "tool" && results.has(`${message.content}`)) message.content = note;
  };
  return {
    replaceResults: marksCache ? undefined : replaceResults,
    tell(text) {
      addTurn({ content: "(discarded)" });
      messages.push({ role: "user", content: text });
    },
    async ask(send) {
      const client = new OpenAI({ ...sdkOptions, fetch: send });
      const stream = await client.chat.completions.create({
        ...agent.extraBody,
        model: agent.model,
        messages: marksCache ? withLastMarked(messages) : messages,
        ...(tools.length > 0 && {
          tools: tools.map((tool) => ({ type: "function", function: tool })),
        }),
        ...effortFields(agent),
        [agent.outputLimitField]: agent.maxOutputTokens,
        stream: true,
        stream_options: { include_usage: true },
      });
      const { fields, calls } = await gather(stream);
      return {
        text: typeof fields.content === "string" ? fields.content : "",
        toolCalls: calls.map(({ id, function: called }) => ({ id, ...called })),
        message: { role: "assistant", ...fields, ...(calls.length > 0 && { tool_calls: calls }) },
        answer(results) {
          const replayed = calls.map((call) => ({ ...call, function: replayable(call.function) }));
          addTurn({ ...fields, tool_calls: replayed });
          for (const [index, { id }] of calls.entries()) {
            const text = results[index] ?? "";
            const content = marksCache ? [{ type: "text", text } as const] : text;
            messages.push({ role: "tool", tool_call_id: id, content });
          }
        },
      };
    },
  };
}

function effortFields({ vendor, effort }: MeteredModel): object {
  if (!effort) return {};
  if (vendor === "openrouter") return { reasoning: { effort } };
  const hasSwitch = ["deepseek", "glm", "zai"].includes(vendor);
  return effort === "none" && hasSwitch
    ? { thinking: { type: "disabled" } }
    : { reasoning_effort: effort };
}

/** The mark at the end lets the next turn read all of this one from the cache. */
function withLastMarked(messages: Message[]): Message[] {
  const last = messages.at(-1);
  const parts =
    typeof last?.content === "string"
      ? [{ type: "text", text: last.content }]
      : (last?.content ?? []);
  const content = [...parts.slice(0, -1), { ...parts.at(-1), ...CACHED }];
  return messages.with(-1, { ...last, content } as Message);
}
