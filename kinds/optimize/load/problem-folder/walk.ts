/** Reads a folder into the bytes that a run will freeze. */
import {
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  statSync,
} from "node:fs";
import { dirname, join, relative } from "node:path";
import { errorMessage, hasCode, InputError, LimitError } from "../../../../shared/base/errors.ts";
import { type File, type Files, tally } from "../../../../shared/base/files.ts";
import { toFileMode } from "../../../../shared/base/folder.ts";
import { limits } from "../../../../shared/base/limits.ts";
import { displayPath } from "../../../../shared/base/user-files.ts";
import { isWithin } from "../../../../shared/sandbox/toolchains.ts";

/** A folder that holds all of one of these lists is a Python environment or a run directory. */
const LEFT_OUT_MARKERS = [["pyvenv.cfg"], ["conda-meta"], ["ledger.db", "ledger.jsonl"]];

export interface Choice {
  /** Asked about each file, and about each folder with a slash at its end. */
  isWanted(path: string): boolean;
  /** Whether this link counts as what it names. Any other stays a link, and so discloses nothing. */
  isFollowed?(path: string): boolean;
  /** Git tracks links that lead nowhere, or anywhere. In a plain folder they are mistakes. */
  allowsAnyLink?: boolean;
}

export function readProblemFolder(
  folder: string,
  { isWanted, isFollowed, allowsAnyLink }: Choice,
): Files {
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
      const real = stats && realpathSync(join(root, path));
      if (
        real &&
        LEFT_OUT_MARKERS.some((names) => names.every((name) => existsSync(join(real, name))))
      )
        continue;
      const staysLink = lstatSync(join(root, path)).isSymbolicLink() && !isFollowed?.(path);
      if (!real && !allowsAnyLink) throw fault(path, "is a broken link. Remove it.");
      if (real && !isWithin(root, real) && !(staysLink && allowsAnyLink)) {
        throw fault(
          path,
          `is a link that leaves the problem, to ${real}. Copy it in, or list it under "data".`,
        );
      }
      if (staysLink || !stats || !real) {
        found.set(path, "link");
        continue;
      }
      if (ancestors.includes(real)) throw fault(path, "is a link to its own parent. Remove it.");
      if (stats.isDirectory()) walk(`${path}/`, [...ancestors, real]);
      if (!stats.isFile()) continue;
      count(path, stats.size);
      found.set(path, toFileMode(stats.mode));
    }
  };

  try {
    walk("", [root]);
    const read = (path: string, mode: File["mode"]): Buffer => {
      const at = join(root, path);
      if (mode !== "link") return mode === "folder" ? Buffer.alloc(0) : readFileSync(at);
      // The files will be somewhere else, so a link among them must be relative.
      const target = readlinkSync(at);
      return Buffer.from(isWithin(root, target) ? relative(dirname(at), target) : target);
    };
    return new Map([...found].map(([path, mode]) => [path, { mode, bytes: read(path, mode) }]));
  } catch (error) {
    if (error instanceof LimitError)
      throw fault("", `${error.message}. List large files under "data".`);
    if (hasCode(error, "EACCES")) throw fault("", `${errorMessage(error)}. Check its permissions.`);
    throw error;
  }
}
