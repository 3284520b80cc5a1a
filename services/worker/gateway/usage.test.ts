import * as fc from "fast-check";
import { describe, expect } from "vitest";
import { property } from "../../../test/support/properties.ts";
import { asFinalEvent, meterFor } from "./usage.ts";

describe("a vendor's usage", () => {
  const details = ({ cachedInput, cacheWrite }) => ({
    cached_tokens: cachedInput,
    cache_write_tokens: cacheWrite,
  });
  const allInput = ({ input, cachedInput, cacheWrite }) => input + cachedInput + cacheWrite;
  const REPLIES = {
    chat: (used) => ({
      usage: {
        prompt_tokens: allInput(used),
        completion_tokens: used.output,
        prompt_tokens_details: details(used),
      },
    }),
    responses: (used) => ({
      status: "completed",
      usage: {
        input_tokens: allInput(used),
        output_tokens: used.output,
        input_tokens_details: details(used),
      },
    }),
    messages: (used) => ({
      usage: {
        ...{ input_tokens: used.input, output_tokens: used.output },
        ...{
          cache_read_input_tokens: used.cachedInput,
          cache_creation_input_tokens: used.cacheWrite,
        },
      },
    }),
  };
  const api = fc.constantFrom(...Object.keys(REPLIES));
  const usageOf = (count) =>
    fc.record({ input: count, cachedInput: count, cacheWrite: count, output: count });
  const metered = (name, used, others = []) => {
    const meter = meterFor(name);
    for (const event of [...others, asFinalEvent(name, REPLIES[name](used)), ...others])
      meter.see(event);
    return meter.usage;
  };

  property(
    "is read from its final event, among any others",
    [api, usageOf(fc.nat()), fc.array(fc.jsonValue({ maxDepth: 1 }), { maxLength: 3 })],
    (name, used, others) => expect(metered(name, used, others)).toEqual(used),
  );

  const odd = fc.constantFrom(0, 7, 7, 7, -1, 0.5, 1e300, "7", null);
  property("is whole and not negative, or is not believed", [api, usageOf(odd)], (name, used) => {
    for (const count of Object.values(metered(name, used) ?? {}))
      expect(Number.isSafeInteger(count) && count >= 0).toBe(true);
  });
});
