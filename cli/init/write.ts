/** Puts a scaffold on disk, and never over anything. */
import { lstatSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { errorMessage, InputError } from "../../shared/base/errors.ts";
import type { Scaffold } from "./templates.ts";

/** The folder's files all become the problem's, so it may hold no others. */
export function checkVacant(dir: string): void {
  try {
    const stats = lstatSync(dir, { throwIfNoEntry: false });
    if (!stats || (stats.isDirectory() && readdirSync(dir).length === 0)) return;
  } catch (error) {
    throw unwritable(dir, error);
  }
  throw new InputError(
    `${dir} already exists, and init overwrites nothing. Edit what is there, remove it, or choose another --dir.`,
  );
}

export function writeScaffold(dir: string, scaffold: Scaffold): string[] {
  try {
    mkdirSync(dir, { recursive: true });
    return Object.entries(scaffold).map(([name, text]) => {
      writeFileSync(join(dir, name), text, { flag: "wx" });
      return join(dir, name);
    });
  } catch (error) {
    throw unwritable(dir, error);
  }
}

function unwritable(dir: string, error: unknown): InputError {
  return new InputError(`cannot write to ${dir}: ${errorMessage(error)}. Choose another --dir.`);
}
