/** Reads a folder into the bytes that a run will freeze. */
import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { hasCode, InputError, LimitError, messageOf } from "../errors.ts";
import { type File, type Files, tally } from "../files.ts";
import { modeOf } from "../folder.ts";
import { limits } from "../limits.ts";
import { isWithin } from "../sandbox/toolchains.ts";
import { displayPath } from "./source.ts";

/** A folder that holds one of these is a virtualenv or a run directory. */
const LEFT_OUT_MARKERS = ["pyvenv.cfg", "ledger.db"];

/**
 * `isWanted` is asked about each file, and about each folder with a slash at its end. A link inside
 * the folder counts as the file that it names. One that leaves it is refused.
 */
export function readProblemFolder(folder: string, isWanted: (path: string) => boolean): Files {
  const root = realpathSync(folder);
  const fault = (path: string, text: string): InputError =>
    new InputError(`${displayPath(join(folder, path))}: ${text}`);
  const count = tally(limits.problem);
  const found = new Map<string, File["mode"]>();

  const walk = (prefix: string, ancestors: string[]): void => {
    const names = readdirSync(join(root, prefix));
    if (names.length === 0 && prefix) found.set(prefix.slice(0, -1), "folder");
    for (const path of names.map((name) => prefix + name)) {
      const stats = existsSync(join(root, path)) ? statSync(join(root, path)) : undefined;
      if (!isWanted(stats?.isDirectory() ? `${path}/` : path)) continue;
      if (!stats) throw fault(path, "is a broken link. Remove it.");
      const real = realpathSync(join(root, path));
      if (LEFT_OUT_MARKERS.some((marker) => existsSync(join(real, marker)))) continue;
      if (!isWithin(root, real)) {
        throw fault(
          path,
          `is a link that leaves the problem, to ${real}. Copy it in, or list it under "data".`,
        );
      }
      if (ancestors.includes(real)) throw fault(path, "is a link to its own parent. Remove it.");
      if (stats.isDirectory()) walk(`${path}/`, [...ancestors, real]);
      if (!stats.isFile()) continue;
      count(path, stats.size);
      found.set(path, modeOf(stats.mode));
    }
  };

  try {
    walk("", [root]);
    const read = (path: string, mode: File["mode"]): Buffer =>
      mode === "folder" ? Buffer.alloc(0) : readFileSync(join(root, path));
    return new Map([...found].map(([path, mode]) => [path, { mode, bytes: read(path, mode) }]));
  } catch (error) {
    if (error instanceof LimitError)
      throw fault("", `${error.message}. List large files under "data".`);
    if (hasCode(error, "EACCES")) throw fault("", `${messageOf(error)}. Check its permissions.`);
    throw error;
  }
}
