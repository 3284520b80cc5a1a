/**
 * Gemini puts a signature on a tool call, and refuses a history that has lost it. A CLI that speaks
 * Chat Completions drops fields that it does not know, so the gateway keeps them and puts them back.
 */
import type { Fields } from "./requests.ts";

export class Signatures {
  readonly #byCall = new Map<string, unknown>();
  #latestId = "";

  /** Sees each event of each reply. A signature may come in a later fragment than its call's id. */
  see(event: unknown): void {
    const { delta, message = delta } = Object(Object(event).choices?.[0]);
    for (const call of listed(message?.tool_calls)) {
      this.#latestId = call.id ? String(call.id) : this.#latestId;
      if (call.extra_content) this.#byCall.set(this.#latestId, call.extra_content);
    }
  }

  restore(request: Fields): void {
    for (const call of listed(request.messages).flatMap(({ tool_calls: calls }) => listed(calls)))
      call.extra_content ??= this.#byCall.get(String(call.id ?? ""));
  }
}

function listed(value: unknown): Fields[] {
  return Array.isArray(value) ? value.map(Object) : [];
}
