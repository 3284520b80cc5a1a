/**
 * The run's git repository. Each commit is an anchor: it records the chain's head and length, which
 * is what exposes a ledger that was cut short or rewritten whole. Its tree is the result so far.
 */
import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Files } from "../base/files.ts";
import { commitFiles, git, MAIN } from "../base/git.ts";
import type { Head } from "./chain.ts";

export async function initHistory(runDir: string): Promise<void> {
  await git(runDir, ["init", "--quiet", "--bare", "--template=", "--initial-branch=main"]);
}

/** Only the holder of the run's lock may call this: any lock on the branch is a dead process's. */
export function unlockHistory(runDir: string): void {
  for (const ref of [MAIN, "HEAD"]) rmSync(join(runDir, ".git", `${ref}.lock`), { force: true });
}

export async function anchor(
  runDir: string,
  commit: { head: Head; subject: string; files: Files; removed?: string[]; isFirst: boolean },
): Promise<void> {
  const { head, subject, ...content } = commit;
  const message = `${subject}\n\nLedger-Length: ${head.length}\nLedger-Head: ${head.hash}\n`;
  await commitFiles(runDir, { message, ...content, atMs: Date.now() });
}

export async function bundleHistory(runDir: string, bundle: string): Promise<void> {
  await git(runDir, ["bundle", "create", "--quiet", bundle, MAIN]);
}

export async function unbundleHistory(runDir: string, bundle: string): Promise<void> {
  await initHistory(runDir);
  await git(runDir, ["fetch", "--quiet", bundle, `${MAIN}:${MAIN}`]);
}

/** Oldest first. */
export async function readAnchors(runDir: string): Promise<Head[]> {
  const log = await git(runDir, ["log", "--reverse", "--format=%b", MAIN, "--"]);
  const anchors = log.toString().matchAll(/^Ledger-Length: (\d+)\nLedger-Head: (\w+)$/gm);
  return [...anchors].map(([, length, hash = ""]) => ({ length: Number(length), hash }));
}
