/** Unpacks untrusted archives in memory, within the limits. */
import { posix } from "node:path";
import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { extract } from "tar-stream";
import { errorMessage, hasCode, InputError, LimitError } from "../base/errors.ts";
import { confine, type File, type Files, parentFolders, tally } from "../base/files.ts";
import { toFileMode } from "../base/folder.ts";
import { formatBytes } from "../base/limits.ts";
import { acquireLimits } from "./limits.ts";

const { mirror } = acquireLimits;

const isGzip = (bytes: Buffer): boolean => bytes[0] === 0x1f && bytes[1] === 0x8b;
export const isTar = (bytes: Buffer): boolean =>
  /^ustar(\0| {2}\0)/.test(bytes.toString("latin1", 257, 265));

export function unpacksPastLimit(name: string): LimitError {
  return new LimitError(`${name} unpacks to more than ${formatBytes(mirror.bytes)}`);
}

/** Bytes that are not gzipped come back as they are, since a download may have been inflated already. */
export async function inflate(name: string, bytes: Buffer): Promise<Buffer> {
  if (!isGzip(bytes)) return bytes;
  try {
    return await promisify(gunzip)(bytes, { maxOutputLength: mirror.bytes });
  } catch (error) {
    throw hasCode(error, "ERR_BUFFER_TOO_LARGE") ? unpacksPastLimit(name) : damaged(name, error);
  }
}

/** Regular files only, and nothing of `.git`. A hard link becomes a copy, and a symbolic one is left out. */
export async function untar(
  name: string,
  bytes: Buffer,
  { mayLinkOutside = false } = {},
): Promise<Files> {
  const files = new Map<string, File>();
  const count = tally(mirror);
  const refuse = (entry: string, why: string): never => {
    throw new InputError(
      `${name} has an entry, ${JSON.stringify(entry)}, that ${why}. Pack it again without that entry.`,
    );
  };
  const entries = extract();
  entries.end(bytes);
  try {
    for await (const entry of entries) {
      const { type, mode, linkname } = entry.header;
      const path = confine(entry.header.name) ?? refuse(entry.header.name, "leaves its folder");
      const content = await buffer(entry as AsyncIterable<Buffer>);
      let file: File | undefined;
      if (type === "file") file = { mode: toFileMode(mode), bytes: content };
      if ((type === "link" || type === "symlink") && !mayLinkOutside) {
        const target = linkname ?? "";
        const isRelative = type === "symlink" && !posix.isAbsolute(target);
        const inside = confine(isRelative ? posix.join(posix.dirname(path), target) : target);
        if (inside === undefined) refuse(path, "is a link that leaves its folder");
        else if (type === "link") file = files.get(inside);
      }
      if (!file || /(^|\/)\.git(\/|$)/i.test(path)) continue;
      count(path, file.bytes.length);
      files.set(path, file);
    }
  } catch (error) {
    throw error instanceof InputError || error instanceof LimitError ? error : damaged(name, error);
  }
  const clash = [".", ...[...files.keys()].flatMap(parentFolders)].find((path) => files.has(path));
  return clash ? refuse(clash, "is both a file and a folder") : files;
}

function damaged(name: string, error: unknown): InputError {
  return new InputError(
    `${name} is a damaged archive (${errorMessage(error)}). Download it or pack it again.`,
  );
}
