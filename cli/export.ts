/** A result as something to merge: files, a patch or a branch. */
import {
  existsSync,
  mkdirSync,
  mkdtempDisposableSync,
  readFileSync,
  realpathSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve, sep } from "node:path";
import { resolveCommit, userGit } from "../shared/checkout.ts";
import { InputError } from "../shared/errors.ts";
import { changedFiles, type Files, filterFiles } from "../shared/files.ts";
import { commitFiles, commitStream, git, MAIN } from "../shared/git.ts";
import type { Problem } from "../shared/kinds/optimize/problem.ts";
import { listed } from "../shared/text.ts";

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

/** Files are written whole, which in the project itself would undo whatever was edited since the run. */
export function spareEdits({ before, after }: Change, project: string, target: string): void {
  const place = existsSync(target) && realpathSync(target);
  const edited = [...after].flatMap(([path, { bytes }]) => {
    const own = join(project, path);
    const isHit = place === resolve(project) || (place === own && after.size === 1);
    if (!isHit || !existsSync(own)) return [];
    const now = readFileSync(own);
    return now.equals(bytes) || before.get(path)?.bytes.equals(now) ? [] : [path];
  });
  if (edited.length > 0)
    throw new InputError(
      `that would undo what changed in ${listed(edited)} since the run began. Use --as patch or --as branch.`,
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
  change: Change,
  { root, prefix, commit, uncommitted }: NonNullable<Problem["repository"]>,
  name: string,
  message: string,
): string[] {
  const ref = `refs/heads/${name}`;
  if (resolveCommit(root, ref))
    throw new InputError(`the branch ${name} already exists. Choose another name.`);
  const committer = userGit(root, ["var", "GIT_COMMITTER_IDENT"]).toString().trim();
  const gain = {
    message,
    removed: [...change.before.keys()].filter((path) => !change.after.has(path)),
    files: changedFiles(change.before, change.after),
  };
  const taken = {
    message: "Include the changes that were uncommitted when Pawl ran\n",
    removed: uncommitted.filter((path) => !change.before.has(path)),
    files: filterFiles(change.before, (path) => uncommitted.includes(path)),
  };
  const isChange = ({ removed, files }: typeof gain): boolean => removed.length + files.size > 0;
  if (!isChange(gain))
    throw new InputError("the champion is the baseline, so there is nothing to put on a branch.");
  const commits = [taken, gain].filter(isChange).map(({ message, removed, files }, index) =>
    commitStream({
      ref,
      committer,
      message,
      parent: index === 0 ? commit : undefined,
      removed: removed.map((path) => prefix + path),
      files: under(prefix, files),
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
