/** OpenAI's Responses API, used without state on the vendor's side. */

import OpenAI from "openai";
import { toResponseInputItems } from "openai/lib/responses/ResponseInputItems";
import { sha256 } from "../../../shared/base/files.ts";
import { isClaude } from "../../../shared/vendors/vendors.ts";
import { sdkOptions } from "../gateway/sdk-options.ts";
import { type Conversation, type Opening, replayable } from "./conversation.ts";

type Output = OpenAI.Responses.Response["output"];

export function converse({ agent, system, prompt, tools }: Opening): Conversation {
  const input: OpenAI.Responses.ResponseInputItem[] = [
    { role: "user", content: prompt.join("\n\n") },
  ];
  const replaceResults: Conversation["replaceResults"] = (results, note) => {
    for (const item of input)
      if (item.type === "function_call_output" && results.has(`${item.output}`)) item.output = note;
  };
  return {
    replaceResults: isClaude(agent.model) ? undefined : replaceResults,
    tell(text) {
      input.push({ role: "user", content: text });
    },
    async ask(send) {
      const client = new OpenAI({ ...sdkOptions, fetch: send });
      const stream = await client.responses.create({
        model: agent.model,
        max_output_tokens: agent.maxOutputTokens,
        instructions: system,
        input,
        tools: tools.map((tool) => ({ type: "function", strict: false, ...tool })),
        ...(agent.effort && { reasoning: { effort: agent.effort as OpenAI.ReasoningEffort } }),
        // With nothing stored, reasoning can come back only in this form.
        store: false,
        include: ["reasoning.encrypted_content"],
        prompt_cache_key: sha256(system + prompt[0]).slice(0, 32),
        stream: true,
      });
      const output = await gather(stream);
      const calls = output.filter((item) => item.type === "function_call");
      return {
        text: output
          .flatMap((item) => (item.type === "message" ? item.content : []))
          .map((part) => (part.type === "output_text" ? part.text : ""))
          .join(""),
        toolCalls: calls.map(({ call_id: id, name, arguments: json }) => ({
          id,
          name,
          arguments: json,
        })),
        message: output,
        answer(results) {
          const answers = calls.map(
            ({ call_id }, index) =>
              ({ type: "function_call_output", call_id, output: results[index] ?? "" }) as const,
          );
          const replayed = output.map((item) =>
            item.type === "function_call" ? { ...item, ...replayable(item) } : item,
          );
          input.push(...toResponseInputItems(replayed), ...answers);
        },
      };
    },
  };
}

/** An item is whole, with its encrypted reasoning, only in its `done` event. */
async function gather(
  stream: AsyncIterable<OpenAI.Responses.ResponseStreamEvent>,
): Promise<Output> {
  const done: Output = [];
  let final: Output = [];
  for await (const event of stream) {
    if (event.type === "response.output_item.done") done.push(event.item);
    if (event.type === "response.completed" || event.type === "response.incomplete")
      final = event.response.output;
  }
  return done.length > 0 ? done : final;
}
