/** Files that a user names: how one is read, and how its path is shown. */
import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import { relative } from "node:path";
import { hasCode, InputError } from "./errors.ts";
import { formatBytes } from "./limits.ts";
import { decodeText } from "./text.ts";

export function readText(path: string, limitBytes: number): string {
  const fault = (text: string): InputError => new InputError(`${displayPath(path)}: ${text}`);
  try {
    const stats = statSync(path);
    if (!stats.isFile())
      throw fault(
        "is a folder. Give the file itself: for a run, a run file such as examples/offline.yaml.",
      );
    if (stats.size > limitBytes) throw fault(`is past the limit of ${formatBytes(limitBytes)}.`);
    const bytes = readFileSync(path);
    if (!isUtf8(bytes)) throw fault("is not UTF-8. Save it as UTF-8.");
    return decodeText(bytes);
  } catch (error) {
    if (hasCode(error, "ENOENT", "ENOTDIR")) throw fault("no such file. Check the path.");
    if (hasCode(error, "EACCES")) throw fault("cannot be read. Check its permissions.");
    throw error;
  }
}

/** Relative to the working directory where that is shorter. */
export function displayPath(path: string): string {
  const short = relative(process.cwd(), path) || ".";
  return short.startsWith("..") ? path : short;
}
