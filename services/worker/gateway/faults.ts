/** What a vendor's error means for the budget, for trying again, and for its other coders. */
import { hasCode, messageOf } from "../../../shared/errors.ts";
import { keepStart } from "../../../shared/text.ts";

export interface Fault {
  /** `passing` may go with another try. `vendor` holds for every model there: a bad key, or no credit. */
  kind: "passing" | "context" | "request" | "vendor";
  message: string;
  /** The vendor refused the request or never received it, so it billed nothing. */
  isFree: boolean;
  retryAfterMs?: number | undefined;
}

const MESSAGE_CHARS = 500;
/** OpenAI and GLM (1113) report an empty balance as a 429, and Anthropic as a 400. */
const NO_CREDIT =
  /insufficient[_ ](quota|balance|credits?)|credit balance|API usage limits|key limit exceeded|"code":\s*"?1113\b/i;
const BAD_KEY = /API[_ ]key[_ ](not valid|invalid)|invalid[_ ]api[_ ]key/i;
const CONTEXT_FULL = /context.(length|window|size)|prompt is too long/i;

export function answerFault(
  status: number,
  headers: Pick<Headers, "get">,
  body: string,
  nowMs: number,
): Fault {
  // A timeout, or any error from a proxy in between, may have left the model running.
  const isFree = (status < 500 && status !== 408) || [500, 503, 529].includes(status);
  const message = `${status} ${wordsIn(body)}`;
  const isPassing = [408, 409, 429].includes(status) || status >= 500;
  const kind =
    status === 401 || status === 402
      ? "vendor"
      : (kindOf(body) ?? (isPassing ? "passing" : "request"));
  return { kind, message, isFree, retryAfterMs: retryAfterOf(headers, nowMs) };
}

/** An error that came inside a 200. The model may have begun, so it is not known to be free. */
export function streamFault(event: unknown): Fault | undefined {
  const { type, error, response } = Object(event);
  if (type !== "error" && !error && !response?.error) return undefined;
  const body = JSON.stringify(response?.error ?? event);
  return { kind: kindOf(body) ?? "passing", message: wordsIn(body), isFree: false };
}

export function connectionFault(error: unknown): Fault {
  const cause = rootCause(error);
  return {
    kind: "passing",
    message: messageOf(cause) || messageOf(error),
    isFree: hasCode(cause, "ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN"),
  };
}

function kindOf(body: string): Fault["kind"] | undefined {
  if (NO_CREDIT.test(body) || BAD_KEY.test(body)) return "vendor";
  return CONTEXT_FULL.test(body) ? "context" : undefined;
}

/** The message, wherever the vendor put it: Gemini wraps its error in an array. */
function wordsIn(body: string): string {
  const [, quoted] = /"(?:message|detail|error)"\s*:\s*("(?:[^"\\\n]|\\.)*")/.exec(body) ?? [];
  return keepStart(quoted?.slice(1, -1).replace(/\\(["\\])/g, "$1") ?? body.trim(), MESSAGE_CHARS);
}

/** Seconds, or a date. */
function retryAfterOf(headers: Pick<Headers, "get">, nowMs: number): number | undefined {
  const value = headers.get("retry-after")?.trim() ?? "";
  const waitMs = /^[\d.]+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - nowMs;
  return Number.isNaN(waitMs) ? undefined : Math.max(0, waitMs);
}

function rootCause(error: unknown): unknown {
  return error instanceof Error && error.cause ? rootCause(error.cause) : error;
}

/** For a model that has never answered. One that has is in an outage, which is waited out. */
export const TRIES = 5;
export const MOST_TRUNCATIONS = 3;
export const CUT_OFF = `${MOST_TRUNCATIONS} replies in a row were cut off. Raise max_output_tokens`;
const FIRST_BACKOFF_MS = 500;
const LONGEST_BACKOFF_MS = 300_000;

/** A vendor that keeps saying "at once" is believed only for the first few tries. */
export function waitMsAfter({ retryAfterMs }: Fault, tries: number): number {
  if (retryAfterMs === undefined) return backoffMs(tries);
  return tries > TRIES ? Math.max(retryAfterMs, backoffMs(tries - TRIES)) : retryAfterMs;
}

/** Jitter keeps coders that failed together from coming back together. */
function backoffMs(tries: number): number {
  const waitMs = Math.min(LONGEST_BACKOFF_MS, FIRST_BACKOFF_MS * 2 ** (tries - 1));
  return Math.round(waitMs * (0.75 + Math.random() / 2));
}
