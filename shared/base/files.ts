/** Files by path, and the paths themselves. trees.ts has the form in which they are stored. */
import { isUtf8 } from "node:buffer";
import { hash } from "node:crypto";
import { posix } from "node:path";
import picomatch from "picomatch";
import { z } from "zod";
import { LimitError } from "./errors.ts";
import { formatBytes, type TreeLimit } from "./limits.ts";

export const Mode = z.enum(["file", "executable", "link", "folder"]);

export interface File {
  /** A link's bytes are its target. A folder is listed only when empty, and has no bytes. */
  mode: z.infer<typeof Mode>;
  readonly bytes: Buffer;
}

/** Where the bytes of stored files are, by hash. */
export interface BlobSource {
  size(hash: string): number;
  /** In order. No part need be in memory for longer than its turn. */
  parts(hash: string): Iterable<Buffer>;
}

/** A file whose bytes are read each time that they are asked for, so that a tree of any size can be listed. */
export class StoredFile implements File {
  readonly mode: File["mode"];
  readonly hash: string;
  readonly source: BlobSource;
  #size: number | undefined;

  constructor(mode: File["mode"], hash: string, source: BlobSource) {
    this.mode = mode;
    this.hash = hash;
    this.source = source;
  }

  get bytes(): Buffer {
    return Buffer.concat([...this.source.parts(this.hash)]);
  }

  get size(): number {
    this.#size ??= this.source.size(this.hash);
    return this.#size;
  }
}

/** Keyed by relative, normalised, slash-separated paths. */
export type Files = ReadonlyMap<string, File>;
/** Chooses files by path and modification time. */
export type Keep = (path: string, mtimeMs: number) => boolean;
export type ReadBlob = (hash: string) => Buffer;

export const Hash = z.string().regex(/^[0-9a-f]{64}$/);

export function sha256(data: string | Uint8Array): string {
  return hash("sha256", data);
}

export function fileHash(file: File): string {
  return file instanceof StoredFile ? file.hash : sha256(file.bytes);
}

export function fileSize(file: File): number {
  return file instanceof StoredFile ? file.size : file.bytes.length;
}

export function fileParts(file: File): Iterable<Buffer> {
  return file instanceof StoredFile ? file.source.parts(file.hash) : [file.bytes];
}

/** No stored file is read. */
export function isSameFile(one: File | undefined, other: File | undefined): boolean {
  if (!one || !other || one.mode !== other.mode) return false;
  const isStored = one instanceof StoredFile || other instanceof StoredFile;
  return isStored ? fileHash(one) === fileHash(other) : one.bytes.equals(other.bytes);
}

export function textFile(text: string): File {
  return { mode: "file", bytes: Buffer.from(text) };
}

/** Latin-1 has a character for every byte, so text in any other encoding survives a round trip in it. */
export function detectEncoding(bytes: Buffer): "utf8" | "latin1" {
  return isUtf8(bytes) ? "utf8" : "latin1";
}

/** A file that an agent may edit. `decodeText` would lose its BOM, its line endings and some bytes. */
export function decodeEditable(bytes: Buffer): string {
  return bytes.toString(detectEncoding(bytes));
}

export function filterFiles(files: Files, keep: (path: string, file: File) => boolean): Files {
  return new Map([...files].filter(([path, file]) => keep(path, file)));
}

/** The files of `after` that are new, or differ from those of `before`. */
export function changedFiles(before: Files, after: Files): Files {
  return filterFiles(after, (path, file) => !isSameFile(before.get(path), file));
}

/** Changed and added files first, then deleted ones. */
export function changedPaths(before: Files, after: Files): string[] {
  return [
    ...changedFiles(before, after).keys(),
    ...before.keys().filter((path) => !after.has(path)),
  ];
}

/** The normal form of a path, or undefined if it leaves its root or no file system could hold it. */
export function confine(path: string): string | undefined {
  const normal = posix.normalize(path).replace(/(.)\/$/, "$1");
  const leaves = posix.isAbsolute(normal) || normal === ".." || normal.startsWith("../");
  const isTooLong =
    normal.length > 1024 || normal.split("/").some((n) => Buffer.byteLength(n) > 255);
  return leaves || isTooLong || path.includes("\0") ? undefined : normal;
}

/** The folders that hold a path, outermost first. */
export function parentFolders(path: string): string[] {
  const parts = path.split("/");
  return parts.slice(1).map((_, index) => parts.slice(0, index + 1).join("/"));
}

const folderSets = new WeakMap<Files, ReadonlySet<string>>();

/** Every folder that holds one of the files, or is listed as empty. It is worked out once. */
export function listFolders(files: Files): ReadonlySet<string> {
  const known = folderSets.get(files);
  if (known) return known;
  const folders = new Set<string>();
  for (const [path, { mode }] of files) {
    if (mode === "folder") folders.add(path);
    if (!folders.has(posix.dirname(path)))
      for (const each of parentFolders(path)) folders.add(each);
  }
  folderSets.set(files, folders);
  return folders;
}

/** Whether a file could be put at this path with none of these files giving way to it. */
export function isClearOf(files: Files, path: string): boolean {
  const mayHold = (parent: string): boolean => (files.get(parent)?.mode ?? "folder") === "folder";
  return !files.has(path) && !listFolders(files).has(path) && parentFolders(path).every(mayHold);
}

/** Matches a path against files, folders and globs. A name always matches itself literally. */
export function matcher(patterns: readonly string[]): (path: string) => boolean {
  const names = new Set(patterns);
  // A list may name thousands of files, and each glob is tried in turn.
  const globs = patterns.filter((pattern) => /[*?[{(|\\"]|^\.\//.test(pattern));
  const glob = picomatch(globs, { dot: true, nonegate: true });
  return (path) =>
    names.has(".") || [...parentFolders(path), path].some((part) => names.has(part) || glob(part));
}

/** Counts files as they are met, so that an oversized tree is refused before it is read. */
export function tally(limit: TreeLimit): (path: string, bytes: number) => void {
  let fileCount = 0;
  let total = 0;
  return (path, bytes) => {
    fileCount += 1;
    total += bytes;
    if (fileCount > limit.fileCount) {
      throw new LimitError(`${limit.name} may have at most ${limit.fileCount} files`);
    }
    if (total > limit.bytes) {
      const most = formatBytes(limit.bytes);
      throw new LimitError(`${limit.name} may hold at most ${most}, and ${path} goes past that`);
    }
  };
}
