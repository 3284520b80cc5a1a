/** What this machine has for a run's providers: where their calls would go, and what is missing. */

import { InputError } from "../../shared/base/errors.ts";
import { allModels, type Endpoint, type Settings } from "../../shared/events/settings.ts";
import type { RunState } from "../../shared/run/kind.ts";
import { type Address, findAccess, findAddress } from "../../shared/vendors/access.ts";
import { findKey } from "../../shared/vendors/keys.ts";
import { vendors } from "../../shared/vendors/vendors.ts";

/** A string says why there is none. On a fleet, the workers' own variables decide. */
export function tryAddress(endpoint: Endpoint, server?: string): Address | string {
  if (!server) return orWhyNot(() => findAddress(endpoint));
  return endpoint.baseUrl ? { url: endpoint.baseUrl } : "as the fleet's workers have it";
}

export function describeAddress(address: Address | string): string {
  if (typeof address === "string") return address;
  return address.variable ? `${address.url}, from ${address.variable}` : address.url;
}

export function endpointsIn(settings: Settings): Endpoint[] {
  return [...new Map(allModels(settings).map((model) => [model.vendor, model])).values()];
}

/** By provider, the addresses that came from this machine's variables. */
export function addressesFromVariables(settings: Settings): Record<string, string> {
  const found = endpointsIn(settings).flatMap((endpoint) => {
    const address = tryAddress(endpoint);
    return typeof address !== "string" && address.variable ? [[endpoint.vendor, address.url]] : [];
  });
  return Object.fromEntries(found);
}

/** A run that used a gateway must not go to the public API because a new shell lacks a variable. */
export function refuseLostAddress({ origin }: RunState, settings: Settings): void {
  for (const endpoint of endpointsIn(settings)) {
    const before = origin.addresses?.[endpoint.vendor];
    if (!before || endpoint.isOwnAddress || findAddress(endpoint).variable) continue;
    throw new InputError(
      `this run's calls to ${endpoint.vendor} went to ${before}, and would now go to ${findAddress(endpoint).url}. Export ${vendors.get(endpoint.vendor)?.addressVariable} as the address that you mean.`,
    );
  }
}

/** What to tell the user about each secret or address that cannot be found. */
export function missingKeys(settings: Settings, places: Record<string, string>): string[] {
  const missing = endpointsIn(settings).flatMap((endpoint) => {
    const access = orWhyNot(() => findAccess(endpoint));
    const where = places[`key:${endpoint.vendor}`] ?? endpoint.vendor;
    return typeof access === "string" ? [`${where}: ${access}`] : [];
  });
  const { webhookVariable } = settings.notify;
  if (webhookVariable && !findKey(webhookVariable))
    missing.push(
      `notify.webhook_env: ${webhookVariable} is not set. Export it, or put it in .env.`,
    );
  return missing;
}

function orWhyNot<T>(find: () => T): T | string {
  try {
    return find();
  } catch (error) {
    if (error instanceof InputError) return error.message;
    throw error;
  }
}
