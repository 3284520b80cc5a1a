/** Pawl in a container of its own, with the engine's socket, as a fleet's worker is. */

import { mkdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { text } from "node:stream/consumers";
import Docker from "dockerode";
import { expect, test } from "vitest";
import { defaultImage } from "../../shared/sandbox/docker-image.ts";
import { suite } from "../support/components.ts";
import { folder, root } from "../support/project.ts";

/** Runs a command in a sandbox with each of the given data, and prints what came of it. */
const WORKER = `
import { createServer } from "node:http";
import { dockerSandboxes } from "/pawl/shared/sandbox/docker.ts";
const gateway = createServer((_, response) => response.end("from the worker"));
const sandboxes = await dockerSandboxes(crypto.randomUUID());
const ask = "fetch(process.env.PAWL_GATEWAY).then((r) => r.text()).then(console.log)";
async function attempt(source) {
  await using sandbox = await sandboxes.open({
    attemptId: "t1.1", files: new Map(), memoryMb: 512, processCount: 64, lifetimeMs: 120_000,
    mounts: [{ path: "corpus", source }],
  });
  const ran = await sandbox.exec(["sh", "-c", 'cat corpus/words; node -e "$0"', ask], {
    timeoutMs: 60_000,
    signal: new AbortController().signal,
    tunnel: (connection) => gateway.emit("connection", connection),
  });
  return ran.stdout + ran.stderr;
}
const results = [];
for (const source of process.argv.slice(1)) results.push(await attempt(source).catch((e) => e.message));
console.log(JSON.stringify({ results, left: await sandboxes.list() }));`;

suite("Pawl in a container", ["docker"], () => {
  test("serves a sandbox through its tunnel, and refuses data that the engine's host does not share", async () => {
    const host = folder({ "shared/words": "data, " });
    const [shared, absent, namesake] = ["shared", "absent", "namesake"].map((name) =>
      join(host, name),
    );
    mkdirSync(namesake);
    utimesSync(namesake, 0, 0);

    const docker = new Docker();
    const socket = await docker.modem.getSocketPath();
    const output = new PassThrough();
    const printed = text(output);
    const argv = ["node", "--input-type=module", "--eval", WORKER, shared, absent, namesake];
    const [{ StatusCode }, container] = await docker.run(defaultImage, argv, output, {
      Env: ["NO_COLOR=1"],
      HostConfig: {
        NetworkMode: "none",
        Binds: [`${root}:/pawl:ro`, `${socket}:/var/run/docker.sock`, `${shared}:${shared}:ro`],
        Tmpfs: { [absent]: "", [namesake]: "" },
      },
    });
    await container.remove();

    expect(StatusCode, await printed).toBe(0);
    expect(JSON.parse(await printed)).toEqual({
      results: [
        "data, from the worker\n",
        expect.stringContaining(`does not have the problem's data corpus at ${absent}.`),
        expect.stringContaining(`does not have the problem's data corpus at ${namesake}.`),
      ],
      left: [],
    });
  });
});
