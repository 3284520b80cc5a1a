import type { Conversation, Opening } from "./conversation.ts";

/** An SDK takes a few hundred milliseconds to load, so only the one in use is. */
export async function openConversation(opening: Opening): Promise<Conversation> {
  switch (opening.agent.api) {
    case "messages":
      return (await import("./messages.ts")).converse(opening);
    case "responses":
      return (await import("./responses.ts")).converse(opening);
    case "chat":
      return (await import("./chat.ts")).converse(opening);
  }
}
