/** A user's git repository, which none of this machine's settings affect. */
import { execFileSync } from "node:child_process";
import { devNull } from "node:os";
import { onTestFinished, vi } from "vitest";

/** Commits all that the folder holds, under these settings. The result runs git there. */
export function committed(dir, settings = {}) {
  vi.stubEnv("GIT_CONFIG_GLOBAL", devNull);
  vi.stubEnv("GIT_CONFIG_NOSYSTEM", "1");
  onTestFinished(() => void vi.unstubAllEnvs());
  const git = (...args) =>
    execFileSync("git", args, { cwd: dir, stdio: "pipe" }).toString("latin1");
  git("init", "--quiet", "--initial-branch=main");
  for (const pair of Object.entries({
    "user.name": "Test",
    "user.email": "t@localhost",
    ...settings,
  }))
    git("config", ...pair);
  git("add", ".");
  git("commit", "--quiet", "--message", "Start");
  return git;
}
