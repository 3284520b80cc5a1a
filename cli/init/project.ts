/** The user's project, as detection sees it: the files that a run would freeze. */
import { lstatSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { listFiles, listTracked } from "../../shared/base/checkout.ts";
import { errorMessage, InputError } from "../../shared/base/errors.ts";
import { isSource } from "../../shared/base/source-files.ts";
import { holdsSecret, isSample } from "../../shared/secrets/find.ts";
import { hasSecretName } from "../../shared/secrets/names.ts";

export interface Project {
  name: string;
  paths: string[];
  /** Empty for a file that is absent, or too large to be source. */
  read(path: string): string;
  /** Whether a model may see it unasked: it is tracked or plainly source, and holds no secret. */
  isShareable(path: string): boolean;
}

const SOURCE_BYTES = 1 << 20;

export function readProject(root: string): Project {
  const sizes = new Map(
    listProjectFiles(root).flatMap((path) => {
      const stats = lstatSync(join(root, path), { throwIfNoEntry: false });
      return stats?.isFile() && !hasSecretName(path) ? [[path, stats.size] as const] : [];
    }),
  );
  const tracked = new Set(listTracked(root));
  return {
    name: basename(root),
    isShareable: (path) =>
      (tracked.has(path) || isSource(path)) &&
      !holdsSecret(path, readFileSync(join(root, path)), { isSample: isSample(path) }),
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
