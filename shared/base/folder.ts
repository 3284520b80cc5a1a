/** Moves `Files` to and from a folder whose contents are not trusted: no link is ever followed. */
import * as fs from "node:fs";
import { join } from "node:path";
import { hasCode } from "./errors.ts";
import { type File, type Files, type Keep, parentFolders, tally } from "./files.ts";
import type { TreeLimit } from "./limits.ts";

export function writeFolder(root: string, files: Files): void {
  for (const [path, { mode, bytes, mtimeMs }] of files) {
    for (const parent of parentFolders(path)) makeFolder(join(root, parent));
    const target = join(root, path);
    if (mode === "folder") {
      makeFolder(target);
      continue;
    }
    fs.rmSync(target, { force: true, recursive: true });
    if (mode === "link") fs.symlinkSync(bytes, target);
    else fs.writeFileSync(target, bytes, { flag: "wx", mode: mode === "file" ? 0o644 : 0o755 });
    if (mtimeMs !== undefined) fs.lutimesSync(target, mtimeMs / 1000, mtimeMs / 1000);
  }
}

function makeFolder(path: string): void {
  const found = fs.lstatSync(path, { throwIfNoEntry: false });
  if (found?.isDirectory()) return;
  if (found) fs.unlinkSync(path);
  fs.mkdirSync(path);
}

/** Regular files and links. Pipes, sockets and devices are passed over. */
export function readFolder(root: string, keep: Keep, limit: TreeLimit): Files {
  const files = new Map<string, File>();
  const count = tally(limit);
  const folders = [""];
  for (const folder of folders) {
    for (const entry of fs.readdirSync(join(root, folder), { withFileTypes: true })) {
      const path = folder + entry.name;
      if (entry.isDirectory()) folders.push(`${path}/`);
      if (!entry.isFile() && !entry.isSymbolicLink()) continue;
      const source = join(root, path);
      // A command that is still running may have removed it by now.
      const stats = fs.lstatSync(source, { throwIfNoEntry: false });
      if (!stats || !keep(path, stats.mtimeMs)) continue;
      count(path, stats.size);
      files.set(
        path,
        stats.isFile()
          ? { mode: toFileMode(stats.mode), bytes: readInside(root, path) }
          : { mode: "link", bytes: fs.readlinkSync(source, "buffer") },
      );
    }
  }
  return files;
}

/** A command that is still running could swap part of the path for a link, so the open file is checked. */
function readInside(root: string, path: string): Buffer {
  const file = fs.openSync(join(root, path), fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK);
  try {
    const opened =
      process.platform === "linux" ? fs.readlinkSync(`/proc/self/fd/${file}`) : undefined;
    if (opened !== undefined && !opened.startsWith(`${fs.realpathSync.native(root)}/`))
      throw new Error(`${path} was replaced while it was read`);
    return fs.readFileSync(file);
  } finally {
    fs.closeSync(file);
  }
}

export function toFileMode(permissions: number): "file" | "executable" {
  return permissions & 0o100 ? "executable" : "file";
}

/** Deletes a folder, even where its owner has made parts of it read-only. */
export function removeFolder(root: string): void {
  try {
    fs.rmSync(root, { recursive: true, force: true });
  } catch (error) {
    if (!hasCode(error, "EACCES", "EPERM", "ENOTEMPTY")) throw error;
    fs.chmodSync(root, 0o700);
    for (const entry of fs.readdirSync(root, { withFileTypes: true })) {
      if (entry.isDirectory()) removeFolder(join(root, entry.name));
    }
    fs.rmSync(root, { recursive: true, force: true });
  }
}
