/** Lists a notes folder, entering no symbolic link and no hidden folder. */
import * as fs from "node:fs";
import { join } from "node:path";
import { hasCode, InputError } from "../../../shared/base/errors.ts";
import { limits } from "../../../shared/base/limits.ts";
import { detectFormat } from "./note.ts";

/** Attachments and notes out of scope are listed too, so this is well above what may be in view. */
const MOST_ENTRIES = 10 * limits.problem.fileCount;

export interface Entry {
  /** Composed (NFC), as links and scopes are. */
  path: string;
  /** As the file system spells it. */
  stored: string;
  /** `closed` is what is never opened: a link, a device, anything hidden, an unreadable folder. */
  kind: "note" | "attachment" | "folder" | "closed";
}

/** Sorted by path. */
export function listFolder(folder: string): Entry[] {
  if (!fs.existsSync(folder)) throw new InputError(`the notes folder ${folder} does not exist`);
  if (!fs.statSync(folder).isDirectory()) {
    throw new InputError(`the notes folder ${folder} is not a folder`);
  }
  const entries: Entry[] = [{ path: ".", stored: ".", kind: "folder" }];
  for (const entry of entries) {
    if (entry.kind !== "folder") continue;
    try {
      for (const child of fs.readdirSync(join(folder, entry.stored), { withFileTypes: true })) {
        const stored = join(entry.stored, child.name);
        entries.push({ path: stored.normalize("NFC"), stored, kind: entryKind(child) });
      }
    } catch (error) {
      if (entry.path === "." || !hasCode(error, "EACCES", "EPERM", "ENOENT")) throw error;
      entry.kind = "closed";
    }
    if (entries.length > MOST_ENTRIES) {
      throw new InputError(`the notes folder ${folder} has more than ${MOST_ENTRIES} entries`);
    }
  }
  return entries.toSorted((a, b) => Number(a.path > b.path) - Number(a.path < b.path));
}

function entryKind(child: fs.Dirent): Entry["kind"] {
  if (child.name.startsWith(".")) return "closed";
  if (child.isDirectory()) return "folder";
  if (!child.isFile()) return "closed";
  return detectFormat(child.name) ? "note" : "attachment";
}

/** Undefined if it has gone, may not be read, or is too large. `onSize` may throw to refuse it. */
export function readEntry(
  folder: string,
  { stored }: Entry,
  onSize?: (bytes: number) => void,
): Buffer | undefined {
  let file: number | undefined;
  try {
    file = fs.openSync(join(folder, stored), fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK);
    const { size } = fs.fstatSync(file);
    onSize?.(size);
    return size > limits.problem.bytes ? undefined : fs.readFileSync(file);
  } catch (error) {
    if (hasCode(error, "EACCES", "EPERM", "ENOENT", "ELOOP")) return undefined;
    throw error;
  } finally {
    if (file !== undefined) fs.closeSync(file);
  }
}
