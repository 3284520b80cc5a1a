/** Chooses coders from the keys at hand. */

import { InputError } from "../../shared/base/errors.ts";
import { resolveEndpoint, resolveModel } from "../../shared/config/models.ts";
import type { UserConfig } from "../../shared/config/schemas/catalogue.ts";
import { loadUserConfig } from "../../shared/config/user-config.ts";
import type { Endpoint } from "../../shared/events/settings.ts";
import { findEndpointKey } from "../../shared/vendors/access.ts";

const FALLBACK = "anthropic/claude-sonnet-5-5";

/** One model for each vendor, in order of preference. */
const USUAL = [
  FALLBACK,
  "openai/gpt-6.1-sol",
  "gemini/gemini-3.8-flash",
  "deepseek/deepseek-v4-pro",
  "glm/GLM-5.3",
  "minimax/minimax-m3",
  "openrouter/anthropic/claude-sonnet-5.5",
];

/** Two vendors make for varied proposals. More would spread a small budget thin. */
const MOST_VENDORS = 2;

export function chooseModels(asked: string[] | undefined): string[] {
  const config = loadUserConfig();
  const names = asked?.length
    ? asked
    : pickModels(config, (endpoint) => Boolean(findEndpointKey(endpoint)));
  for (const name of names) {
    const model = resolveModel(config, name);
    if (typeof model === "string") throw new InputError(`--model ${name}: ${model}`);
  }
  return names;
}

/** With no key at all, the choice is one whose missing key is then reported. */
export function pickModels(config: UserConfig, hasKey: (endpoint: Endpoint) => boolean): string[] {
  if (config.default_models?.length) return config.default_models;
  const usable = [...Object.keys(config.prices), ...USUAL].filter((name) => {
    const vendor = vendorName(name);
    const endpoint = resolveEndpoint(config, vendor);
    if (typeof endpoint === "string" || config.enabled?.includes(vendor) === false) return false;
    return !endpoint.keyVariable || hasKey(endpoint);
  });
  const firsts = [...Map.groupBy(usable, vendorName).values()].flatMap((names) =>
    names.slice(0, 1),
  );
  return firsts.length > 0 ? firsts.slice(0, MOST_VENDORS) : [FALLBACK];
}

function vendorName(name: string): string {
  return name.split("/")[0] ?? "";
}
