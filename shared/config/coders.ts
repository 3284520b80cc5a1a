/** A run file's coders, with their scripts. */
import type { Files } from "../base/files.ts";
import type { Coder, ScriptedAgent } from "../events/settings.ts";
import { readAgent } from "./agents.ts";
import { type Catalogue, mergeCatalogues } from "./models.ts";
import { CoderEntry } from "./schemas/agents.ts";
import type { Common } from "./schemas/common.ts";
import { loadScript } from "./script.ts";
import { toCap } from "./settings.ts";
import { type Key, locate, type Source } from "./source.ts";
import { loadUserConfig } from "./user-config.ts";

interface Staff {
  catalogue: Catalogue;
  entries: CoderEntry[];
  coders: Coder[];
  blobs: Buffer[];
}

interface Options {
  /** What scripts edit, in a run that has a candidate. */
  candidate?: Files;
  /** The keys of a coder that mean nothing in this kind of run. */
  unusedKeys?: string[];
  /** The run only judges what the user has brought. */
  hasNoCoders?: boolean | undefined;
}

export function readCoders(
  source: Source,
  file: Common,
  { candidate, unusedKeys = [], hasNoCoders }: Options = {},
): Staff {
  const user = loadUserConfig();
  const catalogue = mergeCatalogues(user, file);
  if (hasNoCoders) return { catalogue, entries: [], coders: [], blobs: [] };
  const defaults = user.default_models?.map((model, index) =>
    CoderEntry.parse({ id: `coder-${index + 1}`, model }),
  );
  const entries = file.coders?.length ? file.coders : defaults;
  if (!entries?.length)
    throw source.fault(
      ["coders"],
      'missing. Add one, or choose defaults with "pawl models --pick".',
    );

  const blobs: Buffer[] = [];
  const coders = new Map<string, Coder>();
  for (const [index, entry] of entries.entries()) {
    const key = ["coders", index];
    source.noticeUnused(key, ["sandbox", "sandbox_network", ...unusedKeys]);
    const staffing =
      entry.adapter === "scripted"
        ? { agent: scriptedAgent(source, key, entry.script, blobs, candidate), otherModels: [] }
        : readAgent(source, catalogue, entry, key);
    for (let copy = 1; copy <= entry.count; copy++) {
      const id = entry.count > 1 ? `${entry.id}-${copy}` : entry.id;
      if (coders.has(id)) {
        throw source.fault([...key, "id"], `duplicate coder id "${id}". Give each coder its own.`);
      }
      coders.set(id, {
        id,
        ...staffing,
        strategies: entry.strategy ?? [],
        cap: toCap(entry.budget_usd, entry.budget_tokens),
        image: entry.sandbox_image,
      });
    }
  }
  return { catalogue, entries, coders: [...coders.values()], blobs };
}

/** Adds the script's items to `blobs`. */
export function scriptedAgent(
  source: Source,
  key: Key,
  path: string | undefined,
  blobs: Buffer[],
  candidate?: Files,
): ScriptedAgent {
  if (!path) throw source.fault([...key, "script"], "missing. Name a JSON array of candidates.");
  const script = loadScript(locate(source, [...key, "script"], path), candidate);
  for (const blob of script.blobs) blobs.push(blob);
  return { adapter: "scripted", script: script.items, cues: script.cues };
}

/** Where the user would look to learn why each vendor's key is wanted. */
export function keyPlaces(
  source: Source,
  file: Common,
  entries: CoderEntry[],
  others: { model: string | undefined; key: Key }[],
): Record<string, string> {
  const named = entries.flatMap(({ model = [], stronger_model: stronger }, index) => [
    { model: stronger, key: ["coders", index, "stronger_model"] },
    ...model.map((each) => ({ model: each, key: ["coders", index, "model"] })),
  ]);
  return Object.fromEntries(
    [...others, ...named].flatMap(({ model, key }) => {
      const [vendor] = model?.split("/") ?? [];
      if (!vendor) return [];
      const isOwn = file.providers[vendor]?.api_key_env;
      return [[`key:${vendor}`, source.where(isOwn ? ["providers", vendor, "api_key_env"] : key)]];
    }),
  );
}
