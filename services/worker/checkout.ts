import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Files } from "../../shared/files.ts";
import { readFolder } from "../../shared/folder.ts";
import { commitFiles, git } from "../../shared/git.ts";

const UNLIMITED = {
  name: "a repository",
  bytes: Number.POSITIVE_INFINITY,
  fileCount: Number.POSITIVE_INFINITY,
};

/** A `.git` whose one commit holds these files. It is made here, so that the image needs no git. */
export async function repositoryOf(files: Files): Promise<Files> {
  using scratch = mkdtempDisposableSync(join(tmpdir(), "pawl-checkout-"));
  await git(scratch.path, ["init", "--quiet", "--template=", "--initial-branch=main"]);
  await commitFiles(scratch.path, {
    message: "The champion\n",
    files,
    isFirst: true,
    atMs: Date.now(),
  });
  await git(scratch.path, ["read-tree", "HEAD"]);
  return readFolder(scratch.path, () => true, UNLIMITED);
}
