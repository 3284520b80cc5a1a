/** How a reply ended, if this event is the one that says. A stream without one was cut short. */
export function endingOf(event: unknown): "whole" | "truncated" | undefined {
  const { choices, delta, stop_reason: unstreamed, response } = Object(event);
  const status = ["completed", "incomplete"].includes(response?.status)
    ? response.status
    : undefined;
  const reason = choices?.[0]?.finish_reason ?? delta?.stop_reason ?? unstreamed ?? status;
  if (!reason) return undefined;
  return ["length", "max_tokens", "incomplete"].includes(reason) ? "truncated" : "whole";
}
