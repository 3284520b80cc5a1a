/** Checks on the files that an agent hands in, worded for that agent. */
import type { z } from "zod";
import { errorMessage } from "../base/errors.ts";
import { confine, type Files } from "../base/files.ts";
import { isReserved } from "../base/scope.ts";
import { explain, type Fault } from "../config/schemas/explain.ts";

const MOST_FAULTS = 20;

/** The first link, or path that is reserved or leads outside. */
export function strayIn(files: Files): string | undefined {
  return files
    .entries()
    .find(([path, { mode }]) => confine(path) !== path || isReserved(path) || mode === "link")?.[0];
}

/** A string says what is wrong with the YAML file `name`, whose value `parse` gives. */
export function readAs<Parsed extends object>(
  name: string,
  schema: z.ZodType<Parsed>,
  parse: () => unknown,
): Parsed | string {
  let value: unknown;
  try {
    value = parse();
  } catch (error) {
    return `${name} is not YAML: ${errorMessage(error)}`;
  }
  const parsed = schema.safeParse(value, { reportInput: true });
  return parsed.success ? parsed.data : wordFaults(name, explain(parsed.error.issues));
}

export function wordFaults(name: string, faults: Fault[]): string {
  const lines = faults
    .slice(0, MOST_FAULTS)
    .map(({ key, text }) => `${key.map(String).join(".")}: ${text}`);
  return `${name} has faults:\n${lines.join("\n")}`;
}
