/** Git LFS and git-annex commit a pointer to a large file, and keep its content under `.git`. */
import { readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { userGit } from "../../../../shared/base/checkout.ts";
import { type File, type Files, filterFiles, tally } from "../../../../shared/base/files.ts";
import { limits } from "../../../../shared/base/limits.ts";

const POINTER_BYTES = 1_024;
const LFS_POINTER = /^version https:\/\/git-lfs\S+\n(?:.*\n)*?oid sha256:([0-9a-f]{64})\n/;
const ANNEX_LINK = /^(?:\.\.\/)*\.git\/(annex\/objects(?:\/[^./][^/]*)+)$/;

/** Puts the content in place of each pointer, where this repository has it. Nothing is fetched. */
export function withLargeFiles(folder: string, files: Files): Files {
  const pointers = filterFiles(files, (_, file) => storedAt(file) !== undefined);
  if (pointers.size === 0) return files;
  const gitFolder = userGit(folder, ["rev-parse", "--git-common-dir"]).toString().trim();
  const count = tally(limits.problem);
  const contents = [...pointers].flatMap(([path, file]): [string, File][] => {
    const stored = join(resolve(folder, gitFolder), storedAt(file) ?? "");
    const stats = statSync(stored, { throwIfNoEntry: false });
    if (!stats?.isFile()) return [];
    count(path, stats.size);
    return [
      [path, { mode: file.mode === "link" ? "file" : file.mode, bytes: readFileSync(stored) }],
    ];
  });
  return new Map([...files, ...contents]);
}

export function listPointers(files: Files): string[] {
  return [...filterFiles(files, (_, file) => storedAt(file) !== undefined).keys()];
}

/** Where under `.git` the content would be, if this is a pointer. */
function storedAt({ mode, bytes }: File): string | undefined {
  if (bytes.length > POINTER_BYTES) return undefined;
  if (mode === "link") return ANNEX_LINK.exec(bytes.toString())?.[1];
  const [, id] = LFS_POINTER.exec(bytes.toString()) ?? [];
  return id && `lfs/objects/${id.slice(0, 2)}/${id.slice(2, 4)}/${id}`;
}
