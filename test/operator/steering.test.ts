/** Steering, pausing, and being told. */

import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json as readJson } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { SLOW } from "../support/components.ts";
import {
  eventsOf,
  launch,
  pawl,
  project,
  RUN,
  run,
  runDirOf,
  scoring,
} from "../support/project.ts";
import { call, KEY, startVendor } from "../support/vendor.ts";

const env = { MOCK_KEY: KEY };

/** A model coder whose first reply waits until the test lets it go. */
async function heldRun(iterations) {
  const gate = Promise.withResolvers();
  let score = 10;
  const vendor = await startVendor(async (_, turn) => {
    await gate.promise;
    const write = call("write_file", { path: "candidate.sh", content: scoring(--score) });
    return turn === 0 ? { calls: [write, call("run_eval")] } : {};
  });
  const dir = project({ run: { ...vendor.config, policies: { max_iterations: iterations } } });
  const { ended } = launch(dir, RUN, env);
  await expect.poll(() => vendor.requests.length).toBe(1);
  const contexts = () =>
    vendor.requests
      .filter(({ messages }) => messages.length === 2)
      .map(({ messages }) => messages[1].content);
  return { dir, runDir: runDirOf(dir), ended, packs: contexts, release: gate.resolve };
}

test("steering reaches the next iteration and not the one under way, and each result names the steering it ran under", async () => {
  const { dir, runDir, ended, packs: contexts, release } = await heldRun(2);
  writeFileSync(join(runDir, "steering.md"), "\uFEFFAvoid threads.\r\n");
  const steered = await pawl(dir, ["steer", runDir, "Try", "$(SIMD) <!-- now", "--json"]);
  const text = "Avoid threads.\n\nTry $(SIMD) < !-- now";
  expect(steered.json.operator).toBe(text);
  await expect.poll(() => eventsOf(dir, "steering.updated").at(-1)?.text).toBe(text);
  release();
  await ended;

  const { version } = eventsOf(dir, "steering.updated").at(-1);
  expect(contexts().map((context) => context.includes(`# From the operator\n${text}`))).toEqual([
    false,
    true,
  ]);
  expect(eventsOf(dir, "steering.acknowledged")).toMatchObject([{ coderId: "m", version }]);
  expect(eventsOf(dir, "node.settled").map(({ steering }) => steering)).toEqual([
    undefined,
    0,
    version,
  ]);

  const tooLong = await pawl(dir, ["steer", runDir, "x".repeat(8_000)]);
  expect([tooLong.code, tooLong.stderr]).toEqual([
    2,
    expect.stringContaining("at most 8000 characters"),
  ]);
  expect((await pawl(dir, ["steer", runDir, "--json"])).json.operator).toBe(text);
  expect((await pawl(dir, ["steer", runDir, "--clear", "--json"])).json.operator).toBe("");
});

test(
  "pause lets the iteration under way finish, starts no other, and a resume goes on",
  SLOW,
  async () => {
    const { dir, runDir, ended, packs: contexts, release } = await heldRun(3);
    const pausing = pawl(dir, ["pause", runDir, "--json"]);
    await expect.poll(() => eventsOf(dir, "run.pausing")).toHaveLength(1);
    release();
    const paused = { status: "paused", iterations: 1, champion_score: 9 };
    expect(await ended).toMatchObject({ code: 0, json: paused });
    expect((await pausing).json).toMatchObject(paused);
    expect(contexts()).toHaveLength(1);

    const { json } = await pawl(dir, ["resume", runDir, "--json"], env);
    expect(json).toMatchObject({ status: "done", iterations: 3 });
    expect(existsSync(join(runDir, "PAUSE"))).toBe(false);
  },
);

async function webhook(statusOf = () => 200) {
  const posts = [];
  const server = createServer(async (request, response) => {
    posts.push(await readJson(request));
    response.writeHead(statusOf(posts.length)).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { posts, url: `http://127.0.0.1:${server.address().port}/T0/s3cret` };
}

test(
  "a webhook and a command hear of a champion, a stall and the end, and the digest is current",
  SLOW,
  async () => {
    const { posts, url } = await webhook((count) => (count === 1 ? 503 : 200));
    const notify = { webhook_env: "HOOK", command: `sh -c 'echo "\${PAWL_EVENT}" >> told.txt'` };
    const dir = project({ run: { notify, policies: { max_iterations: 6 } } });
    const { json } = await run(dir, [], { HOOK: url });

    expect(posts.map(({ event }) => event)).toEqual(["champion", "champion", "stall", "end"]);
    expect(posts[1].id).toBe(posts[0].id);
    expect(posts[1].text).toMatch(/^Pawl toy-\w+: ★ #1 c +new best: cost 5/);
    expect(posts[3].summary).toEqual(json);
    expect(readFileSync(join(dir, "told.txt"), "utf8")).toBe("champion\nstall\nend\n");
    expect(JSON.stringify(eventsOf(dir))).not.toContain("s3cret");
    expect(readFileSync(join(json.run_dir, "digest.md"), "utf8")).toMatch(
      /status: done.*champion: cost 5.*watchdog: 1 kill/s,
    );
    expect((await pawl(dir, ["audit", json.run_id])).code).toBe(0);
  },
);

test(
  "a hook that refuses is reported, and costs neither the run nor the command its news",
  SLOW,
  async () => {
    const { url } = await webhook(() => 404);
    const notify = {
      webhook: url,
      command: "sh -c 'echo $PAWL_EVENT >> told.txt'",
      on: "champion",
    };
    const dir = project({ script: [9, 8, 7, 6].map((score) => scoring(score)), run: { notify } });
    const { code, stderr } = await run(dir);
    expect(code).toBe(0);
    expect(stderr).toContain("a notification failed: the webhook answered 404");
    expect(readFileSync(join(dir, "told.txt"), "utf8")).toBe("champion\n".repeat(4));
  },
);
