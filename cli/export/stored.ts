/**
 * The champion's change as the user's repository would store it. The run saw files as they lie in
 * the working tree, which git converts on the way in: line endings, encodings, `$Id$` and filters.
 */

import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { type Checkout, readCommit, userGit } from "../../shared/base/checkout.ts";
import { errorMessage, InputError } from "../../shared/base/errors.ts";
import type { File, Files } from "../../shared/base/files.ts";
import { changedPaths } from "../../shared/base/files.ts";
import { isWithin } from "../../shared/sandbox/toolchains.ts";
import type { Change } from "./change.ts";
import { realPath } from "./files.ts";

/** Only the files that the champion changed, by their paths from the repository's root. */
export interface Stored extends Change {
  /** The same paths at the commit. */
  committed: Files;
}

export function storedChange(change: Change, { root, prefix }: Checkout, commit: string): Stored {
  const paths = new Map(
    changedPaths(change.before, change.after).map((path) => {
      const isEdit = change.before.has(path) && change.after.has(path);
      return [isEdit ? throughLinks(root, prefix + path) : prefix + path, path];
    }),
  );
  const committed = readCommit(root, commit, (path) => paths.has(path));
  using objects = mkdtempDisposableSync(join(tmpdir(), "pawl-objects-"));
  const [before, after] = [new Map<string, File>(), new Map<string, File>()];
  for (const [path, own] of paths) {
    const [old, fresh, blob] = [change.before.get(own), change.after.get(own), committed.get(path)];
    const store = converterFor(old, blob, (bytes) => clean(root, objects.path, path, bytes));
    // Some file systems mark every file as executable, and git is then told to pay no heed.
    const kept = old && blob && blob.mode !== "link" ? blob.mode : old?.mode;
    if (old && kept) before.set(path, { mode: kept, bytes: store(old.bytes) });
    const mode = fresh?.mode === old?.mode ? kept : fresh?.mode;
    if (fresh && mode) after.set(path, { mode, bytes: store(fresh.bytes) });
  }
  return { before, after, committed };
}

/** A candidate that is a link was read through it, so the change belongs to the file that it names. */
function throughLinks(root: string, path: string): string {
  const [top, real] = [realPath(root), realPath(join(root, path))];
  return isWithin(top, real) ? relative(top, real) : path;
}

type Convert = (bytes: Buffer) => Buffer;

/** Git's conversion, unless it would rewrite lines of the committed file that nobody edited. */
function converterFor(old: File | undefined, blob: File | undefined, convert: Convert): Convert {
  if (!old || !blob) return convert;
  if (old.bytes.equals(blob.bytes) && !keeps(convert, blob.bytes)) return (bytes) => bytes;
  if (!blob.bytes.includes("\r\n")) return convert;
  // As `git add` does, leave CRLF in a file that was committed with it.
  return (bytes) => {
    const stored = convert(bytes);
    const isOnlyEndings =
      stored.toString("latin1") === bytes.toString("latin1").replaceAll("\r\n", "\n");
    return isOnlyEndings ? bytes : stored;
  };
}

/** A run at a named commit reads blobs, which git may refuse to convert a second time. */
function keeps(convert: Convert, bytes: Buffer): boolean {
  try {
    return convert(bytes).equals(bytes);
  } catch {
    return false;
  }
}

/** The blob is written to a folder of its own, so that a patch adds nothing to the repository. */
function clean(root: string, objects: string, path: string, bytes: Buffer): Buffer {
  const env = { GIT_OBJECT_DIRECTORY: objects };
  const args = ["-c", "core.safecrlf=false", "hash-object", "-w", "--stdin", `--path=${path}`];
  try {
    const id = userGit(root, args, bytes, env).toString().trim();
    return userGit(root, ["cat-file", "blob", id], undefined, env);
  } catch (error) {
    throw new InputError(
      `git cannot store ${path} as its attributes ask (${errorMessage(error)}). Use --as files.`,
    );
  }
}
