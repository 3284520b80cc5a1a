/** The champion as a patch, for `git apply`. */

import { mkdtempDisposableSync, readFileSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Problem } from "../../kinds/optimize/schemas/problem.ts";
import { listTracked, readCheckout, resolveCommit } from "../../shared/base/checkout.ts";
import { InputError } from "../../shared/base/errors.ts";
import { changedPaths, type Files, filterFiles } from "../../shared/base/files.ts";
import { commitFiles, git, MAIN } from "../../shared/base/git.ts";
import type { Change, Exported } from "./change.ts";
import { writeOne } from "./files.ts";
import { storedChange } from "./stored.ts";

export const PATCH_NAME = /\.(patch|diff)$/;

/** In a repository, paths start at its root, which is where `git apply` reads them from. */
export async function exportPatch(
  change: Change,
  { home, repository }: { home: string; repository: Problem["repository"] },
  target: string,
): Promise<Exported> {
  if (holdsOtherWork(target))
    throw new InputError(
      "that file is not a patch, so it was kept. Use a name such as gain.patch.",
    );
  // The run may be another machine's, and a plain problem folder may lie inside a repository.
  const checkout = listTracked(home).length > 0 ? readCheckout(home) : undefined;
  const commit =
    checkout &&
    ((repository && resolveCommit(home, repository.commit)) ?? resolveCommit(home, "HEAD"));
  const bytes =
    checkout && commit
      ? await makePatch(storedChange(change, checkout, commit))
      : await makePatch(change, (repository ?? checkout)?.prefix);
  return { written: [writeOne({ mode: "file", bytes }, target)] };
}

/** A user whose export in place is refused may add `--as patch`, and leave their source as the target. */
function holdsOtherWork(target: string): boolean {
  if (PATCH_NAME.test(target) || !statSync(target, { throwIfNoEntry: false })?.isFile())
    return false;
  return !/^(diff --git |$)/.test(readFileSync(target, "latin1"));
}

export async function makePatch(change: Change, prefix = ""): Promise<Buffer> {
  const changed = new Set(changedPaths(change.before, change.after));
  const placed = (files: Files): Files =>
    new Map(
      [...filterFiles(files, (path) => changed.has(path))].map(([path, file]) => [
        prefix + path,
        file,
      ]),
    );
  using scratch = mkdtempDisposableSync(join(tmpdir(), "pawl-diff-"));
  await git(scratch.path, ["init", "--quiet", "--bare", "--template="]);
  for (const [index, files] of [change.before, change.after].entries())
    await commitFiles(scratch.path, {
      message: "",
      files: placed(files),
      isFirst: index === 0,
      atMs: 0,
    });
  return await git(scratch.path, ["diff", "--binary", "--no-renames", `${MAIN}^`, MAIN, "--"]);
}
