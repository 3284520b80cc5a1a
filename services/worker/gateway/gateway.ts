/**
 * The one way to a model. It reserves the call's worst case, forwards the request with the real key,
 * reads the usage from the reply as it passes, and settles. It makes one try, and changes no message.
 */

import { InputError } from "../../../shared/base/errors.ts";
import {
  callCost,
  formatUsd,
  NO_USAGE,
  priceFor,
  worstCaseCost,
} from "../../../shared/base/money.ts";
import type { CoderStop } from "../../../shared/events/events.ts";
import type { CallGrant, CallRequest } from "../../../shared/protocol/api.ts";
import { answerFault, connectionFault, type Fault, waitMsAfter } from "./faults.ts";
import type { Estimate } from "./input-counts.ts";
import { meter, type Reading } from "./meter.ts";
import { redact, redactor } from "./redact.ts";
import {
  type Fields,
  leastOutputTokens,
  type Outgoing,
  outputLimitField,
  paths,
  probeRequest,
  withGrant,
} from "./requests.ts";
import type { Route } from "./route.ts";
import { Timeouts } from "./timeouts.ts";
import { openUpstream, type Upstream } from "./upstream.ts";

export interface Passage {
  /** The vendor's reply, if it sent one. The call is metered whether or not anyone reads this. */
  response: Response | undefined;
  /** Resolves once the call is settled. */
  receipt: Promise<Receipt>;
}

export interface Receipt extends Reading {
  /** Why the call was not made, and no later one will be. */
  refusal?: CoderStop;
  /** The output limit was lowered to fit what is left of the budget. */
  isLowered?: boolean;
}

export interface Call {
  fields: Fields;
  /** As the caller sent them. Only some are passed on. */
  headers: Headers;
  query?: string;
  onEvent?: (event: unknown) => void;
}

/** A call that the budget has made room for. */
interface Reserved {
  id: string;
  grant: CallGrant;
  input: Estimate;
}

const PASSED_HEADERS = /^(accept|user-agent|originator|(anthropic|x-openai|x-codex)-.*)$/;
const RETURNED_HEADERS = ["content-type", "retry-after", "x-should-retry"];

export async function forward(route: Route, call: Call): Promise<Passage> {
  try {
    return await reserveAndSend(route, await openUpstream(route.model), call);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return unsent({ fault: { kind: "vendor", message: error.message, isFree: true } });
  }
}

async function reserveAndSend(
  route: Route,
  upstream: Upstream,
  call: Call,
  purpose?: CallRequest["purpose"],
): Promise<Passage> {
  const { model, account, counts } = route;
  const outgoing = outgoingFor(route, call);
  let input = counts.estimate(call.fields);
  let canCount = counts.isWorthCounting(input);
  for (;;) {
    const { id, answer } = await account.reserve({
      ...outputRange(model, call.fields),
      ...{ inputTokens: input.tokens, canCount, canSkipCache: !counts.isCacheUsed, purpose },
    });
    if ("refusal" in answer) return unsent({ refusal: answer.refusal });
    if ("grant" in answer)
      return send(route, upstream, outgoing, { id, grant: answer.grant, input }, call.onEvent);
    if (answer.first === "probe") break;
    const counted = await counts.count(upstream, outgoing);
    input = { ...input, tokens: Math.min(input.tokens, counted ?? input.tokens) };
    canCount = false;
  }
  const probe = { fields: probeRequest(model), headers: call.headers };
  const { response, receipt } = await reserveAndSend(route, upstream, probe, "probe");
  void response?.body?.cancel().catch(() => {});
  const { refusal, fault } = await receipt;
  // A vendor that turns the probe down for its form is at least answering.
  const isDown = refusal ?? (fault && fault.kind !== "request");
  return isDown ? unsent({ refusal, fault }) : reserveAndSend(route, upstream, call, "after probe");
}

async function send(
  route: Route,
  upstream: Upstream,
  outgoing: Outgoing,
  reserved: Reserved,
  onEvent: Call["onEvent"],
): Promise<Passage> {
  const { model, clock, signal } = route;
  const timeouts = new Timeouts(signal, clock.leftMs, model.silenceMs);
  const close = (reading: Reading): Promise<Receipt> => {
    timeouts[Symbol.dispose]();
    const fault = reading.fault && {
      ...reading.fault,
      message: redact(reading.fault.message, upstream.secrets),
    };
    return settle(route, reserved, { ...reading, fault }, timeouts.elapsedMs);
  };
  try {
    const fields = withGrant(model, outgoing.fields, reserved.grant);
    const answer = await upstream.send({ ...outgoing, fields, signal: timeouts.signal });
    const headers = [...answer.headers].filter(([name]) => RETURNED_HEADERS.includes(name));
    if (!answer.ok || !answer.body) {
      const said = redact(await answer.text().catch(() => ""), upstream.secrets);
      const fault = answerFault(answer.status, answer.headers, said, Date.now());
      const response =
        answer.status >= 400 ? new Response(said, { status: answer.status, headers }) : undefined;
      return { response, receipt: close({ fault }) };
    }
    const [metered, passed] = answer.body.tee();
    const response = new Response(passed.pipeThrough(redactor(upstream.secrets)), { headers });
    return { response, receipt: meter(model, metered, timeouts, onEvent).then(close) };
  } catch (error) {
    return { response: undefined, receipt: close({ fault: unansweredFault(error, timeouts) }) };
  }
}

async function settle(
  { model, account, signal }: Route,
  { id, grant, input }: Reserved,
  reading: Reading,
  durationMs: number,
): Promise<Receipt> {
  const { usage, billedNanoUsd, fault } = reading;
  await account.settle(id, {
    usage: usage ?? (fault?.isFree ? NO_USAGE : undefined),
    billedNanoUsd,
    vendor: model.vendor,
    durationMs,
    fault: signal.aborted ? undefined : fault?.kind,
    holdMs: fault?.kind === "passing" && fault.isFree ? waitMsAfter(fault, 1) : undefined,
  });
  if (!usage) return { ...reading, isLowered: grant.isLowered };
  input.learn(usage);
  const cost = billedNanoUsd ?? callCost(usage, priceFor(model.tariff, usage, Date.now()));
  const worstCase = worstCaseCost(input.tokens, grant.outputTokens, model.tariff);
  return {
    ...reading,
    isLowered: grant.isLowered,
    fault: cost > worstCase ? overrunFault(cost, worstCase, billedNanoUsd !== undefined) : fault,
  };
}

function outgoingFor({ model, signal }: Route, { fields, headers, query = "" }: Call): Outgoing {
  const passed = [...headers].filter(([name]) => PASSED_HEADERS.test(name));
  return {
    path: paths[model.api] + query,
    fields,
    headers: { ...Object.fromEntries(passed), "content-type": "application/json" },
    signal,
  };
}

/** A caller that asks for less than the model's own limit has its reasons, and is never given more. */
function outputRange(
  model: Route["model"],
  fields: Fields,
): Pick<CallRequest, "outputTokens" | "leastOutputTokens" | "mostOutputTokens"> {
  const outputTokens = fields[outputLimitField(model)];
  if (typeof outputTokens !== "number")
    throw new Error("a request without an output limit has no worst case");
  return {
    outputTokens,
    leastOutputTokens: leastOutputTokens(fields),
    mostOutputTokens: outputTokens === model.maxOutputTokens ? model.ceilingTokens : undefined,
  };
}

function unsent(receipt: Receipt): Passage {
  return { response: undefined, receipt: Promise.resolve(receipt) };
}

function unansweredFault(error: unknown, { signal, elapsedMs }: Timeouts): Fault {
  if (error instanceof InputError) return { kind: "vendor", message: error.message, isFree: true };
  // The vendor may be at work on a call that was given up on this side.
  if (signal.aborted) return { ...connectionFault(signal.reason, elapsedMs), isFree: false };
  return connectionFault(error, elapsedMs);
}

function overrunFault(cost: number, worstCase: number, isVendorsFigure: boolean): Fault {
  const fix = isVendorsFigure
    ? "Give this model a higher price under prices"
    : "If it ignores the output limit, change the provider's output_limit_field";
  const message = `billed ${formatUsd(cost)} for a call that could cost ${formatUsd(worstCase)}. ${fix}`;
  return { kind: "vendor", isFree: false, message };
}
