/** A real tool call and the turn after it, to show that a key, an endpoint and a model work together. */
import type { MeteredModel, Model } from "../../shared/events/settings.ts";
import { cappedRoute, type Route } from "./gateway/route.ts";
import type { Conversation, Reply } from "./models/conversation.ts";
import { openConversation } from "./models/open.ts";
import { tryOnce } from "./models/try.ts";
import { portableSchema } from "./toolbox/portable-schema.ts";
import { fileTools } from "./tools/file-tools.ts";

/** The cap must cover the worst case. A probe that goes well costs a small part of it. */
const CAP = { nanoUsd: 100_000_000, name: "a probe's", timeMs: 300_000 };
const OUTPUT_TOKENS = 2_048;
/** The one whose schema has the most in it, so that a vendor that would refuse any refuses this. */
const TOOL = "run_command";

const cutShort: Partial<Record<Reply["stop"], string>> = {
  refused: "the model refused to answer",
  truncated: `the model's reply did not end within ${OUTPUT_TOKENS} tokens`,
  context: "the model's context is too small",
};

export async function probe(model: Model): Promise<{ error: string | undefined; nanoUsd: number }> {
  const agent: MeteredModel = { ...model, maxOutputTokens: OUTPUT_TOKENS };
  const route = cappedRoute(agent, CAP);
  const conversation = await openConversation({
    agent,
    system: "Be brief.",
    prompt: ["This is a test of your tools.", `Call ${TOOL} with "date", and then say OK.`],
    tools: fileTools
      .filter(({ name }) => name === TOOL)
      .map(({ name, description, parameters }) => ({
        name,
        description,
        parameters: portableSchema(parameters),
      })),
  });
  return { error: await converse(conversation, route), nanoUsd: route.spentNanoUsd() };
}

/** Gives what went wrong. No command is run. */
async function converse(conversation: Conversation, route: Route): Promise<string | undefined> {
  const first = await ask(conversation, route);
  if (typeof first === "string") return first;
  if (!first.toolCalls.some(({ name }) => name === TOOL))
    return "the model answered, but made no tool call. Choose one that can, or turn tools on in its server";
  first.answer(first.toolCalls.map(() => "Exit code 0."));
  const second = await ask(conversation, route);
  return typeof second === "string" ? `after a tool call: ${second}` : undefined;
}

async function ask(conversation: Conversation, route: Route): Promise<Reply | string> {
  const { reply, refusal, fault, usage } = await tryOnce(conversation, route);
  if (!reply) return refusal?.reason ?? fault?.message ?? "no reply";
  if (!usage) return "it reported no usage, so every call would be charged at its worst case";
  return cutShort[reply.stop] ?? reply;
}
