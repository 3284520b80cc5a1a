/** Chooses coders from the keys at hand. */
import { endpointOf, modelOf } from "../../shared/config/models.ts";
import type { UserConfig } from "../../shared/config/schemas/catalogue.ts";
import { loadUserConfig } from "../../shared/config/user-config.ts";
import { InputError } from "../../shared/errors.ts";
import { findKey } from "../../shared/vendors/keys.ts";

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
  const names = asked?.length ? asked : pickModels(config, (name) => Boolean(findKey(name)));
  for (const name of names) {
    const model = modelOf(config, name);
    if (typeof model === "string") throw new InputError(`--model ${name}: ${model}`);
  }
  return names;
}

/** With no key at all, the choice is one whose missing key is then reported. */
export function pickModels(config: UserConfig, hasKey: (variable: string) => boolean): string[] {
  if (config.default_models?.length) return config.default_models;
  const usable = [...Object.keys(config.prices), ...USUAL].filter((name) => {
    const vendor = vendorOf(name);
    const endpoint = endpointOf(config, vendor);
    if (typeof endpoint === "string" || config.enabled?.includes(vendor) === false) return false;
    return !endpoint.keyVariable || hasKey(endpoint.keyVariable);
  });
  const firsts = [...Map.groupBy(usable, vendorOf).values()].flatMap((names) => names.slice(0, 1));
  return firsts.length > 0 ? firsts.slice(0, MOST_VENDORS) : [FALLBACK];
}

function vendorOf(name: string): string {
  return name.split("/")[0] ?? "";
}
