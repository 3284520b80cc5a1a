import { spawn } from "node:child_process";
import { once } from "node:events";
import { devNull } from "node:os";
import { buffer, text } from "node:stream/consumers";
import { hasCode, InputError } from "./errors.ts";
import type { Files } from "./files.ts";

/** Runs git on one of Pawl's own repositories, untouched by the user's settings and hooks. */
export async function git(cwd: string, args: string[], input?: Buffer): Promise<Buffer> {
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
  child.stdin.on("error", () => {}).end(input);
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

/** Commits exactly these files to the main branch, in one process and with no working tree. */
export async function commitFiles(
  repository: string,
  commit: { message: string; files: Files; isFirst: boolean; atMs: number },
): Promise<void> {
  const { message, files, isFirst, atMs } = commit;
  const committer = `Pawl <pawl@localhost> ${Math.floor(atMs / 1000)} +0000`;
  const parent = isFirst ? undefined : `${MAIN}^0`;
  const stream = commitStream({ ref: MAIN, committer, message, parent, removed: "all", files });
  // --done makes a stream that was cut short commit nothing.
  const args = ["-c", "core.fsync=all", "fast-import", "--quiet", "--done"];
  await git(repository, args, Buffer.concat([stream, Buffer.from("done\n")]));
}

/** One commit, as `git fast-import` reads it. */
export function commitStream(commit: {
  ref: string;
  committer: string;
  message: string;
  parent: string | undefined;
  removed: string[] | "all";
  files: Files;
}): Buffer {
  const data = (bytes: Buffer): (string | Buffer)[] => [`data ${bytes.length}\n`, bytes, "\n"];
  const quote = (path: string): string =>
    `"${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
  const parts = [
    `commit ${commit.ref}\ncommitter ${commit.committer}\n`,
    ...data(Buffer.from(commit.message)),
    commit.parent ? `from ${commit.parent}\n` : "",
    ...(commit.removed === "all"
      ? ["deleteall\n"]
      : commit.removed.map((path) => `D ${quote(path)}\n`)),
    ...[...commit.files].flatMap(([path, { mode, bytes }]) =>
      mode === "folder" ? [] : [`M ${gitModes[mode]} inline ${quote(path)}\n`, ...data(bytes)],
    ),
  ];
  return Buffer.concat(parts.map((part) => Buffer.from(part)));
}
