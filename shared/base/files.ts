/** File trees: as bytes (`Files`), and as the ledger holds them (a manifest of blob hashes). */
import { isUtf8 } from "node:buffer";
import { hash } from "node:crypto";
import { posix } from "node:path";
import picomatch from "picomatch";
import { z } from "zod";
import { InputError, LimitError } from "./errors.ts";
import { formatBytes, type TreeLimit } from "./limits.ts";

export const Mode = z.enum(["file", "executable", "link", "folder"]);

export interface File {
  /** A link's bytes are its target. A folder is listed only when empty, and has no bytes. */
  mode: z.infer<typeof Mode>;
  bytes: Buffer;
  /** The modification time to give it in a sandbox. It is no part of a tree. */
  mtimeMs?: number;
}

/** Keyed by relative, normalised, slash-separated paths. */
export type Files = ReadonlyMap<string, File>;
/** Chooses files by path and modification time. */
export type Keep = (path: string, mtimeMs: number) => boolean;
export type ReadBlob = (hash: string) => Buffer;

export const Hash = z.string().regex(/^[0-9a-f]{64}$/);
const Manifest = z.array(z.tuple([z.string(), Mode, Hash]));
type Rows = z.infer<typeof Manifest>;

export function sha256(data: string | Uint8Array): string {
  return hash("sha256", data);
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
  return filterFiles(after, (path, { mode, bytes }) => {
    const old = before.get(path);
    return old?.mode !== mode || !old.bytes.equals(bytes);
  });
}

/** A tree's hash is its manifest's, so it covers every path, mode and byte. */
export function toTree(files: Files): { hash: string; blobs: Buffer[] } {
  const entries = [...files].toSorted(([a], [b]) => (a < b ? -1 : 1));
  const rows = entries.map(([path, file]) => [path, file.mode, sha256(file.bytes)]);
  const manifest = Buffer.from(JSON.stringify(rows));
  return { hash: sha256(manifest), blobs: [manifest, ...entries.map(([, file]) => file.bytes)] };
}

export function fromTree(tree: string, read: ReadBlob): Files {
  return rowsToFiles(readTreeRows(tree, read), read);
}

/** Reads from blobs that are in hand. They are hashed only if one is asked for. */
export function blobReader(blobs: readonly Buffer[]): ReadBlob {
  let byHash: Map<string, Buffer> | undefined;
  return (wanted) => {
    byHash ??= new Map(blobs.map((blob) => [sha256(blob), blob]));
    const blob = byHash.get(wanted);
    if (!blob) throw new InputError(`the blob ${wanted} was not sent`);
    return blob;
  };
}

/** The files in which two trees differ, as each has them. No other file is read. */
export function changesBetween(
  before: string,
  after: string,
  read: ReadBlob,
): { before: Files; after: Files } {
  const [old, now] = [readTreeRows(before, read), readTreeRows(after, read)];
  const onlyIn = (rows: Rows, others: Rows): Files => {
    const known = new Set(others.map(String));
    return rowsToFiles(
      rows.filter((row) => !known.has(String(row))),
      read,
    );
  };
  return { before: onlyIn(old, now), after: onlyIn(now, old) };
}

function readTreeRows(tree: string, read: ReadBlob): Rows {
  return Manifest.parse(JSON.parse(read(tree).toString()));
}

function rowsToFiles(rows: Rows, read: ReadBlob): Files {
  return new Map(rows.map(([path, mode, blob]) => [path, { mode, bytes: read(blob) }]));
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
