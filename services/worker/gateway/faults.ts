/** What a vendor's error means for the budget, for trying again, and for its other coders. */
import { STATUS_CODES } from "node:http";
import { errorMessage, hasCode } from "../../../shared/base/errors.ts";
import { keepStart } from "../../../shared/base/text.ts";

export interface Fault {
  /** `passing` may go with another try. `vendor` holds for every model there: a bad key, or no credit. */
  kind: "passing" | "context" | "request" | "vendor";
  message: string;
  /** The call was refused, or failed before the model had done any work, so nothing was billed. */
  isFree: boolean;
  retryAfterMs?: number | undefined;
}

const MESSAGE_CHARS = 500;
const anyOf = (...patterns: string[]): RegExp => new RegExp(patterns.join("|"), "i");

/** Most vendors send these as a 429, like a rate limit, though no wait will cure them. */
const NO_CREDIT = anyOf(
  "insufficient[_ ](quota|balance|credits?)",
  "credit[_ ]balance",
  "billing_not_active",
  "spend(ing)?[_ ](limit|cap)",
  "usage[_ ]limits?[_ ](exceeded|reached)|API usage limits",
  "key limit exceeded",
  // LiteLLM, then Gemini's daily quotas, then GLM's empty balance and used-up plan.
  "budget[_ ](has been )?exceeded",
  '"quotaId":\\s*"\\w*PerDay',
  '"code":\\s*"?(1113|1308)\\b',
);
const BAD_KEY = /API[_ ]key[_ ](not valid|invalid)|invalid[_ ]api[_ ]key/i;
const CONTEXT_FULL = anyOf(
  "context.(length|window|size)",
  "(prompt|input) (is )?too long",
  "input token count.*exceeds",
  "maximum prompt length|exceeded model token limit",
);

/** Whoever sent one of these gave up waiting, and may have left the model running. */
const TIMEOUTS = [408, 504, 524];
/** A connection that fails as soon as this, with no output, has cost the vendor no work. */
export const EARLY_MS = 10_000;

export function answerFault(
  status: number,
  headers: Pick<Headers, "get">,
  body: string,
  nowMs: number,
): Fault {
  const isFinal = status === 429 && headers.get("x-should-retry") === "false";
  const isPassing = [408, 409, 429].includes(status) || status >= 500;
  const otherwise = status === 413 ? "context" : isPassing ? "passing" : "request";
  return {
    kind: [401, 402].includes(status) || isFinal ? "vendor" : (classifyMessage(body) ?? otherwise),
    message: `${status} ${wordsIn(body) || (STATUS_CODES[status] ?? "")}${fixFor(status, headers, body)}`,
    isFree: !TIMEOUTS.includes(status),
    retryAfterMs: parseRetryAfter(headers, nowMs),
  };
}

/** An error that came inside a 200. It is free if the model had not begun, and nobody timed out. */
export function streamFault(event: unknown, hasOutput: boolean): Fault | undefined {
  const { type, error, response } = Object(event);
  if (type !== "error" && !error && !response?.error) return undefined;
  const body = JSON.stringify(response?.error ?? event);
  const isTimeout = TIMEOUTS.includes(Number(error?.code)) || /time(d )?out/i.test(body);
  return {
    kind: classifyMessage(body) ?? "passing",
    message: wordsIn(body),
    isFree: !hasOutput && !isTimeout,
  };
}

/** A 200 with a web page, or with JSON that is no answer. MiniMax sends its errors this way. */
export function strayFault(body: string): Omit<Fault, "isFree"> {
  if (!body.trimStart().startsWith("<"))
    return { kind: classifyMessage(body) ?? "passing", message: wordsIn(body) };
  const message = `it answered with a web page (${wordsIn(body)}). ${CHECK_ADDRESS}`;
  return { kind: "passing", message };
}

function fixFor(status: number, headers: Pick<Headers, "get">, body: string): string {
  if (status === 407) return PROXY_FIX;
  if ([404, 405].includes(status) && !/model/i.test(body)) return `. ${CHECK_ADDRESS}`;
  // The query of a redirect to a sign-in page may hold a token.
  const target = status < 400 && headers.get("location")?.replace(/[?#].*/, "");
  return target ? `. Pawl follows no redirect, here to ${target}. ${CHECK_ADDRESS}` : "";
}

const CHECK_ADDRESS = "Check the provider's address";
const PROXY_FIX = ". The proxy wants a user and password: put them in the URL in HTTPS_PROXY";
const CERTIFICATE_FIX =
  ". If your network has its own authority, name its file in NODE_EXTRA_CA_CERTS";

/** `elapsedMs` is how long the call had been open. No reply had begun. */
export function connectionFault(error: unknown, elapsedMs: number): Fault {
  const cause = rootCause(error);
  const said = errorMessage(cause) || errorMessage(error);
  const { syscall } = Object(cause);
  const wasNeverSent =
    ["connect", "getaddrinfo"].includes(syscall) ||
    hasCode(cause, "UND_ERR_CONNECT_TIMEOUT") ||
    /^Proxy response/.test(said);
  const fix = /\b407\b/.test(said) ? PROXY_FIX : /certificate/i.test(said) ? CERTIFICATE_FIX : "";
  return { kind: "passing", message: said + fix, isFree: wasNeverSent || elapsedMs < EARLY_MS };
}

function classifyMessage(body: string): Fault["kind"] | undefined {
  if (NO_CREDIT.test(body) || BAD_KEY.test(body)) return "vendor";
  return CONTEXT_FULL.test(body) ? "context" : undefined;
}

/** The message, wherever the vendor put it: Gemini wraps its error in an array, and a proxy in a page. */
function wordsIn(body: string): string {
  const [, quoted] =
    /"(?:message|detail|error|status_msg)"\s*:\s*("(?:[^"\\\n]|\\.)*")/.exec(body) ?? [];
  const [, heading] = /<(?:title|h1)>(?:\d{3} )?([^<]+)/i.exec(body) ?? [];
  const words = quoted?.slice(1, -1).replace(/\\(["\\])/g, "$1") ?? heading ?? body;
  return keepStart(words.trim(), MESSAGE_CHARS);
}

/** Seconds, or a date. */
function parseRetryAfter(headers: Pick<Headers, "get">, nowMs: number): number | undefined {
  const value = headers.get("retry-after")?.trim() ?? "";
  const waitMs = /^[\d.]+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - nowMs;
  return Number.isNaN(waitMs) ? undefined : Math.max(0, waitMs);
}

export function rootCause(error: unknown): unknown {
  if (error instanceof AggregateError) return rootCause(error.errors[0]);
  return error instanceof Error && error.cause ? rootCause(error.cause) : error;
}

/** For a model that has never answered. One that has is in an outage, which is waited out. */
export const TRIES = 5;
export const MOST_TRUNCATIONS = 3;
export const CUT_OFF = `${MOST_TRUNCATIONS} replies in a row were cut off. Raise max_output_tokens, or lower effort`;
const FIRST_BACKOFF_MS = 500;
const LONGEST_BACKOFF_MS = 60_000;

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
