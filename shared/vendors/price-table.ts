/** The maintained price table, @pydantic/genai-prices, as it was when installed. It never goes online. */
import { createRequire } from "node:module";
import type * as table from "@pydantic/genai-prices";
import type { Tariff } from "../base/money.ts";

export interface Listing {
  model: string;
  tariff: Tariff;
  contextTokens: number | undefined;
}

/** Loaded on first use: a run with scripted coders or its own prices never pays for it. */
const load = (): typeof table => createRequire(import.meta.url)("@pydantic/genai-prices");

export function lookUp(listedAs: string, model: string, nowMs: number): Listing | undefined {
  const found = load().calcPrice({}, model, { providerId: listedAs });
  return found ? toListing(found.model, nowMs) : undefined;
}

export function listModels(listedAs: string, nowMs: number): Listing[] {
  const models = load().findProvider({ providerId: listedAs })?.models ?? [];
  return models.flatMap((model) => (model.deprecated ? [] : (toListing(model, nowMs) ?? [])));
}

/** Undefined for a model that is not priced by the token, and so could not be metered. */
function toListing(model: table.ModelInfo, nowMs: number): Listing | undefined {
  const entries = Array.isArray(model.prices) ? model.prices : [{ prices: model.prices }];
  const current = entries.filter(
    ({ constraint }) =>
      constraint?.type !== "start_date" || Date.parse(constraint.start_date) <= nowMs,
  );
  if (
    !current.every(
      ({ prices }) =>
        prices.input_mtok !== undefined &&
        prices.output_mtok !== undefined &&
        !prices.requests_kcount,
    )
  ) {
    return undefined;
  }
  // An entry that holds all day replaces everything before it.
  const first = current.findLastIndex(({ constraint }) => constraint?.type !== "time_of_date");
  const tariff = current.slice(first).flatMap(({ constraint, prices }) => {
    const during: [number, number] | undefined =
      constraint?.type === "time_of_date"
        ? [parseMinute(constraint.start_time), parseMinute(constraint.end_time)]
        : undefined;
    return toTariff(prices).map((price) => ({ ...price, ...(during && { during }) }));
  });
  return first < 0 ? undefined : { model: model.id, tariff, contextTokens: model.context_window };
}

function toTariff(prices: table.ModelPrice): Tariff {
  const starts = Object.values(prices).flatMap((price) =>
    typeof price === "object" ? price.tiers.map(({ start }) => start) : [],
  );
  return [undefined, ...[...new Set(starts)].sort((a, b) => a - b)].map((aboveTokens) => {
    const of = (key: string): number | undefined => {
      const price = prices[key];
      if (typeof price !== "object") return price;
      return (
        price.tiers.findLast(({ start }) => aboveTokens !== undefined && start <= aboveTokens)
          ?.price ?? price.base
      );
    };
    const input = of("input_mtok") ?? 0;
    const price = {
      input,
      cachedInput: of("cache_read_mtok") ?? input,
      cacheWrite: of("cache_write_mtok") ?? input,
      output: of("output_mtok") ?? 0,
    };
    return aboveTokens === undefined ? price : { ...price, aboveTokens };
  });
}

function parseMinute(time: string): number {
  return (Date.parse(`1970-01-02T${time}`) / 60_000) % 1_440;
}
