/** Vendors' keys. They are read where a call is made, and go into no ledger, log or sandbox. */
import { existsSync, mkdirSync, renameSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { InputError } from "../base/errors.ts";
import { limits } from "../base/limits.ts";
import { readText } from "../base/user-files.ts";

export function configDir(): string {
  return (
    process.env.PAWL_CONFIG_DIR ||
    join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "pawl")
  );
}

const keysPath = (): string => join(configDir(), "keys.env");

export const DOT_ENV = ".env";

export interface Found {
  value: string;
  origin: string;
}

/** From the environment, else `.env` in the working directory, else the user's key file. */
export function findVariable(variable: string): Found | undefined {
  const places: [string, () => NodeJS.Dict<string>][] = [
    ["the environment", () => process.env],
    [DOT_ENV, () => readEnvFile(DOT_ENV)],
    [keysPath(), readKeysFile],
  ];
  for (const [origin, read] of places) {
    const value = read()[variable]?.trim();
    if (value) return { value, origin };
  }
  return undefined;
}

export function findKey(variable: string): { key: string; origin: string } | undefined {
  const found = findVariable(variable);
  if (!found) return undefined;
  return { key: checkedKey(found.value, `${variable} in ${found.origin}`), origin: found.origin };
}

export function storeKey(variable: string, key: string): string {
  const keys = { ...readKeysFile(), [variable]: checkedKey(key.trim(), "the key") };
  mkdirSync(configDir(), { recursive: true, mode: 0o700 });
  const draft = `${keysPath()}.${process.pid}`;
  writeFileSync(
    draft,
    Object.entries(keys)
      .map(([name, value]) => `${name}='${value}'\n`)
      .join(""),
    { mode: 0o600, flag: "wx" },
  );
  renameSync(draft, keysPath());
  return keysPath();
}

/** An HTTP client's complaint about a bad header would quote the key. */
export function checkedKey(key: string, what: string): string {
  if (/^[!-&(-~]+$/.test(key)) return key;
  throw new InputError(
    `${what} is empty, or holds a space, a quote or a character outside ASCII. Paste it again.`,
  );
}

function readKeysFile(): NodeJS.Dict<string> {
  if (existsSync(keysPath()) && statSync(keysPath()).mode & 0o077) {
    throw new InputError(`${keysPath()} can be read by other users. Run: chmod 600 on it.`);
  }
  return readEnvFile(keysPath());
}

/** A virtualenv is often called `.env` too. */
function readEnvFile(path: string): NodeJS.Dict<string> {
  return statSync(path, { throwIfNoEntry: false })?.isFile()
    ? parseEnv(readText(path, limits.configBytes))
    : {};
}
