/** A repository's submodules, whose files git keeps in repositories of their own. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { readCommit, resolveCommit, userGit } from "../../../../shared/base/checkout.ts";
import type { File, Files } from "../../../../shared/base/files.ts";
import { withLargeFiles } from "./large-files.ts";

export interface Submodules {
  /** Their paths, those inside other submodules included. */
  present: string[];
  /** Those that are not checked out, or that lack the commit. */
  absent: string[];
}

export function findSubmodules(root: string): Submodules {
  const found: Submodules = { present: [], absent: [] };
  const visit = (prefix: string): void => {
    for (const { path } of listPinned(join(root, prefix), ["ls-files", "-z", "--stage"])) {
      const isPresent = existsSync(join(root, prefix, path, ".git"));
      found[isPresent ? "present" : "absent"].push(prefix + path);
      if (isPresent) visit(`${prefix}${path}/`);
    }
  };
  visit("");
  return found;
}

/** The files at a commit, with each submodule as that commit pins it. */
export function readWholeCommit(
  root: string,
  commit: string,
  isWanted: (path: string) => boolean,
): Submodules & { files: Files } {
  const files = new Map<string, File>();
  const found: Submodules = { present: [], absent: [] };
  const visit = (prefix: string, id: string): void => {
    const folder = join(root, prefix);
    const own = readCommit(folder, id, (path) => isWanted(prefix + path));
    for (const [path, file] of withLargeFiles(folder, own)) files.set(prefix + path, file);
    for (const pinned of listPinned(folder, ["ls-tree", "-r", "-z", id])) {
      const inner = join(folder, pinned.path);
      const isPresent = existsSync(join(inner, ".git")) && resolveCommit(inner, pinned.id);
      found[isPresent ? "present" : "absent"].push(prefix + pinned.path);
      if (isPresent) visit(`${prefix}${pinned.path}/`, pinned.id);
    }
  };
  visit("", commit);
  return { ...found, files };
}

/** The index and a tree both give a submodule the mode 160000. */
function listPinned(folder: string, listing: string[]): { path: string; id: string }[] {
  return userGit(folder, listing)
    .toString()
    .split("\0")
    .flatMap((entry) => {
      const [, id, path] = /^160000 (?:commit )?(\w+)(?: \d)?\t(.*)$/s.exec(entry) ?? [];
      return id && path ? [{ path, id }] : [];
    });
}

/** What `list` gives for the repository and for each of its submodules. */
export function listThrough(
  root: string,
  submodules: string[],
  list: (folder: string) => string[],
): string[] {
  const inner = submodules.flatMap((name) =>
    list(join(root, name)).map((path) => `${name}/${path}`),
  );
  return [...list(root), ...inner];
}
