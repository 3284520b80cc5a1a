/** What tells one peer's folders from another's, and how their config files are found and read. */
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import type { z } from "zod";
import { errorMessage, InputError } from "../../../../shared/base/errors.ts";
import { limits } from "../../../../shared/base/limits.ts";
import { displayPath, readText } from "../../../../shared/base/user-files.ts";
import { explain } from "../../../../shared/config/schemas/explain.ts";
import { parse, YamlLimitError } from "../../../../shared/config/yaml.ts";

export interface Format {
  name: string;
  evaluator: string;
  /** The program to improve, without its extension. */
  seed: string;
  /** Config files are named `<this>*.yaml`. */
  configPrefix: string;
  /** Like `standIns`, relative to the `python` folder. */
  runner: string;
  standIns: string[];
  read(folder: string, configPath: string | undefined): Settings;
}

export interface Settings {
  description: string | undefined;
  timeoutSeconds: number;
  /** For the runner. */
  flags: string[];
  notices: string[];
}

/** `choice` ends a sentence that tells the user which file it was. */
export function chooseConfig(
  folder: string,
  { configPrefix }: Format,
  names: string[],
  wanted: string | undefined,
): { path?: string; choice: string } {
  const configs = names.filter((name) => name.startsWith(configPrefix) && /\.ya?ml$/.test(name));
  if (wanted !== undefined) {
    const path = [resolve(folder, wanted), resolve(wanted)].find((place) => existsSync(place));
    if (path) return { path, choice: `with ${wanted}` };
    const fix = configs.length > 0 ? `Name one of ${configs.join(", ")}` : "Check the path";
    throw new InputError(`${displayPath(folder)}: there is no config file ${wanted}. ${fix}.`);
  }
  const name = configs.find((config) => config === `${configPrefix}.yaml`) ?? configs[0];
  if (!name) return { choice: "with no config file" };
  const others = configs.filter((config) => config !== name);
  const passedOver = others.length > 0 ? ` and not ${others.join(", ")}` : "";
  return { path: join(folder, name), choice: `with ${name}${passedOver}` };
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
    // Both peers let the last of two equal keys win.
    return parse(text, { uniqueKeys: false, merge: true, logLevel: "error" });
  } catch (error) {
    if (error instanceof YamlLimitError)
      throw new InputError(`${displayPath(path)}:${error.line}: ${error.message}.`);
    const cause = errorMessage(error).split(/:?\n/)[0];
    throw new InputError(`${displayPath(path)}: ${cause}. Check the indentation and the quotes.`);
  }
}
