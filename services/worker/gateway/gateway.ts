/**
 * The one way to a model. It reserves the call's worst case, forwards the request with the real key,
 * reads the usage from the reply as it passes, and settles. It makes one try, and changes no message.
 */

import { createParser } from "eventsource-parser";
import { EnvHttpProxyAgent, fetch } from "undici";
import type { CallRefusal, CallReport } from "../../../shared/api.ts";
import {
  costOf,
  formatUsd,
  NO_USAGE,
  priceFor,
  type Usage,
  worstCaseOf,
} from "../../../shared/money.ts";
import type { Model } from "../../../shared/run/settings.ts";
import { endingOf } from "./ending.ts";
import { answerFault, connectionFault, type Fault, streamFault, waitMsAfter } from "./faults.ts";
import { asFinalEvent, meterFor } from "./usage.ts";

/** The budget, as one caller sees it. */
export interface Account {
  reserve(call: {
    inputTokens: number;
    outputTokens: number;
  }): Promise<CallRefusal | { id: string }>;
  settle(id: string, report: CallReport): Promise<void>;
}

export interface Passage {
  /** The vendor's reply, if it sent one. The call is metered whether or not anyone reads this. */
  response: Response | undefined;
  /** Resolves once the call is settled. */
  receipt: Promise<Receipt>;
}

export interface Receipt {
  refusal?: CallRefusal;
  fault?: Fault | undefined;
  usage?: Usage | undefined;
  isTruncated?: boolean;
  /** From the reservation to the reply's end. */
  durationMs: number;
}

type Reading = Pick<Receipt, "usage" | "fault" | "isTruncated">;

export interface Route {
  model: Model;
  key: string | undefined;
  account: Account;
  signal: AbortSignal;
}

/** A token is at least one byte. This covers what a vendor's template adds around the request. */
const TEMPLATE_TOKENS = { plain: 64, withTools: 512 };
const PASSED_HEADERS =
  /^(content-type|accept|user-agent|originator|(anthropic|x-openai|x-codex)-.*)$/;
const RETURNED_HEADERS = ["content-type", "retry-after", "x-should-retry"];
const SHORTEST_SECRET = 8;
const OUTPUT_LIMITS = ["max_tokens", "max_completion_tokens", "max_output_tokens"];

/** Left to itself, fetch gives up on a silent vendor after five minutes. Only `timeoutMs` may. */
const dispatcher = new EnvHttpProxyAgent({ headersTimeout: 0, bodyTimeout: 0 });

export async function forward(route: Route, request: Request, timeoutMs: number): Promise<Passage> {
  const { model, key, account } = route;
  const body = await request.text();
  const fields = JSON.parse(body);
  const outputTokens: unknown = OUTPUT_LIMITS.map((name) => fields[name]).find(Boolean);
  if (typeof outputTokens !== "number")
    throw new Error("a request without an output limit has no worst case");
  const inputTokens =
    Buffer.byteLength(body) + TEMPLATE_TOKENS[/"tools":\[\{/.test(body) ? "withTools" : "plain"];
  const reservation = await account.reserve({ inputTokens, outputTokens });
  if ("refused" in reservation)
    return {
      response: undefined,
      receipt: Promise.resolve({ refusal: reservation, durationMs: 0 }),
    };

  const startedAtMs = performance.now();
  const close = async ({ usage, fault, isTruncated }: Reading): Promise<Receipt> => {
    const durationMs = performance.now() - startedAtMs;
    await account.settle(reservation.id, {
      usage: usage ?? (fault?.isFree ? NO_USAGE : undefined),
      vendor: model.vendor,
      durationMs,
      fault: route.signal.aborted ? undefined : fault?.kind,
      holdMs: fault?.kind === "passing" && fault.isFree ? waitMsAfter(fault, 1) : undefined,
    });
    const found =
      (usage && overrunOf(model, usage, worstCaseOf(inputTokens, outputTokens, model.tariff))) ??
      fault;
    return {
      usage,
      isTruncated,
      durationMs,
      fault: found && { ...found, message: redact(found.message, key) },
    };
  };
  try {
    const signal = AbortSignal.any([route.signal, AbortSignal.timeout(Math.ceil(timeoutMs))]);
    // A redirect would carry the key, and the prompt, to a host that the user never named.
    const options = { method: "POST", body, signal, dispatcher, redirect: "manual" } as const;
    const answer = await fetch(request.url, { ...options, headers: headersFor(route, request) });
    const headers = [...answer.headers].filter(([name]) => RETURNED_HEADERS.includes(name));
    if (!answer.ok || !answer.body) {
      const said = redact(await answer.text(), key);
      const fault = answerFault(answer.status, answer.headers, said, Date.now());
      const response =
        answer.status >= 400 ? new Response(said, { status: answer.status, headers }) : undefined;
      return { response, receipt: close({ fault }) };
    }
    const [metered, passed] = (answer.body as ReadableStream<Uint8Array>).tee();
    const response = new Response(passed.pipeThrough(redactor(key)), { headers });
    return { response, receipt: meter(model, metered).then(close) };
  } catch (error) {
    return { response: undefined, receipt: close({ fault: connectionFault(error) }) };
  }
}

async function meter({ api }: Model, stream: ReadableStream<Uint8Array>): Promise<Reading> {
  const tally = meterFor(api);
  let fault: Fault | undefined;
  let ending: ReturnType<typeof endingOf>;
  const see = (event: unknown): void => {
    tally.see(event);
    ending = endingOf(event) ?? ending;
    fault ??= streamFault(event);
  };
  // A reply that is no stream is one JSON value: a whole answer, or an error under a 200.
  let whole: string | undefined = "";
  const parser = createParser({
    onEvent({ data }) {
      whole = undefined;
      see(parseJson(data));
    },
  });
  const decoder = new TextDecoder();
  try {
    for await (const chunk of stream) {
      const text = decoder.decode(chunk, { stream: true });
      if (whole !== undefined) whole += text;
      parser.feed(text);
    }
    if (whole) see(asFinalEvent(api, parseJson(whole)));
  } catch (error) {
    fault ??= { ...connectionFault(error), isFree: false };
  }
  if (!ending) fault ??= { kind: "passing", message: "the reply ended early", isFree: false };
  return { usage: tally.usage, fault, isTruncated: ending === "truncated" };
}

function headersFor({ model, key }: Route, request: Request): Record<string, string> {
  const passed = Object.fromEntries(
    [...request.headers].filter(([name]) => PASSED_HEADERS.test(name)),
  );
  if (!key) return passed;
  // Anthropic takes a bearer token; those who copy its API often take only the older header.
  const isCopy = model.api === "messages" && new URL(request.url).hostname !== "api.anthropic.com";
  return { ...passed, authorization: `Bearer ${key}`, ...(isCopy && { "x-api-key": key }) };
}

function overrunOf({ tariff }: Model, usage: Usage, reserved: number): Fault | undefined {
  const cost = costOf(usage, priceFor(tariff, usage, Date.now()));
  if (cost <= reserved) return undefined;
  const fix = "If it ignores the output limit, change the provider's output_limit_field";
  return {
    kind: "vendor",
    isFree: false,
    message: `billed ${formatUsd(cost)} for a call that could cost ${formatUsd(reserved)}. ${fix}`,
  };
}

/** A vendor may quote the key in an error inside a 200. Lines pass whole, so none is split in two. */
function redactor(key: string | undefined): TransformStream<Uint8Array, Uint8Array> {
  let held = "";
  const bytesOf = (text: string): Buffer => Buffer.from(redact(text, key), "latin1");
  return new TransformStream({
    transform(chunk, controller) {
      const text = held + Buffer.from(chunk).toString("latin1");
      const end = text.lastIndexOf("\n") + 1;
      held = text.slice(end);
      if (end > 0) controller.enqueue(bytesOf(text.slice(0, end)));
    },
    flush: (controller) => controller.enqueue(bytesOf(held)),
  });
}

function redact(text: string, key: string | undefined): string {
  // A local server's stand-in for a key, such as "ollama", is an ordinary word.
  return key && key.length >= SHORTEST_SECRET ? text.replaceAll(key, "[key]") : text;
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
