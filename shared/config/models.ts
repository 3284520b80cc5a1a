/** From `provider/model` to an endpoint and a price: the run file's, the user's, or the built-in. */
import type { Endpoint, Model } from "../run/settings.ts";
import { didYouMean } from "../text.ts";
import { lookUp } from "../vendors/price-table.ts";
import { vendors } from "../vendors/vendors.ts";
import type { UserConfig } from "./schemas/catalogue.ts";

export type Catalogue = Pick<UserConfig, "providers" | "prices">;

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
export function endpointOf(catalogue: Catalogue, vendor: string): Endpoint | string {
  const entry = Object.hasOwn(catalogue.providers, vendor)
    ? catalogue.providers[vendor]
    : undefined;
  const known = vendors.get(vendor);
  const baseUrl = entry?.base_url ?? known?.baseUrl;
  if (!baseUrl) {
    const lines = `providers:\n  ${vendor}: { api: chat, base_url: "https://.../v1", api_key_env: MY_KEY }`;
    const guess = entry ? "" : didYouMean(vendor, vendorNames(catalogue));
    return `${entry ? `the provider "${vendor}" has no base_url` : `no provider is named "${vendor}"`}.${guess || ` Add:\n${lines}`}`;
  }
  return {
    vendor,
    baseUrl,
    api: entry?.api ?? known?.api ?? "chat",
    keyVariable: entry?.api_key_env ?? known?.keyVariable,
    outputLimitField: entry?.output_limit_field ?? known?.outputLimitField ?? "max_tokens",
    maxConcurrent: entry?.max_concurrent,
    extraBody: known?.extraBody ?? {},
    isSubscription: known?.isSubscription,
  };
}

export function modelOf(catalogue: Catalogue, name: string | undefined): Model | string {
  const [, vendor, model] = /^([^/]+)\/(.+)$/.exec(name ?? "") ?? [];
  if (!name || !vendor || !model)
    return 'must be provider/model, such as anthropic/claude-sonnet-5-5. "pawl models" lists some.';
  const endpoint = endpointOf(catalogue, vendor);
  if (typeof endpoint === "string") return endpoint;

  if (endpoint.isSubscription)
    return { ...endpoint, model, tariff: [{ input: 0, cachedInput: 0, cacheWrite: 0, output: 0 }] };

  const listedAs = vendors.get(vendor)?.listedAs;
  const listing = listedAs ? lookUp(listedAs, model, Date.now()) : undefined;
  const own = catalogue.prices[name];
  if (!own && !listing) {
    const lines = `prices:\n  ${name}: { input: 2, output: 10 }   # USD per million tokens; 0 is allowed`;
    return `has no price, so the budget could not be held. Add its own:\n${lines}`;
  }
  const tariff = own && [
    {
      input: own.input,
      cachedInput: own.cached_input ?? own.input,
      // Both vendors that charge for writing to a cache charge this much.
      cacheWrite: own.cache_write ?? own.input * (endpoint.api === "chat" ? 1 : 1.25),
      output: own.output,
    },
  ];
  return {
    ...endpoint,
    model,
    tariff: tariff ?? listing?.tariff ?? [],
    contextTokens: listing?.contextTokens,
  };
}
