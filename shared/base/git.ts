import { spawn } from "node:child_process";
import { once } from "node:events";
import { devNull } from "node:os";
import { Readable } from "node:stream";
import { buffer, text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { hasCode, InputError } from "./errors.ts";
import type { Files } from "./files.ts";

/** Runs git on one of Pawl's own repositories, untouched by the user's settings and hooks. */
export async function git(
  cwd: string,
  args: string[],
  input?: () => Iterable<Buffer>,
): Promise<Buffer> {
  const child = spawn("git", args, {
    cwd,
    // Its own process group, so that Ctrl-C at the terminal cannot cut a commit short.
    detached: true,
    env: {
      PATH: process.env.PATH,
      GIT_DIR: ".git",
      GIT_CONFIG_GLOBAL: devNull,
      GIT_CONFIG_NOSYSTEM: "1",
    },
  });
  // A git that stops reading has failed, and says why on stderr.
  pipeline(Readable.from(input?.() ?? [], { objectMode: false }), child.stdin).catch(() => {});
  const [stdout, stderr, [exitCode, signal]] = await Promise.all([
    buffer(child.stdout),
    text(child.stderr),
    once(child, "close").catch((error: unknown) => {
      if (!hasCode(error, "ENOENT")) throw error;
      throw new InputError("git is not on PATH. Pawl keeps each run's history in git: install it.");
    }),
  ]);
  // Ctrl-C still reaches a child in the moment before it leaves the group, when it has done nothing.
  if (signal === "SIGINT") return git(cwd, args, input);
  if (exitCode !== 0) throw new Error(`git ${args[0]} failed: ${stderr.trim()}`);
  return stdout;
}

export const MAIN = "refs/heads/main";

const gitModes = { file: "100644", executable: "100755", link: "120000" };

/**
 * Commits to the main branch, in one process and with no working tree. The commit holds exactly these
 * files, unless `removed` is given: then they are changes to its parent.
 */
export async function commitFiles(
  repository: string,
  commit: { message: string; files: Files; removed?: string[]; isFirst: boolean; atMs: number },
): Promise<void> {
  const { message, files, removed = "all", isFirst, atMs } = commit;
  const committer = `Pawl <pawl@localhost> ${Math.floor(atMs / 1000)} +0000`;
  const parent = isFirst ? undefined : `${MAIN}^0`;
  // --done makes a stream that was cut short commit nothing.
  const args = ["-c", "core.fsync=all", "fast-import", "--quiet", "--done"];
  await git(repository, args, function* () {
    yield* commitStream({ ref: MAIN, committer, message, parent, removed, files });
    yield Buffer.from("done\n");
  });
}

/** One commit, as `git fast-import` reads it. */
export function* commitStream(commit: {
  ref: string;
  committer: string;
  message: string;
  parent: string | undefined;
  removed: string[] | "all";
  files: Files;
}): Generator<Buffer> {
  const { ref, committer, message, parent, removed, files } = commit;
  const withData = (head: string, bytes: Buffer): Buffer =>
    Buffer.concat([Buffer.from(`${head}\ndata ${bytes.length}\n`), bytes, Buffer.from("\n")]);
  const quote = (path: string): string =>
    `"${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
  yield withData(`commit ${ref}\ncommitter ${committer}`, Buffer.from(message));
  if (parent) yield Buffer.from(`from ${parent}\n`);
  if (removed === "all") yield Buffer.from("deleteall\n");
  else for (const path of removed) yield Buffer.from(`D ${quote(path)}\n`);
  for (const [path, { mode, bytes }] of files)
    if (mode !== "folder") yield withData(`M ${gitModes[mode]} inline ${quote(path)}`, bytes);
}
