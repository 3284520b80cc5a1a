/** Reads a reply as it passes: what it used, how it ended, and what went wrong. */

import { createParser } from "eventsource-parser";
import { errorMessage } from "../../../shared/base/errors.ts";
import type { Usage } from "../../../shared/base/money.ts";
import type { Model } from "../../../shared/events/settings.ts";
import {
  type Ending,
  findCostlyTier,
  readStreamEnding,
  showsOutput,
  showsRefusal,
} from "./events.ts";
import { EARLY_MS, type Fault, rootCause, strayFault, streamFault } from "./faults.ts";
import type { Timeouts } from "./timeouts.ts";
import { asFinalEvent, meterFor, readBilledNanoUsd } from "./usage.ts";

export interface Reading {
  usage?: Usage | undefined;
  billedNanoUsd?: number | undefined;
  ending?: Ending | undefined;
  fault?: Fault | undefined;
  /** The answer came as one JSON value. */
  isUnstreamed?: boolean;
}

export async function meter(
  { api, vendor }: Model,
  stream: ReadableStream<Uint8Array>,
  timeouts: Timeouts,
  onEvent?: (event: unknown) => void,
): Promise<Reading> {
  const counts = meterFor(api);
  const reading: Reading = {};
  let isRefused = false;
  let dearTier: string | undefined;
  const see = (event: unknown): void => {
    counts.see(event);
    onEvent?.(event);
    timeouts.hasOutput ||= showsOutput(event);
    isRefused ||= showsRefusal(event);
    dearTier ??= findCostlyTier(event);
    reading.ending = readStreamEnding(event) ?? reading.ending;
    reading.fault ??= streamFault(event, timeouts.hasOutput);
    // OpenRouter chooses among hosts whose prices differ, and says what the call really cost.
    if (vendor === "openrouter") reading.billedNanoUsd ??= readBilledNanoUsd(event);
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
  let failure: Omit<Fault, "isFree"> = { kind: "passing", message: "the reply ended early" };
  try {
    for await (const chunk of stream) {
      timeouts.hear();
      const text = decoder.decode(chunk, { stream: true });
      if (whole !== undefined) whole += text;
      parser.feed(text);
    }
    const value = whole ? parseJson(whole) : undefined;
    if (whole && (value || /^\s*</.test(whole))) failure = strayFault(whole);
    if (value) {
      see(asFinalEvent(api, value));
      reading.isUnstreamed = true;
    }
  } catch (error) {
    failure = { kind: "passing", message: errorMessage(rootCause(error)) };
    reading.ending = counts.usage && reading.ending;
  }
  if (!reading.ending || reading.ending === "failed") {
    const isEarly = timeouts.elapsedMs < EARLY_MS && !timeouts.signal.aborted;
    reading.fault ??= { ...failure, isFree: isEarly && !timeouts.hasOutput };
  }
  // The listed price does not hold for this call, so its count is no use and all of it is charged.
  if (dearTier) return { fault: tierFault(dearTier) };
  return { ...reading, usage: counts.usage, ending: isRefused ? "refused" : reading.ending };
}

function tierFault(tier: string): Fault {
  const message = `it served a call in the ${tier} tier, which costs more than the listed price. Make the standard tier the default for this key`;
  return { kind: "vendor", message, isFree: false };
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
