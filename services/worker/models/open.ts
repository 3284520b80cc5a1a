import type { Conversation, Opening } from "./conversation.ts";

/** An SDK takes a few hundred milliseconds to load, so only the one in use is. */
export const apis = {
  messages: () => import("./messages.ts"),
  responses: () => import("./responses.ts"),
  chat: () => import("./chat.ts"),
};

export async function openConversation(opening: Opening): Promise<Conversation> {
  return (await apis[opening.agent.api]()).converse(opening);
}
