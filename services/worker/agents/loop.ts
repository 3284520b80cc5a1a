/** The built-in agent: ask the model, run the tools that it calls, and repeat until it calls none. */
import type { Retirement } from "../../../shared/ledger/events.ts";
import type { LoopAgent } from "../../../shared/run/settings.ts";
import type { Desk } from "../desk.ts";
import type { Message } from "../models/chat.ts";
import { MeteredModel } from "../models/metered.ts";
import { toolSpecs, useTool } from "../tools/tools.ts";

const TRUNCATED =
  "Your reply reached the output limit and was discarded, so none of its tool calls ran. Try again with less text.";

const MOST_TRUNCATIONS = 3;

/** Resolves with a retirement if the coder can make no more calls in this run. */
export async function runLoop(agent: LoopAgent, desk: Desk): Promise<Retirement | undefined> {
  const { pack, policies } = desk.attempt.lease;
  const model = new MeteredModel(agent, desk.attempt);
  const messages: Message[] = [
    { role: "system", content: pack.system },
    { role: "user", content: pack.prompt },
  ];
  let truncations = 0;
  for (let callsLeft = policies.maxToolCalls; callsLeft > 0; ) {
    const answer = await model.ask(messages, toolSpecs);
    if (answer.kind !== "reply") return answer.retirement;
    const { message, toolCalls, isTruncated } = answer.reply;
    truncations = isTruncated ? truncations + 1 : 0;
    if (truncations === MOST_TRUNCATIONS) {
      return model.retire(`${truncations} replies in a row were cut off. Raise max_output_tokens`)
        .retirement;
    }
    if (isTruncated) {
      callsLeft -= 1;
      messages.push(
        { role: "assistant", content: "(cut off)" },
        { role: "user", content: TRUNCATED },
      );
      continue;
    }
    if (toolCalls.length === 0) break;
    messages.push(message);
    for (const call of toolCalls.slice(0, callsLeft)) {
      messages.push({ role: "tool", tool_call_id: call.id, content: await useTool(desk, call) });
    }
    callsLeft -= toolCalls.length;
  }
  return undefined;
}
