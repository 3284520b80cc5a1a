/** The user's own defaults, which a run file's entries override. */
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { limits } from "../base/limits.ts";
import { readText } from "../base/user-files.ts";
import { configDir } from "../vendors/keys.ts";
import { UserConfig } from "./schemas/catalogue.ts";
import { Source } from "./source.ts";
import { parseDocument } from "./yaml.ts";

export const configPath = (): string => join(configDir(), "config.yaml");

export function loadUserConfig(): UserConfig {
  return existsSync(configPath())
    ? new Source(configPath()).parse(UserConfig)
    : UserConfig.parse({});
}

/** Sets one key, and keeps the user's comments and the rest of the file. */
export function saveUserConfig<Key extends keyof UserConfig>(
  key: Key,
  value: UserConfig[Key],
): string {
  loadUserConfig();
  const document = parseDocument(
    existsSync(configPath()) ? readText(configPath(), limits.configBytes) : "",
  );
  document.set(key, value);
  mkdirSync(configDir(), { recursive: true, mode: 0o700 });
  writeFileSync(configPath(), document.toString());
  return configPath();
}
