/** Money is counted in whole billionths of a dollar, so that sums are exact. */
import { z } from "zod";

export const NanoUsd = z.int().nonnegative();

/** USD per million tokens. */
export const Price = z.object({ input: z.number(), cachedInput: z.number(), output: z.number() });
export type Price = z.infer<typeof Price>;

const tokens = z.int().nonnegative();
/** `input` leaves out the tokens that were read from a cache. */
export const Usage = z.object({ input: tokens, cachedInput: tokens, output: tokens });
export type Usage = z.infer<typeof Usage>;

export function costOf(usage: Usage, price: Price): number {
  const picoUsd = (part: keyof Usage): number => usage[part] * Math.round(price[part] * 1e6);
  return Math.ceil((picoUsd("input") + picoUsd("cachedInput") + picoUsd("output")) / 1000);
}

/** The most that a call can cost, however the vendor divides its input. */
export function worstCaseOf(inputTokens: number, outputTokens: number, price: Price): number {
  const dearest = { ...price, input: Math.max(price.input, price.cachedInput) };
  return costOf({ input: inputTokens, cachedInput: 0, output: outputTokens }, dearest);
}

export function toNanoUsd(usd: number): number {
  return Math.round(usd * 1e9);
}

export function toUsd(nanoUsd: number): number {
  return nanoUsd / 1e9;
}

export function formatUsd(nanoUsd: number): string {
  const usd = toUsd(nanoUsd);
  return `$${usd.toFixed(usd >= 1 ? 2 : 4).replace(/(\.\d\d\d*?)0+$/, "$1")}`;
}
