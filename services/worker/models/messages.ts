/** Anthropic's Messages API. */
import Anthropic from "@anthropic-ai/sdk";
import { type Conversation, type Opening, type Reply, sdkOptions } from "./conversation.ts";

const stops: Record<string, Reply["stop"]> = {
  max_tokens: "truncated",
  schema_enforcement_failed: "truncated",
  refusal: "refused",
  model_context_window_exceeded: "context",
};
const CACHED = { cache_control: { type: "ephemeral" } } as const;

export function converse({
  agent,
  system,
  prompt: [stable, changing],
  tools,
}: Opening): Conversation {
  // One cache mark serves every coder and iteration. The request's own serves this conversation.
  const messages: Anthropic.MessageParam[] = [
    {
      role: "user",
      content: [
        { type: "text", text: stable, ...CACHED },
        { type: "text", text: changing },
      ],
    },
  ];
  return {
    tell(text) {
      messages.push({ role: "user", content: text });
    },
    async ask(send) {
      const baseURL = agent.baseUrl.replace(/\/v1\/?$/, "");
      const client = new Anthropic({
        ...sdkOptions,
        baseURL,
        authToken: null,
        streamIdleTimeout: null,
        fetch: send,
      });
      const { content, stop_reason: reason } = await client.messages
        .stream({
          model: agent.model,
          max_tokens: agent.maxOutputTokens,
          system,
          messages,
          tools: tools.map(({ parameters, ...tool }) => ({
            ...tool,
            input_schema: { ...parameters, type: "object" },
          })),
          ...(agent.effort && {
            thinking: { type: "adaptive" },
            output_config: { effort: agent.effort as Anthropic.OutputConfig["effort"] },
          }),
          ...CACHED,
        })
        .finalMessage();
      const uses = content.filter((block) => block.type === "tool_use");
      return {
        stop: stops[reason ?? ""] ?? "whole",
        text: content.map((block) => (block.type === "text" ? block.text : "")).join(""),
        toolCalls: uses.map(({ id, name, input }) => ({
          id,
          name,
          arguments: JSON.stringify(input),
        })),
        message: content,
        answer(results) {
          const answers = uses.map(
            ({ id }, index) =>
              ({ type: "tool_result", tool_use_id: id, content: results[index] }) as const,
          );
          messages.push({ role: "assistant", content }, { role: "user", content: answers });
        },
      };
    },
  };
}
