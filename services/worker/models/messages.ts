/** Anthropic's Messages API. */
import Anthropic from "@anthropic-ai/sdk";
import { sdkOptions } from "../gateway/sdk-options.ts";
import { CACHED, type Conversation, type Opening, replayable } from "./conversation.ts";

type Block = Anthropic.ContentBlockParam;
type Turn = { role: "user" | "assistant"; content: Block[] };

export function converse({
  agent,
  system,
  prompt: [stable, changing],
  tools,
}: Opening): Conversation {
  // This cache mark serves every coder and iteration. The one at the end serves this conversation.
  const turns: Turn[] = [
    {
      role: "user",
      content: [
        { type: "text", text: stable, ...CACHED },
        { type: "text", text: changing },
      ].filter(hasWords) as Block[],
    },
  ];
  return {
    tell(text) {
      turns.push({ role: "user", content: [{ type: "text", text }] });
    },
    async ask(send) {
      const client = new Anthropic({
        ...sdkOptions,
        authToken: null,
        streamIdleTimeout: null,
        fetch: send,
      });
      const stream = await client.messages.create({
        model: agent.model,
        max_tokens: agent.maxOutputTokens,
        system,
        messages: withLastMarked(turns),
        tools: tools.map(({ parameters, ...tool }) => ({
          ...tool,
          input_schema: { ...parameters, type: "object" },
        })),
        ...effortFields(agent.effort),
        stream: true,
      });
      const { blocks, inputs } = await gather(stream);
      const toolCalls = blocks.flatMap((block, index) =>
        block.type === "tool_use"
          ? [
              {
                id: block.id,
                name: block.name,
                arguments: inputs[index] || JSON.stringify(block.input),
              },
            ]
          : [],
      );
      const content = blocks.filter(hasWords).map((block): Block => {
        const call = toolCalls.find(({ id }) => block.type === "tool_use" && id === block.id);
        if (!call) return block;
        const { name, arguments: json } = replayable(call);
        return { ...block, name, input: JSON.parse(json) } as Block;
      });
      return {
        text: blocks.map((block) => (block.type === "text" ? block.text : "")).join(""),
        toolCalls,
        message: content,
        answer(results) {
          const answers = toolCalls.map(
            ({ id }, index): Block => ({
              type: "tool_result",
              tool_use_id: id,
              content: results[index],
            }),
          );
          turns.push({ role: "assistant", content }, { role: "user", content: answers });
        },
      };
    },
  };
}

/**
 * Each block, and the JSON of each tool's input as the model wrote it. The SDK's own helper would
 * guess at JSON that is broken, and a tool would then run on half of what was meant.
 */
async function gather(
  stream: AsyncIterable<Anthropic.RawMessageStreamEvent>,
): Promise<{ blocks: Block[]; inputs: string[] }> {
  const blocks: Block[] = [];
  const inputs: string[] = [];
  for await (const event of stream) {
    if (event.type === "content_block_start") blocks.push({ ...event.content_block } as Block);
    const block = blocks.at(-1);
    if (event.type !== "content_block_delta" || !block) continue;
    const { delta } = event;
    const index = blocks.length - 1;
    if (delta.type === "input_json_delta")
      inputs[index] = (inputs[index] ?? "") + delta.partial_json;
    if (delta.type === "text_delta" && block.type === "text") block.text += delta.text;
    if (block.type !== "thinking") continue;
    if (delta.type === "thinking_delta") block.thinking += delta.thinking;
    if (delta.type === "signature_delta") block.signature = delta.signature;
  }
  return { blocks, inputs };
}

/** The API sometimes gives an empty text, and always refuses one. */
function hasWords(block: { type: string; text?: string }): boolean {
  return block.type !== "text" || Boolean(block.text?.trim());
}

function effortFields(effort: string | undefined): Partial<Anthropic.MessageCreateParamsStreaming> {
  if (!effort) return {};
  if (effort === "none") return { thinking: { type: "disabled" } };
  const level = effort as Anthropic.OutputConfig["effort"];
  return { thinking: { type: "adaptive" }, output_config: { effort: level } };
}

/** The mark is on a block, since not every cloud and gateway takes one on the request as a whole. */
function withLastMarked(turns: Turn[]): Turn[] {
  const { role, content } = turns.at(-1) as Turn;
  return turns.with(-1, {
    role,
    content: content.with(-1, { ...content.at(-1), ...CACHED } as Block),
  });
}
