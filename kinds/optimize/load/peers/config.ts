/** Finds and reads a peer's config file. */
import { existsSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import type { z } from "zod";
import { errorMessage, InputError } from "../../../../shared/base/errors.ts";
import { limits } from "../../../../shared/base/limits.ts";
import { listed } from "../../../../shared/base/text.ts";
import { displayPath, readText } from "../../../../shared/base/user-files.ts";
import { explain } from "../../../../shared/config/schemas/explain.ts";
import { parse, YamlLimitError } from "../../../../shared/config/yaml.ts";
import { folderFault } from "./peer.ts";

/**
 * Config files are named `<prefix>*.yaml`, or lie in a `configs` folder. `choice` ends a sentence
 * that tells the user which file it was.
 */
export function chooseConfig(
  folder: string,
  prefix: string,
  names: string[],
  wanted: string | undefined,
): { path?: string; choice: string } {
  const beside = names.filter((name) => name.startsWith(prefix) && isYaml(name));
  const inFolder = names.includes("configs/") ? readdirSync(join(folder, "configs")) : [];
  const filed = inFolder
    .filter(isYaml)
    .map((name) => `configs/${name}`)
    .toSorted();
  if (wanted !== undefined) {
    const path = [resolve(folder, wanted), resolve(wanted)].find((place) => existsSync(place));
    if (path) return { path, choice: `with ${wanted}` };
    const all = [...beside, ...filed];
    const fix = all.length > 0 ? `Name one of ${listed(all)}` : "Check the path";
    throw folderFault(folder, `there is no config file ${wanted}. ${fix}.`);
  }
  // Such a folder holds a config for each task, so a guess would describe the wrong task to coders.
  if (beside.length === 0 && filed.length > 1) {
    const fix = `Name one in a run file, as peer: {config: ${filed[0]}}.`;
    throw folderFault(folder, `there are several config files: ${listed(filed)}. ${fix}`);
  }
  const name = beside.find((config) => config === `${prefix}.yaml`) ?? beside[0] ?? filed[0];
  if (!name) return { choice: "with no config file" };
  const others = beside.filter((config) => config !== name);
  const passedOver = others.length > 0 ? ` and not ${others.join(", ")}` : "";
  return { path: join(folder, name), choice: `with ${name}${passedOver}` };
}

function isYaml(name: string): boolean {
  return /\.ya?ml$/.test(name);
}

/** Keys that the schema does not name steer the peer's own search, and are ignored. */
export function readConfig<T>(path: string | undefined, schema: z.ZodType<T>): T {
  if (path === undefined) return schema.parse({});
  const result = schema.safeParse(readYaml(path) ?? {}, { reportInput: true });
  if (result.success) return result.data;
  const faults = explain(result.error.issues).map(({ key, text }) =>
    [displayPath(path), key.join("."), text].filter(Boolean).join(": "),
  );
  throw new InputError(faults.join("\n"));
}

function readYaml(path: string): unknown {
  const text = readText(path, limits.configBytes);
  try {
    return parseAsPython(text);
  } catch (error) {
    if (error instanceof YamlLimitError)
      throw new InputError(`${displayPath(path)}:${error.line}: ${error.message}.`);
    const cause = errorMessage(error).split(/:?\n/)[0];
    throw new InputError(`${displayPath(path)}: ${cause}. Check the indentation and the quotes.`);
  }
}

const QUOTED_VALUE = /^( *[\w-]+: +)("(?:\\.|[^"\\])*"|'(?:''|[^'])*')/gms;

/**
 * The peers' parser lets the last of two equal keys win, and lets a quoted value go on in lines that
 * are not indented. Indenting such lines does not change the value.
 */
function parseAsPython(text: string): unknown {
  const options = { uniqueKeys: false, merge: true, logLevel: "error" } as const;
  try {
    return parse(text, options);
  } catch (error) {
    const indented = text.replace(
      QUOTED_VALUE,
      (_, key: string, value: string) =>
        key + value.replaceAll("\n", `\n${" ".repeat(key.length)}`),
    );
    if (error instanceof YamlLimitError || indented === text) throw error;
    return parse(indented, options);
  }
}
