/** Money buys work: what failures cost, how much of a cap can be used, and what a stop loses. */

import { once } from "node:events";
import { createServer } from "node:net";
import { describe, expect, onTestFinished, test } from "vitest";
import { connectionFault } from "../../services/worker/gateway/faults.ts";
import { boundInput, splitRequest } from "../../services/worker/gateway/input-bound.ts";
import { moveInOutage } from "../../shared/budget/outage.ts";
import { emptySpend, foldSpend, totalDoubtful } from "../../shared/run/spend.ts";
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
import { call, callOnce, KEY, startVendor } from "../support/vendor.ts";

const env = { MOCK_KEY: KEY };
const apis = ["chat", "messages", "responses"];
const write = (score) => call("write_file", { path: "candidate.sh", content: scoring(score) });

describe("a call that fails", () => {
  const failures = [
    ["a 502", { status: 502 }, true],
    ["an overload inside a 200", { streamError: "Overloaded", isEarly: true }, true],
    ["a stream that ends before any output", { cut: true, isEarly: true }, true],
    ["a connection that is closed", { isHungUp: true }, true],
    ["a gateway's timeout", { status: 504 }, false],
    ["an error after some output", { streamError: "Overloaded" }, false],
    ["a stream that is cut", { cut: true }, false],
  ];

  describe.each(apis)("over the %s API", (api) => {
    test.each(failures)("with %s", async (_, answer, isFree) => {
      const vendor = await startVendor(() => answer);
      const { fault, usd } = await callOnce(vendor.url, { provider: { api } });
      expect(fault).toMatchObject({ kind: "passing", isFree });
      // The worst case is 1,000 tokens of output at $10 a million, and a little input.
      expect(usd).toBeCloseTo(isFree ? 0 : 0.0105, isFree ? 9 : 3);
    });
  });

  test("to connect, or in the TLS handshake, is free", async () => {
    const server = createServer((socket) => socket.on("error", () => {}).end("not TLS\n"));
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    const address = `127.0.0.1:${server.address().port}/v1`;
    expect(await callOnce(`https://${address}`)).toMatchObject({
      fault: { kind: "passing" },
      usd: 0,
    });
    server.close();
    expect(await callOnce(`http://${address}`)).toMatchObject({
      fault: { kind: "passing" },
      usd: 0,
    });
  });

  test.each([
    [{ code: "UND_ERR_CONNECT_TIMEOUT" }, true],
    [{ code: "ETIMEDOUT", syscall: "connect" }, true],
    [{ code: "ECONNRESET", syscall: "read" }, false],
  ])("after a minute with %j is free only if it was never sent", (fields, isFree) => {
    const error = new TypeError("fetch failed", { cause: Object.assign(new Error("no"), fields) });
    expect(connectionFault(error, 60_000).isFree).toBe(isFree);
  });
});

describe("an outage whose bill is unknown", () => {
  /** One coder tries for as long as it is let, and every call times out. */
  function sitOut(capUsd, callUsd, probeUsd) {
    const spend = emptySpend();
    const rooms = [{ unit: "nanoUsd", cap: capUsd * 1e9 }];
    let [nowMs, purpose] = [0, undefined];
    for (let callId = 0; callId < 10_000; callId++) {
      const amount = { nanoUsd: (purpose ? probeUsd : callUsd) * 1e9, tokens: 1 };
      const outage = spend.outages.get("a/b");
      const move = outage && moveInOutage(outage, { purpose }, amount, { rooms, open: [], nowMs });
      if (move?.kind === "give up")
        return { lostUsd: totalDoubtful(spend) / 1e9, minutes: nowMs / 60_000 };
      if (move?.kind === "probe") purpose = "probe";
      if (move?.kind === "wait") nowMs = move.untilMs;
      if (move && move.kind !== "send") continue;
      const about = { callId, at: new Date(nowMs).toISOString() };
      foldSpend(spend, {
        type: "call.reserved",
        ...about,
        vendor: "a",
        model: "b",
        purpose,
        ...amount,
      });
      foldSpend(spend, { type: "call.forfeited", ...about, isOutage: true });
    }
    throw new Error("the outage was never given up");
  }

  test.each([
    [50, 0.4, 0.0006, 2.5, 2_000],
    [5, 0.1, 0.0006, 0.25, 400],
    [2, 0.9, 0.0027, 0.9 + 0.02, 20],
  ])(
    "under a cap of $%d, with calls of $%d and probes of $%d, takes at most $%d, and is waited out for %d minutes",
    (cap, callUsd, probeUsd, most, least) => {
      const { lostUsd, minutes } = sitOut(cap, callUsd, probeUsd);
      expect(lostUsd).toBeLessThanOrEqual(most);
      expect(minutes).toBeGreaterThan(least);
    },
  );

  async function runThrough(isDown, api) {
    const vendor = await startVendor(
      (request, turn) => {
        if (isDown(vendor.requests.length, request))
          return { status: 504, headers: { "retry-after": "0" } };
        return { calls: [[call("list_files")], [write(5)]][turn] };
      },
      { api },
    );
    const dir = project({
      run: { ...vendor.config, coders: [{ model: "mock/coder" }], budgets: { total_usd: 1 } },
    });
    const limits = () =>
      vendor.requests.map((request) => request.max_tokens ?? request.max_output_tokens);
    return { ...(await run(dir, [], env)), vendor, limits, dir };
  }

  test.each(apis)(
    "over the %s API is sat out with tiny probes, and its cost is shown apart",
    async (api) => {
      const { json, stderr, vendor, limits, dir } = await runThrough(
        (count) => count === 2 || count === 3,
        api,
      );
      expect([json.status, json.champion_score], stderr).toEqual(["done", 5]);
      expect(limits()).toEqual([8_192, 8_192, 16, 16, 8_192, 8_192]);
      expect(json.total_cost_usd - json.doubtful_cost_usd).toBeCloseTo(vendor.billedUsd, 9);
      expect(json.doubtful_cost_usd).toBeLessThan(0.1);
      expect(eventsOf(dir, "model.down")).toHaveLength(1);
      expect((await pawl(dir, ["status", json.run_id])).stdout).toMatch(
        /including \$0\.\d+ that may not have been billed/,
      );
    },
  );

  test("that only long calls meet stops the coder, with the reason", async () => {
    const { json, limits } = await runThrough(
      (count, request) => count > 1 && request.max_tokens > 16,
      "chat",
    );
    expect(limits()).toEqual([8_192, 8_192, 16, 8_192]);
    expect(json).toMatchObject({
      status: "failed",
      stop_reason: expect.stringContaining("real ones fail"),
    });
  });
});

describe("a budget", () => {
  const source = Array.from(
    { length: 1_250 },
    (_, n) => `step_${n}() { echo $(($1 * ${1_000 + n} + 1)); } # on\n`,
  ).join("");

  test.each(apis)(
    "of two dollars on a dear model and 60 kB of source is used, and not passed, over the %s API",
    async (api) => {
      let score = 10;
      const vendor = await startVendor(
        (_, turn) => {
          const edits = [{ search: `score=${score}\n`, replace: `score=${score - 1}\n` }];
          if (turn > 0) return { outputTokens: 600 };
          score -= 1;
          return {
            outputTokens: 600,
            calls: [call("edit_file", { path: "candidate.sh", edits }), call("run_eval")],
          };
        },
        { api },
      );
      vendor.price = { input: 15, cached_input: 1.5, output: 75 };
      const config = {
        prices: { "mock/coder": vendor.price },
        coders: [{ model: "mock/coder" }],
        budgets: { total_usd: 2 },
        policies: { max_iterations: 10 },
      };
      const dir = project({
        run: { ...vendor.config, ...config },
        files: { "problem/candidate.sh": scoring(10, source) },
      });
      const { json, stderr } = await run(dir, [], env);
      expect([json.status, json.champion_score], stderr).toEqual(["budget_exhausted", 7]);
      expect(vendor.billedUsd).toBeGreaterThan(1.7);
      expect(vendor.billedUsd).toBeLessThanOrEqual(2);
      expect(vendor.countRequests.length > 0).toBe(api !== "chat");
    },
  );

  test("pays once for a reply that a limit of Pawl's own choosing cut off", async () => {
    const vendor = await startVendor((_, turn) => ({
      outputTokens: 12_000,
      calls: turn < 2 ? [write(5)] : [],
    }));
    const dir = project({ run: { ...vendor.config, coders: [{ model: "mock/coder" }] } });
    expect((await run(dir, [], env)).json.champion_score).toBe(5);
    expect(vendor.requests.map(({ max_tokens }) => max_tokens)).toEqual([8_192, 16_384, 24_000]);
  });

  test("text that moves from a field that the vendor does not count is bounded by its bytes", () => {
    const long = "word ".repeat(4_000);
    const before = { metadata: { note: long }, messages: [{ role: "user", content: "Hi" }] };
    const after = { ...before, metadata: {}, messages: [{ role: "user", content: long }] };
    const counted = [{ pieces: splitRequest(before), tokens: 10 }];
    expect(boundInput(before, splitRequest(before), counted).tokens).toBeLessThan(100);
    expect(boundInput(after, splitRequest(after), counted).tokens).toBeGreaterThan(long.length);
  });
});

describe("a stop", () => {
  /** Eight coders, each with a call open until `reply` is called. */
  async function startBusy() {
    const replying = Promise.withResolvers();
    let score = 9;
    const vendor = await startVendor(async (_, turn) => {
      await replying.promise;
      return turn === 0 && score > 1
        ? { calls: [write(score--)] }
        : { calls: turn === 0 ? [call("list_files")] : [] };
    });
    const dir = project({ run: { ...vendor.config, coders: [{ model: "mock/coder", count: 8 }] } });
    const started = launch(dir, RUN, env);
    await expect.poll(() => vendor.requests).toHaveLength(8);
    const interrupt = () => process.kill(-started.child.pid, "SIGINT");
    const isStopping = () => expect.poll(() => eventsOf(dir, "run.stopping")).toHaveLength(1);
    return { ...started, vendor, dir, interrupt, isStopping, reply: replying.resolve };
  }

  test.each(["Ctrl-C", "pawl stop"])(
    "by %s lets the open calls settle, makes no more, and keeps their edits",
    async (how) => {
      const { vendor, dir, interrupt, isStopping, reply, ended } = await startBusy();
      if (how === "Ctrl-C") interrupt();
      else void pawl(dir, ["stop", runDirOf(dir)]);
      await isStopping();
      reply();
      const { json, stderr } = await ended;
      expect(stderr).toContain("waiting for 8 model calls to end");
      expect(json).toMatchObject({
        status: "stopped",
        doubtful_cost_usd: 0,
        total_cost_usd: expect.closeTo(vendor.billedUsd, 9),
      });
      expect(vendor.requests).toHaveLength(8);
      const resumed = await pawl(dir, ["resume", json.run_id, "--json"], env);
      expect(resumed.json).toMatchObject({ status: "done", candidates: 8, champion_score: 2 });
    },
  );

  test.each(["a second Ctrl-C", "pawl stop --now"])("by %s does not wait", async (how) => {
    const { dir, interrupt, isStopping, ended } = await startBusy();
    interrupt();
    await isStopping();
    if (how === "a second Ctrl-C") interrupt();
    else await pawl(dir, ["stop", runDirOf(dir), "--now"]);
    const { json } = await ended;
    expect(json).toMatchObject({ status: "stopped", doubtful_cost_usd: json.total_cost_usd });
    expect(eventsOf(dir, "call.forfeited")).toHaveLength(8);
  });
});
