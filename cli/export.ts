/** A result as something to merge: files, a patch or a branch. */
import { existsSync, mkdirSync, mkdtempDisposableSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve, sep } from "node:path";
import { resolveCommit, userGit } from "../shared/checkout.ts";
import { InputError } from "../shared/errors.ts";
import { changedFiles, type Files, toTree } from "../shared/files.ts";
import { commitFiles, commitStream, git, MAIN } from "../shared/git.ts";
import type { Problem } from "../shared/kinds/optimize/problem.ts";

export interface Change {
  before: Files;
  after: Files;
}

/** One file goes to `target` itself, unless that names a folder. */
export function exportFiles(files: Files, target: string): string[] {
  const isFolder =
    files.size > 1 ||
    target.endsWith(sep) ||
    (existsSync(target) && statSync(target).isDirectory());
  return [...files].map(([path, { mode, bytes }]) =>
    write(isFolder ? join(target, path) : target, bytes, mode === "executable" ? 0o755 : 0o644),
  );
}

/** Paths start at the repository's root, which is where `git apply` reads them from. */
export async function exportPatch(
  change: Change,
  prefix: string,
  target: string,
): Promise<string[]> {
  return [write(target, await diffOf(change, prefix), 0o644)];
}

export async function diffOf({ before, after }: Change, prefix = ""): Promise<Buffer> {
  using scratch = mkdtempDisposableSync(join(tmpdir(), "pawl-diff-"));
  await git(scratch.path, ["init", "--quiet", "--bare", "--template="]);
  for (const files of [before, after]) {
    await commitFiles(scratch.path, {
      message: "",
      files: under(prefix, files),
      isFirst: files === before,
      atMs: 0,
    });
  }
  return await git(scratch.path, ["diff", "--binary", "--no-renames", `${MAIN}^`, MAIN, "--"]);
}

/**
 * Adds one branch to the user's repository, on the commit that the run started from. Uncommitted
 * changes that the run took in get a commit of their own, so that the last one is the gain alone.
 */
export function exportBranch(
  change: Change & { committed: Files },
  { root, prefix, commit }: NonNullable<Problem["repository"]>,
  name: string,
  message: string,
): string[] {
  const ref = `refs/heads/${name}`;
  if (resolveCommit(root, ref))
    throw new InputError(`the branch ${name} already exists. Choose another name.`);
  const committer = userGit(root, ["var", "GIT_COMMITTER_IDENT"]).toString().trim();
  const steps = [
    {
      message: "Include the changes that were uncommitted when Pawl ran\n",
      from: change.committed,
      to: change.before,
    },
    { message, from: change.before, to: change.after },
  ].filter(({ from, to }) => toTree(from).hash !== toTree(to).hash);
  if (steps.length === 0)
    throw new InputError("the champion is the baseline, so there is nothing to put on a branch.");
  const commits = steps.map(({ message, from, to }, index) =>
    commitStream({
      ref,
      committer,
      message,
      parent: index === 0 ? commit : undefined,
      removed: [...from.keys()].filter((path) => !to.has(path)).map((path) => prefix + path),
      files: under(prefix, changedFiles(from, to)),
    }),
  );
  userGit(root, ["check-ref-format", "--branch", name]);
  userGit(root, ["fast-import", "--quiet"], Buffer.concat(commits));
  return [`the branch ${name} in ${root}`];
}

function under(prefix: string, files: Files): Files {
  return new Map([...files].map(([path, file]) => [prefix + path, file]));
}

function write(path: string, bytes: Buffer, mode: number): string {
  mkdirSync(dirname(resolve(path)), { recursive: true });
  writeFileSync(path, bytes, { mode });
  return resolve(path);
}
