/** What one event of a reply shows, in whichever of the three APIs it is. */

export type Ending = "whole" | "truncated" | "refused" | "context" | "failed";

const endings = new Map<unknown, Ending>([
  ["length", "truncated"],
  ["max_tokens", "truncated"],
  ["incomplete", "truncated"],
  ["schema_enforcement_failed", "truncated"],
  ["refusal", "refused"],
  ["content_filter", "refused"],
  ["sensitive", "refused"],
  ["model_context_window_exceeded", "context"],
  ["error", "failed"],
  ["network_error", "failed"],
  ["insufficient_system_resource", "failed"],
]);

/** How a reply ended, if this event is the one that says. A stream without one was cut short. */
export function readStreamEnding(event: unknown): Ending | undefined {
  const { choices, delta, stop_reason: unstreamed, response } = Object(event);
  if (["completed", "incomplete"].includes(response?.status)) {
    const isRefused = response.incomplete_details?.reason === "content_filter";
    return isRefused ? "refused" : (endings.get(response.status) ?? "whole");
  }
  const reason = choices?.[0]?.finish_reason || delta?.stop_reason || unstreamed;
  return reason ? (endings.get(reason) ?? "whole") : undefined;
}

/** Whether the model has begun to write. The events that open a stream, or keep it alive, do not count. */
export function showsOutput(event: unknown): boolean {
  const { type, choices } = Object(event);
  const { role: _, ...delta } = Object(choices?.[0]?.delta);
  return (
    /^(content_block_|response\.output_item\.)/.test(type) ||
    Object.values<string | unknown[] | null>(delta).some((part) => part?.length)
  );
}

/** A model can decline in words of a special type, and then end its reply as usual. */
export function showsRefusal(event: unknown): boolean {
  const { choices, item } = Object(event);
  const parts: unknown[] = Array.isArray(item?.content) ? item.content : [];
  return (
    Boolean(choices?.[0]?.delta?.refusal) || parts.some((part) => Object(part).type === "refusal")
  );
}

export function showsToolCall(event: unknown): boolean {
  const { choices, content_block: block, item } = Object(event);
  const { delta, message = delta } = Object(choices?.[0]);
  return message?.tool_calls?.length > 0 || block?.type === "tool_use" || /_call$/.test(item?.type);
}

/** The service tier that a reply was served in, if it costs more than the listed price. */
export function findCostlyTier(event: unknown): string | undefined {
  const { response, service_tier: tier = response?.service_tier } = Object(event);
  return ["priority", "fast", "ultrafast"].includes(tier) ? tier : undefined;
}
