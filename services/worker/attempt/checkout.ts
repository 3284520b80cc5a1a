import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Files, textFile } from "../../../shared/base/files.ts";
import { readFolder } from "../../../shared/base/folder.ts";
import { commitFiles, git } from "../../../shared/base/git.ts";
import type { Context } from "../../../shared/run/context.ts";

const UNLIMITED = {
  name: "a repository",
  bytes: Number.POSITIVE_INFINITY,
  fileCount: Number.POSITIVE_INFINITY,
};

/** What a context puts in a worktree. Its exhibits are read-only, as all that is `visible` is. */
export async function readWorktreeFiles(
  { trees, exhibits }: Context,
  readTree: (tree: string) => Promise<Files>,
): Promise<Record<keyof Context["trees"], Files>> {
  const read = async (tree: string | undefined): Promise<Files> =>
    tree ? readTree(tree) : new Map();
  const visible = new Map(await read(trees.visible));
  for (const [folder, tree] of exhibits?.trees ?? [])
    for (const [path, file] of await readTree(tree)) visible.set(`${folder}/${path}`, file);
  for (const [path, text] of exhibits?.texts ?? []) visible.set(path, textFile(text));
  return { visible, from: await read(trees.from), setup: await read(trees.setup) };
}

/** A `.git` whose one commit holds these files. It is made here, so that the image needs no git. */
export async function makeRepository(files: Files): Promise<Files> {
  using scratch = mkdtempDisposableSync(join(tmpdir(), "pawl-checkout-"));
  await git(scratch.path, ["init", "--quiet", "--template=", "--initial-branch=main"]);
  await commitFiles(scratch.path, {
    message: "The starting point\n",
    files,
    isFirst: true,
    atMs: Date.now(),
  });
  await git(scratch.path, ["read-tree", "HEAD"]);
  return readFolder(scratch.path, () => true, UNLIMITED);
}
