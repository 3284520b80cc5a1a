/** Git for a repository that is not trusted: no user settings, credentials, proxy or redirects. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { devNull } from "node:os";
import { hasCode, InputError, LimitError } from "../base/errors.ts";
import { formatBytes } from "../base/limits.ts";
import { keepEnd, printable } from "../base/text.ts";
import { unpacksPastLimit } from "./archive.ts";
import { acquireLimits } from "./limits.ts";

export interface GitOptions {
  /** A bare repository of Pawl's own. */
  folder: string;
  /** As GIT_ALLOW_PROTOCOL lists them. */
  protocols: string;
  /** More settings, each as `name=value`. */
  settings: string[];
  signal: AbortSignal;
}

/** What git said when it failed. */
export class GitError extends Error {}

const { download, mirror } = acquireLimits;
const BLOCK_BYTES = 512;
const COMMAND_NOT_FOUND = 127;
const KEPT_ERROR_CHARS = 500;
/** Git has no limit on what it fetches. With `unpackLimit=1` that is one file, which the kernel can limit. */
const LIMITED = `ulimit -c 0; ulimit -f ${download.bytes / BLOCK_BYTES}; trap '' XFSZ; exec git "$@"`;
const SETTINGS = [
  "fetch.unpackLimit=1",
  "http.followRedirects=false",
  "maintenance.auto=false",
  "gc.auto=0",
];

export async function confinedGit(args: string[], options: GitOptions): Promise<Buffer> {
  const { folder, protocols, settings, signal } = options;
  signal.throwIfAborted();
  const flags = [...SETTINGS, ...settings].flatMap((setting) => ["-c", setting]);
  const child = spawn("/bin/sh", ["-c", LIMITED, "git", ...flags, ...args], {
    cwd: folder,
    // Its own process group, so that its helpers can be ended with it.
    detached: true,
    stdio: ["ignore", "pipe", "pipe"],
    env: {
      PATH: process.env.PATH,
      // Or curl would find the user's .netrc.
      HOME: folder,
      GIT_DIR: folder,
      GIT_CONFIG_GLOBAL: devNull,
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_ATTR_NOSYSTEM: "1",
      GIT_TERMINAL_PROMPT: "0",
      GIT_ALLOW_PROTOCOL: protocols,
      GIT_ALLOC_LIMIT: String(2 * mirror.bytes),
    },
  });
  const kill = (): void => {
    try {
      if (child.pid) process.kill(-child.pid, "SIGKILL");
    } catch (error) {
      if (!hasCode(error, "ESRCH")) throw error;
    }
  };
  const chunks: Buffer[] = [];
  let outputBytes = 0;
  let said = "";
  child.stdout.on("data", (chunk: Buffer) => {
    outputBytes += chunk.length;
    if (outputBytes > mirror.bytes) kill();
    else chunks.push(chunk);
  });
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    said = keepEnd(said + text, KEPT_ERROR_CHARS);
  });
  signal.addEventListener("abort", kill);
  const [exitCode] = await once(child, "close").finally(() =>
    signal.removeEventListener("abort", kill),
  );
  signal.throwIfAborted();
  if (outputBytes > mirror.bytes) throw unpacksPastLimit("the commit");
  if (exitCode === 0) return Buffer.concat(chunks);
  if (exitCode === COMMAND_NOT_FOUND) throw new InputError("git is not on PATH. Install it.");
  if (said.includes("File too large")) {
    throw new LimitError(`the commit is larger than ${formatBytes(download.bytes)} when packed`);
  }
  throw new GitError(printable(said.trim().replace(/\s+/g, " ")));
}
