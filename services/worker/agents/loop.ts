/** The built-in agent: ask the model, run the tools that it calls, and repeat until it calls none. */

import type { Unusable } from "../../../shared/events/events.ts";
import type { MeteredModel } from "../../../shared/events/settings.ts";
import { Clock } from "../attempt/clock.ts";
import { CUT_OFF, MOST_TRUNCATIONS } from "../gateway/faults.ts";
import { Asker, type Asking, type Over } from "../models/asker.ts";
import { openConversation } from "../models/open.ts";
import { isMalformedCall, type Toolbox } from "../toolbox/tool.ts";
import { DROPPED, ToolResults } from "./tool-results.ts";

const TRUNCATED =
  "Your reply reached the output limit and was discarded, so none of its tool calls ran. Try again with less text.";

/** Code and logs run to about this many characters a token, or more. */
const CHARS_PER_TOKEN = 3;

export interface LoopEnd extends Over {
  lastWords?: string;
  /** Set if the model answered, and nothing that it said was of any use. */
  unusable?: Unusable | undefined;
}

export async function runLoop(
  agent: MeteredModel,
  attempt: Asking,
  tools: Toolbox,
  clock = new Clock(attempt.lease.policies.iterationMs),
): Promise<LoopEnd> {
  const { api, job, lease } = attempt;
  const asker = new Asker(agent, attempt, clock);
  const { system, prompt } = lease.context;
  const conversation = await openConversation({ agent, system, prompt, tools: tools.specs });
  const roomTokens = (agent.contextTokens ?? Number.POSITIVE_INFINITY) - agent.maxOutputTokens;
  const sent = new ToolResults(prompt.join("\n"));
  let truncations = 0;
  let hasUsedTool = false;
  const unless = (unusable: Unusable): Unusable | undefined => (hasUsedTool ? undefined : unusable);
  for (let callsLeft = lease.policies.maxToolCalls; callsLeft > 0; ) {
    const answer = await asker.ask(conversation);
    if (answer.kind === "over") return answer;
    const { reply, tokens, isLowered } = answer;
    await api.record(job, "model", JSON.stringify(reply.message));
    if (reply.stop === "refused")
      return { ...(await asker.end("the model refused")), unusable: unless("refused") };
    if (reply.stop === "context") return asker.end("the model's context is full");
    if (reply.stop === "truncated") {
      // A limit that the budget has lowered is not the user's to raise. The budget ends the run.
      if (!isLowered && ++truncations === MOST_TRUNCATIONS) return asker.stopCoder(CUT_OFF);
      await api.notice(job, "a reply was cut off at the output limit, and discarded");
      conversation.tell(TRUNCATED);
      continue;
    }
    truncations = 0;
    if (reply.toolCalls.length === 0)
      return { kind: "over", lastWords: reply.text, unusable: unless("no tool call") };

    const whole: string[] = [];
    for (const call of reply.toolCalls.slice(0, callsLeft))
      whole.push(await tools.use(call.name, call.arguments));
    const results = sent.add(whole);
    await api.record(job, "tools", JSON.stringify(results));
    reply.answer(results);
    conversation.replaceResults?.(sent.takeStale(), DROPPED);
    hasUsedTool ||= !results.every(isMalformedCall);
    const isFinal = (result: string, index: number): boolean =>
      tools.endsTurn(reply.toolCalls[index]?.name ?? "") && !isMalformedCall(result);
    if (results.some(isFinal)) return { kind: "over", lastWords: reply.text };
    callsLeft -= results.length;
    if (tokens + results.join("").length / CHARS_PER_TOKEN > roomTokens)
      return {
        ...(await asker.end("the model's context is nearly full")),
        unusable: unless("no tool call"),
      };
  }
  return {
    ...(await asker.end("policies.max_tool_calls is used up")),
    unusable: unless("no tool call"),
  };
}
