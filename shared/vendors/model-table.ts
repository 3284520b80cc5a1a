/** What each model can do, from the catalogue in @earendil-works/pi-ai as it was when installed. */
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import type { Api, Model } from "@earendil-works/pi-ai";
import type { Price } from "../base/money.ts";
import type { Listing } from "./price-table.ts";
import { isClaude, vendors } from "./vendors.ts";

type Entry = Model<Api>;

export interface Description {
  outputTokens: number;
  isReasoning: boolean;
  /** The values of `effort` that it takes. */
  efforts: string[];
  /** Undefined where the catalogue's price is zero, which there means a plan or an unknown price. */
  listing: Listing | undefined;
}

const LEVELS = ["off", "minimal", "low", "medium", "high", "xhigh", "max"] as const;

/** Behind a gateway of the user's own, a model usually keeps the name that its maker gave it. */
const MAKERS: [name: RegExp, describedAs: string][] = [
  [/^claude-/, "anthropic"],
  [/^gpt-/, "openai"],
  [/^gemini-/, "google"],
];

export function describeModel(vendor: string, model: string): Description | undefined {
  const describedAs =
    vendors.get(vendor)?.describedAs ?? MAKERS.find(([name]) => name.test(model))?.[1];
  // Vertex writes an @ before a model's date.
  const id = model.toLowerCase().replace("@", "-");
  const entry = entriesFor(describedAs).find((each) => each.id.toLowerCase() === id);
  return (
    entry && {
      outputTokens: entry.maxTokens,
      isReasoning: entry.reasoning,
      efforts: listEfforts(entry),
      listing: toListing(entry),
    }
  );
}

export function describedModels(vendor: string): string[] {
  return entriesFor(vendors.get(vendor)?.describedAs).map(({ id }) => id);
}

/** Only the one vendor's data is loaded, and none of the package's clients. */
function entriesFor(describedAs: string | undefined): Entry[] {
  if (!describedAs) return [];
  const url = import.meta.resolve(`@earendil-works/pi-ai/providers/${describedAs}.models`);
  const exported = createRequire(import.meta.url)(fileURLToPath(url));
  return Object.values(exported[`${describedAs.toUpperCase().replaceAll("-", "_")}_MODELS`]);
}

/** In the catalogue, null marks a level that the model lacks, and the top two must be named. */
function listEfforts({ id, reasoning, thinkingLevelMap: named }: Entry): string[] {
  // The older Claude models think under a budget of tokens, and name no level.
  if (!reasoning || (isClaude(id) && !named)) return [];
  return LEVELS.filter((level) => {
    if (named?.[level] === null || (level === "minimal" && isClaude(id))) return false;
    return named?.[level] !== undefined || !["xhigh", "max"].includes(level);
  }).map((level) => (level === "off" ? "none" : level));
}

function toListing({ id, cost, contextWindow }: Entry): Listing | undefined {
  if (cost.input <= 0 || cost.output <= 0) return undefined;
  const priceOf = ({ input, output, cacheRead, cacheWrite }: Entry["cost"]): Price => ({
    input,
    cachedInput: cacheRead || input,
    cacheWrite: cacheWrite || input,
    output,
  });
  const tiers = (cost.tiers ?? []).map((tier) => ({
    ...priceOf(tier),
    aboveTokens: tier.inputTokensAbove,
  }));
  return { model: id, tariff: [priceOf(cost), ...tiers], contextTokens: contextWindow };
}
