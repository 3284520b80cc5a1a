/** The user's git repository. Nothing here changes its working tree, index or current branch. */
import { spawnSync } from "node:child_process";
import { type File, type Files, tally } from "./files.ts";
import { limits } from "./limits.ts";

export interface Checkout {
  root: string;
  /** The folder's path within the repository: empty, or ending with a slash. */
  prefix: string;
}

const modes: Record<string, File["mode"]> = {
  "100644": "file",
  "100755": "executable",
  "120000": "link",
};

/** With the user's own settings, since those decide what is ignored. Throws what git said. */
export function userGit(
  cwd: string,
  args: string[],
  input?: Buffer | string,
  extraEnv: NodeJS.ProcessEnv = {},
): Buffer {
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^GIT_(DIR|WORK_TREE|INDEX_FILE)$/.test(name)),
  );
  const ran = spawnSync("git", ["--no-optional-locks", ...args], {
    cwd,
    env: { ...env, ...extraEnv },
    input,
    maxBuffer: 2 * limits.problem.bytes,
  });
  if (ran.error) throw ran.error;
  if (ran.status !== 0) throw new Error(ran.stderr.toString().trim() || `git ${args[0]} failed`);
  return ran.stdout;
}

export function readCheckout(folder: string): Checkout {
  const [root = "", prefix = ""] = userGit(folder, [
    "rev-parse",
    "--show-toplevel",
    "--show-prefix",
  ])
    .toString()
    .split("\n");
  return { root, prefix };
}

/** Undefined if nothing has that name, as in a repository with no commit yet. */
export function resolveCommit(folder: string, name: string): string | undefined {
  const [id = "", type] = userGit(folder, ["cat-file", "--batch-check"], `${name}^{commit}\n`)
    .toString()
    .split(" ");
  return type === "commit" ? id : undefined;
}

function paths(folder: string, args: string[]): string[] {
  return userGit(folder, args).toString().split("\0").filter(Boolean);
}

/** The files under the folder that git tracks, or would if they were added. */
export function listFiles(folder: string): string[] {
  return paths(folder, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
}

/** The files under the folder that are in git's index. There are none outside a repository. */
export function listTracked(folder: string): string[] {
  return isInRepository(folder) ? paths(folder, ["ls-files", "-z", "--cached"]) : [];
}

/** False too where git is missing, or refuses a repository that is another user's. */
export function isInRepository(folder: string): boolean {
  try {
    return userGit(folder, ["rev-parse", "--is-inside-work-tree"]).toString().trim() === "true";
  } catch {
    return false;
  }
}

/** The files under the folder that differ from the last commit, new ones included. */
export function listUncommitted(folder: string, { prefix }: Checkout): string[] {
  const entries = paths(folder, [
    "status",
    "--porcelain",
    "-z",
    "--no-renames",
    "--untracked-files=all",
    ".",
  ]);
  return entries.map((entry) => entry.slice(3 + prefix.length));
}

/** The folder's own files at a commit, and none of a submodule's. */
export function readCommit(
  folder: string,
  commit: string,
  isWanted: (path: string) => boolean,
): Files {
  const count = tally(limits.problem);
  const entries = paths(folder, ["ls-tree", "-r", "-l", "-z", commit]).flatMap((entry) => {
    const [, permissions = "", id, size, path = ""] =
      /^(\d+) \w+ (\w+) +(\S+)\t(.*)$/s.exec(entry) ?? [];
    const mode = modes[permissions];
    if (!mode || !isWanted(path)) return [];
    count(path, Number(size));
    return [{ path, mode, id, size: Number(size) }];
  });
  const blobs = userGit(
    folder,
    ["cat-file", "--batch"],
    entries.map(({ id }) => `${id}\n`).join(""),
  );
  let offset = 0;
  return new Map(
    entries.map(({ path, mode, size }) => {
      const start = blobs.indexOf("\n", offset) + 1;
      offset = start + size + 1;
      return [path, { mode, bytes: blobs.subarray(start, start + size) }];
    }),
  );
}
