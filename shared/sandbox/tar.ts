/** `Files` as tar archives, which is how they enter and leave a container. */
import type { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { extract, pack } from "tar-stream";
import { type File, type Files, type Keep, parentFolders, tally } from "../base/files.ts";
import { toFileMode } from "../base/folder.ts";
import type { TreeLimit } from "../base/limits.ts";

/** Everything goes under `root`, owned by `uid`. With "" for a root, the archive has no entry for it. */
export function toTar(files: Files, root: string, uid: number): Promise<Buffer> {
  const archive = pack();
  const owner = { uid, gid: uid };
  const prefix = root && `${root}/`;
  const folders = [...files].flatMap(([path, file]) =>
    parentFolders(file.mode === "folder" ? `${prefix}${path}/` : prefix + path),
  );
  for (const name of new Set(root ? [root, ...folders] : folders)) {
    archive.entry({ name, type: "directory", mode: 0o755, ...owner });
  }
  for (const [path, { mode, bytes, mtimeMs = Date.now() }] of files) {
    const header = { name: prefix + path, mtime: new Date(mtimeMs), ...owner };
    if (mode === "link") archive.entry({ ...header, type: "symlink", linkname: bytes.toString() });
    if (mode === "file") archive.entry({ ...header, mode: 0o644 }, bytes);
    if (mode === "executable") archive.entry({ ...header, mode: 0o755 }, bytes);
  }
  archive.finalize();
  return buffer(archive as AsyncIterable<Buffer>);
}

/** Reads an archive of one folder, with paths relative to that folder. */
export async function fromTar(source: Readable, keep: Keep, limit: TreeLimit): Promise<Files> {
  const files = new Map<string, File>();
  const count = tally(limit);
  const relative = (name: string): string => name.slice(name.indexOf("/") + 1);
  const entries = extract();
  source.on("error", (error) => entries.destroy(error)).pipe(entries as never);
  try {
    for await (const entry of entries) {
      const { name, type, size, mode, linkname, mtime } = entry.header;
      const path = relative(name);
      if (type === "file" && keep(path, mtime.getTime())) {
        count(path, size);
        files.set(path, {
          mode: toFileMode(mode),
          bytes: await buffer(entry as AsyncIterable<Buffer>),
        });
        continue;
      }
      entry.resume();
      // A hard link comes after the file that it shares its bytes with.
      const twin = type === "link" ? files.get(relative(linkname)) : undefined;
      const file: File | undefined =
        type === "symlink" ? { mode: "link", bytes: Buffer.from(linkname) } : twin;
      if (!file || !keep(path, mtime.getTime())) continue;
      count(path, file.bytes.length);
      files.set(path, file);
    }
  } finally {
    source.destroy();
  }
  return files;
}
