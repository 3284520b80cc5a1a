/** The user's project, as detection sees it: the files that a run would freeze. */

import { existsSync, lstatSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import which from "which";
import { findPythonEnvironment } from "../../../kinds/optimize/load/python/environment.ts";
import { listFiles, listTracked } from "../../../shared/base/checkout.ts";
import { errorMessage, InputError } from "../../../shared/base/errors.ts";
import { isSource } from "../../../shared/base/source-files.ts";
import { holdsSecret, isSample } from "../../../shared/secrets/find.ts";
import { hasSecretName } from "../../../shared/secrets/names.ts";

export interface Project {
  name: string;
  paths: string[];
  /** Empty for a file that is absent, or too large to be source. */
  read(path: string): string;
  /** Whether a model may see it unasked: it is tracked or plainly source, and holds no secret. */
  isShareable(path: string): boolean;
  /** One is active, or belongs to the project. */
  hasPythonEnvironment: boolean;
  hasProgram(name: string): boolean;
}

const SOURCE_BYTES = 1 << 20;

/** `named` are paths that the user's commands name, which count even if git ignores them. */
export function readProject(root: string, named: string[] = []): Project {
  const sizes = new Map(
    [...listProjectFiles(root), ...named.filter((path) => existsSync(join(root, path)))].flatMap(
      (path) => {
        const stats = lstatSync(join(root, path), { throwIfNoEntry: false });
        return stats?.isFile() && !hasSecretName(path) ? [[path, stats.size] as const] : [];
      },
    ),
  );
  const tracked = new Set(listTracked(root));
  return {
    name: basename(root),
    isShareable: (path) =>
      (tracked.has(path) || isSource(path)) &&
      !holdsSecret(path, readFileSync(join(root, path)), { isSample: isSample(path) }),
    hasPythonEnvironment: findPythonEnvironment(root).used !== undefined,
    hasProgram: (name) => which.sync(name, { nothrow: true }) !== null,
    paths: [...sizes.keys()].toSorted(),
    read: (path) =>
      (sizes.get(path) ?? Infinity) > SOURCE_BYTES ? "" : readFileSync(join(root, path), "utf8"),
  };
}

function listProjectFiles(root: string): string[] {
  try {
    return listFiles(root);
  } catch (error) {
    throw new InputError(
      `git cannot list this project's files (${errorMessage(error)}). Run this in your project's folder, after "git init" if it has no repository.`,
    );
  }
}
