/** Files as they are stored: a manifest that gives each path's mode and the hash of its blob. */
import { LRUCache } from "lru-cache";
import { z } from "zod";
import { InputError } from "./errors.ts";
import {
  type BlobSource,
  changedFiles,
  type File,
  type Files,
  fileHash,
  Hash,
  Mode,
  type ReadBlob,
  StoredFile,
  sha256,
} from "./files.ts";

const Row = z.tuple([z.string(), Mode, Hash]);

const opened = new WeakMap<ReadBlob, LRUCache<string, Files>>();

/** Rows are turned into text this many at a time, so that a long manifest is never in memory many times over. */
const BATCH = 2_000;

export function toManifest(files: Files): Buffer {
  const paths = [...files.keys()].sort();
  const parts = [Buffer.from("[")];
  for (let at = 0; at < paths.length; at += BATCH) {
    const rows = paths.slice(at, at + BATCH).map((path) => {
      const file = files.get(path) as File;
      return JSON.stringify([path, file.mode, fileHash(file)]);
    });
    parts.push(Buffer.from((at > 0 ? "," : "") + rows.join()));
  }
  return Buffer.concat([...parts, Buffer.from("]")]);
}

/** A tree's hash is its manifest's, so it covers every path, mode and byte. */
export function treeHash(files: Files): string {
  return sha256(toManifest(files));
}

/** The blobs leave out the files that are as `stored` has them. */
export function toTree(files: Files, stored?: Files): { hash: string; blobs: Buffer[] } {
  const manifest = toManifest(files);
  const fresh = [...(stored ? changedFiles(stored, files) : files)].sort(([a], [b]) =>
    a < b ? -1 : 1,
  );
  return { hash: sha256(manifest), blobs: [manifest, ...fresh.map(([, file]) => file.bytes)] };
}

export function fromManifest(manifest: Buffer, source: BlobSource): Files {
  const files = new Map<string, StoredFile>();
  for (const row of z.array(z.unknown()).parse(JSON.parse(manifest.toString()))) {
    const [path, mode, hash] = Row.parse(row);
    files.set(path, new StoredFile(mode, hash, source));
  }
  return files;
}

/** A tree whose files are read only when their bytes are asked for, and so only while `read` works. */
export function openTree(tree: string, read: ReadBlob): Files {
  const recent = opened.get(read) ?? new LRUCache({ max: 12 });
  opened.set(read, recent);
  const files =
    recent.get(tree) ??
    fromManifest(read(tree), { size: (hash) => read(hash).length, parts: (hash) => [read(hash)] });
  recent.set(tree, files);
  return files;
}

/** A tree with all its bytes in memory. */
export function fromTree(tree: string, read: ReadBlob): Files {
  return inMemory(openTree(tree, read));
}

function inMemory(files: Files): Files {
  return new Map([...files].map(([path, { mode, bytes }]) => [path, { mode, bytes }]));
}

/** The files in which two trees differ, as each has them. No other file is read. */
export function changesBetween(
  before: string,
  after: string,
  read: ReadBlob,
): { before: Files; after: Files } {
  const [old, now] = [openTree(before, read), openTree(after, read)];
  return { before: inMemory(changedFiles(now, old)), after: inMemory(changedFiles(old, now)) };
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
