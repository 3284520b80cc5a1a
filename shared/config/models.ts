/** From `provider/model` to an endpoint and a price: the run file's, the user's, or the built-in. */

import type { Tariff } from "../base/money.ts";
import { didYouMean } from "../base/text.ts";
import type { Endpoint, Model } from "../events/settings.ts";
import { describeModel } from "../vendors/model-table.ts";
import { type Listing, lookUp } from "../vendors/price-table.ts";
import { isClaude, vendors } from "../vendors/vendors.ts";
import type { UserConfig } from "./schemas/catalogue.ts";
import { configPath } from "./user-config.ts";

export type Catalogue = Pick<UserConfig, "providers" | "prices">;

/** Both vendors that charge for writing to a cache charge this many times the price of input. */
const CACHE_WRITE = 1.25;

/** Later catalogues win, key by key within a provider. */
export function mergeCatalogues(...catalogues: Catalogue[]): Catalogue {
  const providers = new Map<string, Catalogue["providers"][string]>();
  for (const [name, entry] of catalogues.flatMap((each) => Object.entries(each.providers))) {
    const given = Object.entries(entry).filter(([, value]) => value !== undefined);
    providers.set(name, { ...(providers.get(name) ?? entry), ...Object.fromEntries(given) });
  }
  return {
    providers: Object.fromEntries(providers),
    prices: Object.assign({}, ...catalogues.map(({ prices }) => prices)),
  };
}

export function vendorNames({ providers }: Catalogue): string[] {
  return [...new Set([...vendors.keys(), ...Object.keys(providers)])];
}

/** A string is the reason why there is none, with its fix. */
export function resolveEndpoint(catalogue: Catalogue, vendor: string): Endpoint | string {
  const entry = Object.hasOwn(catalogue.providers, vendor)
    ? catalogue.providers[vendor]
    : undefined;
  const known = vendors.get(vendor);
  if (!known && !entry?.base_url) {
    const lines = `providers:\n  ${vendor}: { api: chat, base_url: "https://.../v1", api_key_env: MY_KEY }`;
    const guess = entry ? "" : didYouMean(vendor, vendorNames(catalogue));
    return `${entry ? `the provider "${vendor}" has no base_url` : `no provider is named "${vendor}"`}.${guess || ` Add:\n${lines}`}`;
  }
  if (entry?.api_key_command && entry.api_key_env)
    return `the provider "${vendor}" has both api_key_env and api_key_command. Keep one.`;
  const keyCommand = entry?.api_key_command ? ["sh", "-c", entry.api_key_command] : undefined;
  return {
    vendor,
    baseUrl: entry?.base_url ?? known?.baseUrl,
    isOwnAddress: entry?.base_url ? true : undefined,
    api: entry?.api ?? known?.api ?? "chat",
    keyVariable: keyCommand ? undefined : (entry?.api_key_env ?? known?.keyVariable),
    keyCommand,
    cloud: known?.cloud,
    headers: entry?.headers,
    silenceMs: entry?.silence_seconds ? entry.silence_seconds * 1000 : known?.silenceMs,
    outputLimitField: entry?.output_limit_field ?? known?.outputLimitField ?? "max_tokens",
    maxConcurrent: entry?.max_concurrent,
    extraBody: known?.extraBody ?? {},
    isSubscription: known?.isSubscription,
  };
}

export function resolveModel(catalogue: Catalogue, name: string | undefined): Model | string {
  const [, vendor, model] = /^([^/]+)\/(.+)$/.exec(name ?? "") ?? [];
  if (!name || !vendor || !model)
    return 'must be provider/model, such as anthropic/claude-sonnet-5-5. "pawl models" lists some.';
  const endpoint = resolveEndpoint(catalogue, vendor);
  if (typeof endpoint === "string") return endpoint;
  if (endpoint.cloud && !isClaude(model))
    return `${vendor} serves only Claude models here. For another, add a provider with that cloud's OpenAI-compatible address.`;
  if (endpoint.isSubscription)
    return { ...endpoint, model, tariff: [{ input: 0, cachedInput: 0, cacheWrite: 0, output: 0 }] };

  const listing = findListing(vendor, model);
  const own = catalogue.prices[name];
  const tariff = own ? ownTariff(own, { ...endpoint, model }, listing) : listing?.tariff;
  if (tariff) return { ...endpoint, model, tariff, contextTokens: listing?.contextTokens };
  const lines = `prices:\n  ${name}: { input: DOLLARS, output: DOLLARS }   # for a million tokens; 0 is allowed`;
  return `has no price, so the budget could not be held. Put the vendor's own in the run file, or in ${configPath()}:\n${lines}`;
}

/** The price table knows more about prices, and the model table knows the newest models first. */
function findListing(vendor: string, model: string): Listing | undefined {
  const { listedAs, cloud } = vendors.get(vendor) ?? {};
  if (!listedAs) return undefined;
  const listing = lookUp(listedAs, model, Date.now()) ?? describeModel(vendor, model)?.listing;
  // Vertex charges a tenth more than the listed price everywhere but at its global endpoint.
  const factor = cloud === "vertex" && process.env.CLOUD_ML_REGION !== "global" ? 1.1 : 1;
  const tariff = listing?.tariff.map((price) => ({
    ...price,
    input: price.input * factor,
    cachedInput: price.cachedInput * factor,
    // Some entries leave out what Claude charges for writing to its cache.
    cacheWrite:
      Math.max(price.cacheWrite, isClaude(model) ? price.input * CACHE_WRITE : 0) * factor,
    output: price.output * factor,
  }));
  return listing && tariff && { ...listing, tariff };
}

function ownTariff(
  own: Catalogue["prices"][string],
  { api, model }: Pick<Model, "api" | "model">,
  listing: Listing | undefined,
): Tariff {
  const chargesForWrites =
    listing?.tariff.some(({ input, cacheWrite }) => cacheWrite > input) ??
    (api !== "chat" || isClaude(model));
  return [
    {
      input: own.input,
      cachedInput: own.cached_input ?? own.input,
      cacheWrite: own.cache_write ?? own.input * (chargesForWrites ? CACHE_WRITE : 1),
      output: own.output,
    },
  ];
}
