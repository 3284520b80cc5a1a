/** Reads a problem's files from a git repository: its checkout as it stands, or one commit. */
import { existsSync } from "node:fs";
import { join } from "node:path";

import {
  listFiles,
  listUncommitted,
  readCheckout,
  resolveCommit,
} from "../../../../shared/base/checkout.ts";
import { errorMessage, InputError } from "../../../../shared/base/errors.ts";
import type { Files } from "../../../../shared/base/files.ts";
import { matcher, parentFolders } from "../../../../shared/base/files.ts";
import { listed } from "../../../../shared/base/text.ts";
import type { Source } from "../../../../shared/config/source.ts";
import type { Problem } from "../../schemas/problem.ts";
import { PROBLEM_FILE } from "../../schemas/problem.ts";
import { withLargeFiles } from "./large-files.ts";
import { includePatterns } from "./privacy.ts";
import type { ProblemFile } from "./schema.ts";
import type { Submodules } from "./submodules.ts";
import { findSubmodules, listThrough, readWholeCommit } from "./submodules.ts";
import type { Choice } from "./walk.ts";
import { readProblemFolder } from "./walk.ts";

export function readRepository(
  source: Source,
  file: ProblemFile,
  root: string,
  wants: (isTracked: (path: string) => boolean) => Choice,
): { files: Files; repository: Problem["repository"]; submodules: Submodules } {
  const key = ["repository"];
  try {
    const checkout = readCheckout(root);
    const name = file.repository?.commit;
    const commit = resolveCommit(root, name ?? "HEAD");
    if (name && !commit)
      throw source.fault([...key, "commit"], `the repository has no commit "${name}".`);

    const uncommitted = listUncommitted(root, checkout);
    if (name && commit) {
      if (uncommitted.length > 0)
        source.notice(
          key,
          `takes ${name}, and so none of the uncommitted changes to: ${listed(uncommitted)}`,
        );
      const { files, ...submodules } = readWholeCommit(root, commit, wants(() => true).isWanted);
      // The run's own description, and anything that `include` lists, need not be in the commit.
      const isNamed = matcher([PROBLEM_FILE, ...includePatterns(file)]);
      const untracked = wants((path) => path === PROBLEM_FILE);
      const leadsThere = (path: string): boolean =>
        includePatterns(file).some((pattern) => pattern.startsWith(path));
      const isWanted = (path: string): boolean =>
        (isNamed(path.replace(/\/$/, "")) || leadsThere(path)) &&
        (path === PROBLEM_FILE || !files.has(path)) &&
        untracked.isWanted(path);
      const own = readProblemFolder(root, { isWanted, allowsAnyLink: true });
      return {
        files: new Map([...files, ...own]),
        repository: { ...checkout, commit, uncommitted: [] },
        submodules,
      };
    }
    const submodules = findSubmodules(root);
    const tracked = new Set(
      listThrough(root, submodules.present, listFiles).flatMap((path) => [
        path,
        `${path}/`,
        ...parentFolders(path).map((parent) => `${parent}/`),
      ]),
    );
    const files = readProblemFolder(root, {
      ...wants((path) => tracked.has(path) || path === PROBLEM_FILE),
      allowsAnyLink: true,
    });
    const taken = uncommitted.filter((path) => files.has(path) || !existsSync(join(root, path)));
    return {
      files: withLargeFiles(root, files),
      repository: commit ? { ...checkout, commit, uncommitted: taken } : undefined,
      submodules,
    };
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw source.fault(
      key,
      `${errorMessage(error)}. For a plain folder, remove this key and use "hidden".`,
    );
  }
}
