/** The model seam: one conversation, in one vendor's own form. */
import type { MeteredModel } from "../../../shared/events/settings.ts";
import type { ToolSpec } from "../../../shared/run/context.ts";
import type { Ending } from "../gateway/events.ts";
import { parseJson } from "../gateway/meter.ts";
import type { ToolCall } from "../toolbox/tool.ts";

export interface Opening {
  agent: MeteredModel;
  system: string;
  /** The context's parts. The first is the same in every iteration, so vendors can cache it. */
  prompt: [stable: string, changing: string];
  tools: ToolSpec[];
}

/** Stands in for fetch. The SDKs hold no key, and reach no vendor but through this. */
export type Send = (input: string | URL | Request, init?: RequestInit) => Promise<Response>;

export interface Reply {
  /** Only the tool calls of a reply that is `whole` may be run. */
  stop: Exclude<Ending, "failed">;
  text: string;
  toolCalls: ToolCall[];
  /** As the vendor sent it, reasoning included. */
  message: unknown;
  /** Adds the reply to the history, intact, with a result for each of its tool calls. */
  answer(results: string[]): void;
}

export interface Conversation {
  /** One streamed request. The gateway is what says how, and whether, the reply ended. */
  ask(send: Send): Promise<Omit<Reply, "stop">>;
  /** Adds a message from Pawl, in place of a reply that was discarded. */
  tell(text: string): void;
  /** Puts a note in the place of these tool results. Claude's reasoning is bound to all that came before it, so it has none. */
  replaceResults?: ((results: ReadonlySet<string>, note: string) => void) | undefined;
}

export const CACHED = { cache_control: { type: "ephemeral" } } as const;

/**
 * A tool call as it can stand in the history. Vendors pass on a model's broken call, and then refuse
 * every request that holds it. The tool's result tells the model what was wrong.
 */
export function replayable(call: Omit<ToolCall, "id">): Omit<ToolCall, "id"> {
  const input = parseJson(call.arguments);
  const isObject = typeof input === "object" && input !== null && !Array.isArray(input);
  return {
    name: call.name.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed",
    arguments: isObject ? call.arguments : "{}",
  };
}
