/** The model seam: one conversation, in one vendor's own form. History is only ever appended to. */
import type { MeteredModel } from "../../../shared/run/settings.ts";
import type { ToolCall, ToolSpec } from "../tools/tool.ts";

export interface Opening {
  agent: MeteredModel;
  system: string;
  /** The pack's parts. The first is the same in every iteration, so vendors can cache it. */
  prompt: [stable: string, changing: string];
  tools: ToolSpec[];
}

/** Stands in for fetch. The SDKs hold no key, and reach no vendor but through this. */
export type Send = (input: string | URL | Request, init?: RequestInit) => Promise<Response>;

export interface Reply {
  /** Only the tool calls of a reply that is `whole` may be run. */
  stop: "whole" | "truncated" | "refused" | "context";
  text: string;
  toolCalls: ToolCall[];
  /** As the vendor sent it, reasoning included. */
  message: unknown;
  /** Adds the reply to the history, intact, with a result for each of its tool calls. */
  answer(results: string[]): void;
}

export interface Conversation {
  /** One streamed request. Rejects if the stream does not reach its proper end. */
  ask(send: Send): Promise<Reply>;
  /** Adds a message from Pawl, in place of a reply that was discarded. */
  tell(text: string): void;
}

/** Each SDK's own retries would be calls that nobody had decided on, and its timeout a second one. */
export const sdkOptions = {
  apiKey: "held-by-the-gateway",
  maxRetries: 0,
  timeout: 2 ** 31 - 1,
  logLevel: "off",
} as const;
