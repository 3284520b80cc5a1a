/** What a failed model call means for the budget and for trying again. */
import { APIError } from "openai";
import { hasCode, messageOf } from "../../../shared/errors.ts";
import { keepStart } from "../../../shared/text.ts";

export interface Fault {
  kind: "fault";
  message: string;
  /** The vendor refused the request or never received it, so it billed nothing. */
  isFree: boolean;
  /** Another try may succeed. */
  isPassing: boolean;
  isContextFull: boolean;
  retryAfterMs: number | undefined;
}

const MESSAGE_CHARS = 500;

export function classify(error: unknown, key: string): Fault {
  const answer = error instanceof APIError ? error : undefined;
  const status = answer?.status;
  const cause = rootCause(error);
  const said = cause === error ? messageOf(error) : `${messageOf(error)} (${messageOf(cause)})`;
  const retryAfter = Number.parseFloat(answer?.headers?.get("retry-after") ?? "");
  return {
    kind: "fault",
    message: keepStart(said.replaceAll(key, "[key]"), MESSAGE_CHARS),
    // A timeout, or any error from a proxy in between, may have left the model running.
    isFree: status
      ? (status < 500 && status !== 408) || [500, 503, 529].includes(status)
      : hasCode(cause, "ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN"),
    isPassing:
      (!status || [408, 409, 429].includes(status) || status >= 500) &&
      answer?.code !== "insufficient_quota",
    isContextFull:
      status === 400 && /context.(length|window|size)/i.test(`${answer?.code} ${said}`),
    retryAfterMs: retryAfter >= 0 ? retryAfter * 1000 : undefined,
  };
}

function rootCause(error: unknown): unknown {
  return error instanceof Error && error.cause ? rootCause(error.cause) : error;
}
