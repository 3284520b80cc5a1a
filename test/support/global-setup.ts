/** Finds the real components once, and starts the Redis that the suites share. */

import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import which from "which";
import { whyNot } from "../../shared/sandbox/choose.ts";
import { defaultImage, prepareImage } from "../../shared/sandbox/docker-image.ts";
import { startRedis } from "./redis.ts";

export default async function setup(project) {
  const missing = {
    bwrap: await whyNot("bwrap"),
    docker: await whyNot("docker"),
    "redis-server":
      spawnSync("redis-server", ["--version"]).status === 0
        ? undefined
        : "redis-server is not on PATH",
    python: spawnSync("python3", ["--version"]).status === 0 ? undefined : "python3 is not on PATH",
    cargo: spawnSync("cargo", ["--version"]).status === 0 ? undefined : "cargo is not on PATH",
    compose:
      spawnSync("docker", ["compose", "version"]).status === 0
        ? undefined
        : "docker has no compose plugin",
    promtool:
      spawnSync("promtool", ["--version"]).status === 0 ? undefined : "promtool is not on PATH",
    chromium: which.sync("chromium", { nothrow: true }) ? undefined : "chromium is not on PATH",
    tmux: which.sync("tmux", { nothrow: true }) ? undefined : "tmux is not on PATH",
    pdflatex: which.sync("pdflatex", { nothrow: true }) ? undefined : "pdflatex is not on PATH",
  };
  const cliPath = join(import.meta.dirname, "../../.toolchain/clis/node_modules/.bin");
  if (!existsSync(join(cliPath, "claude"))) missing.clis = "the vendor CLIs could not be installed";
  project.provide("cliPath", cliPath);
  const llamaDir = join(import.meta.dirname, "../../.toolchain/llama");
  if (!existsSync(join(llamaDir, "installed")))
    missing.llama = "llama.cpp and its model could not be installed";
  project.provide("llamaDir", llamaDir);
  const nvccPath = [join(import.meta.dirname, "../../.toolchain/cuda/bin"), process.env.PATH].join(
    delimiter,
  );
  missing.nvcc = ["nvcc", "c++"]
    .filter((name) => !which.sync(name, { path: nvccPath, nothrow: true }))
    .map((name) => `${name} is not on PATH`)[0];
  project.provide("nvccPath", nvccPath);
  const reasonOf = (error) => error.message;
  missing.docker ??= await prepareImage(defaultImage, console.error).catch(reasonOf);
  const redis = await startRedis({ hasDocker: !missing.docker }).catch((error) => {
    missing.redis = reasonOf(error);
  });

  const absent = Object.entries(missing).filter(([, reason]) => reason);
  const lines = absent.map(([name, reason]) => `suites that need ${name} are skipped: ${reason}`);
  if (lines.length > 0 && process.env.PAWL_TEST_NO_SKIPS) {
    await redis?.stop();
    throw new Error(`no suite may be skipped here, but ${lines.join("; ")}`);
  }
  for (const line of lines) console.error(line);
  if (redis) console.error(`Redis: ${redis.origin}`);
  project.provide("missing", missing);
  project.provide("redisUrl", redis?.url);
  return () => redis?.stop();
}
