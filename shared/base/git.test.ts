import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { folder } from "../../test/support/project.ts";
import { git } from "./git.ts";

test("a git that Ctrl-C catches as it starts is started again", async () => {
  const dir = folder({ git: "#!/bin/sh\n[ -e seen ] && exec cat\ntouch seen\nkill -INT $$\n" });
  chmodSync(join(dir, "git"), 0o755);
  vi.stubEnv("PATH", `${dir}:${process.env.PATH}`);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(String(await git(dir, ["status"], () => [Buffer.from("input")]))).toBe("input");
});
