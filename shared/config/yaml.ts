/** YAML for code that every command loads. The library is some 70 modules, so it waits for its first use. */
import { createRequire } from "node:module";
import type * as Yaml from "yaml";

const require = createRequire(import.meta.url);

function deferred<Name extends "parse" | "stringify">(name: Name): (typeof Yaml)[Name] {
  return (...args: unknown[]) => require("yaml")[name](...args);
}

export const parse = deferred("parse");
export const stringify = deferred("stringify");
