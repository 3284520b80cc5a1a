/** Changes several of the user's files, so that a failure part of the way leaves them all as they were. */
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { errorMessage, hasCode, InputError } from "../../shared/base/errors.ts";
import type { File } from "../../shared/base/files.ts";

export interface Write extends File {
  place: string;
  /** Absent for a new file, which gets the usual ones. */
  permissions?: number;
}

/** All the places are absolute, and under `root`. A folder that the removals empty goes too. */
export function writeAll(root: string, removed: string[], writes: Write[]): void {
  if (removed.length + writes.length === 0) return;
  fs.mkdirSync(root, { recursive: true });
  const scratch = fs.mkdtempSync(join(root, ".pawl-export-"));
  const undo: (() => void)[] = [];
  const move = (from: string, to: string): void => {
    fs.renameSync(from, to);
    undo.push(() => fs.renameSync(to, from));
  };
  const setAside = (place: string): void => move(place, join(scratch, `old-${undo.length}`));
  try {
    // Every byte is on the disk before the first of the user's files is touched.
    for (const [index, write] of writes.entries()) stage(join(scratch, `${index}`), write);
    for (const place of removed) {
      setAside(place);
      for (let at = dirname(place); at !== root && isEmptyFolder(at); at = dirname(at))
        setAside(at);
    }
    for (const [index, { place }] of writes.entries()) {
      const made = fs.mkdirSync(dirname(place), { recursive: true });
      if (made) undo.push(() => fs.rmSync(made, { recursive: true }));
      const old = fs.lstatSync(place, { throwIfNoEntry: false });
      if (old?.isDirectory())
        throw new Error(`${place} is a folder, where the champion has a file`);
      if (old) setAside(place);
      move(join(scratch, `${index}`), place);
    }
  } catch (error) {
    // If this fails too, the scratch folder stays, since it then holds the user's files.
    for (const step of undo.toReversed()) step();
    fs.rmSync(scratch, { recursive: true });
    const fix = hasCode(error, "EACCES", "EPERM") ? " Check the permissions of its folder." : "";
    throw new InputError(`nothing was changed, because ${errorMessage(error)}.${fix}`);
  }
  fs.rmSync(scratch, { recursive: true });
}

function stage(path: string, { place, bytes, mode, permissions }: Write): void {
  fs.writeFileSync(path, bytes, { mode: mode === "executable" ? 0o777 : 0o666, flush: true });
  if (permissions === undefined) return;
  // Under sudo, the file would otherwise become root's.
  const { uid, gid } = fs.statSync(place);
  if (process.getuid?.() === 0) fs.chownSync(path, uid, gid);
  fs.chmodSync(path, permissions);
}

function isEmptyFolder(path: string): boolean {
  return fs.lstatSync(path).isDirectory() && fs.readdirSync(path).length === 0;
}
