/** The built-in agent: ask the model, run the tools that it calls, and repeat until it calls none. */

import type { MeteredModel } from "../../../shared/run/settings.ts";
import { CUT_OFF, MOST_TRUNCATIONS } from "../gateway/faults.ts";
import { Asker, type Asking, type Over } from "../models/asker.ts";
import { openConversation } from "../models/open.ts";
import type { Toolbox } from "../tools/tool.ts";

const TRUNCATED =
  "Your reply reached the output limit and was discarded, so none of its tool calls ran. Try again with less text.";

/** Code and logs run to about this many characters a token, or more. */
const CHARS_PER_TOKEN = 3;

export async function runLoop(
  agent: MeteredModel,
  attempt: Asking,
  tools: Toolbox,
): Promise<Over & { lastWords?: string }> {
  const { api, job, lease } = attempt;
  const asker = new Asker(agent, attempt);
  const conversation = await openConversation({ agent, tools: tools.specs, ...lease.pack });
  const roomTokens = (agent.contextTokens ?? Number.POSITIVE_INFINITY) - agent.maxOutputTokens;
  let truncations = 0;
  for (let callsLeft = lease.policies.maxToolCalls; callsLeft > 0; ) {
    const answer = await asker.ask(conversation);
    if (answer.kind === "over") return answer;
    const { reply, tokens } = answer;
    await api.record(job, "model", JSON.stringify(reply.message));
    if (reply.stop === "refused") return asker.end("the model refused");
    if (reply.stop === "context") return asker.end("the model's context is full");
    truncations = reply.stop === "truncated" ? truncations + 1 : 0;
    if (truncations === MOST_TRUNCATIONS) return asker.retire(CUT_OFF);
    if (truncations > 0) {
      await api.notice(job, "a reply was cut off at the output limit, and discarded");
      conversation.tell(TRUNCATED);
      continue;
    }
    if (reply.toolCalls.length === 0) return { kind: "over", lastWords: reply.text };

    const results: string[] = [];
    for (const call of reply.toolCalls.slice(0, callsLeft))
      results.push(await tools.use(call.name, call.arguments));
    await api.record(job, "tools", JSON.stringify(results));
    reply.answer(results);
    callsLeft -= results.length;
    if (tokens + results.join("").length / CHARS_PER_TOKEN > roomTokens)
      return asker.end("the model's context is nearly full");
  }
  return asker.end("policies.max_tool_calls is used up");
}
