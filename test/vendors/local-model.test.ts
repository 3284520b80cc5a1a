/** A real model server: llama.cpp, with a model that is far too small to win. */

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import {
  boundByBytes,
  boundInput,
  splitRequest,
} from "../../services/worker/gateway/input-bound.ts";
import { llamaDir, suite } from "../support/components.ts";
import { eventsOf, project, random, run } from "../support/project.ts";
import { PRICE } from "../support/vendor.ts";

suite("llama.cpp", ["llama"], () => {
  let server: ChildProcess;
  let url = "";
  beforeAll(async () => {
    const free = createServer();
    await once(free.listen(0, "127.0.0.1"), "listening");
    const { port } = free.address();
    await once(free.close(), "close");
    url = `http://127.0.0.1:${port}`;
    const flags = [
      "--port",
      port,
      "--parallel",
      1,
      "--threads",
      1,
      "--temp",
      0,
      "--metrics",
      "--jinja",
    ];
    server = spawn(
      join(llamaDir, "bin/llama-server"),
      ["--model", join(llamaDir, "model.gguf"), ...flags.map(String)],
      { stdio: "ignore" },
    );
    const isUp = () =>
      fetch(`${url}/health`).then(
        ({ ok }) => ok,
        () => false,
      );
    await vi.waitUntil(isUp, { timeout: 60_000, interval: 100 });
  });
  afterAll(() => void server.kill("SIGKILL"));

  const post = async (path, body) =>
    (await fetch(url + path, { method: "POST", body: JSON.stringify(body) })).json();

  /** The server's own count of the tokens that it has read afresh, and written. */
  async function counted() {
    const metrics = await (await fetch(`${url}/metrics`)).text();
    return ["prompt_tokens_total", "tokens_predicted_total"].map((name) =>
      Number(new RegExp(`^llamacpp:${name} (\\d+)`, "m").exec(metrics)[1]),
    );
  }

  test.each(["chat", "messages", "responses"])(
    "takes a run's calls over the %s API, which are metered as it counts them, and the run says why it failed",
    async (api) => {
      const before = await counted();
      const dir = project({
        run: {
          providers: { local: { api, base_url: `${url}/v1` } },
          prices: { "local/smol": PRICE },
          coders: [{ model: "local/smol", max_output_tokens: 32 }],
          policies: { max_iterations: 1 },
        },
      });
      const { json, stderr } = await run(dir);
      expect(json, stderr).toMatchObject({
        status: "failed",
        stop_reason: expect.stringMatching(/made no tool call|replies in a row were cut off/),
        doubtful_cost_usd: 0,
      });
      const usages = eventsOf(dir, "call.settled").map(({ usage }) => usage);
      const total = (part) => usages.reduce((sum, usage) => sum + usage[part], 0);
      expect(total("output")).toBeGreaterThan(0);
      expect((await counted()).map((count, index) => count - before[index])).toEqual([
        total("input"),
        total("output"),
      ]);
    },
  );

  test("never counts more tokens in an edited request than Pawl's bound from the one before", async () => {
    const draw = random(1);
    const pick = (items) => items[Math.floor(draw() * items.length)];
    const words = [
      "def",
      " ",
      "    ",
      "\n",
      "\n\n",
      "value",
      "(",
      "):",
      "0123",
      "é",
      "😀",
      "\t",
      '"',
      "===",
    ];
    const phrase = (length) => Array.from({ length }, () => pick(words)).join("");
    const tokensIn = async (request) => {
      const { prompt } = await post("/apply-template", request);
      return (await post("/tokenize", { content: prompt, parse_special: true })).tokens.length;
    };
    let request = { messages: [{ role: "user", content: phrase(2_000) }] };
    for (let edit = 0; edit < 40; edit++) {
      const earlier = [{ pieces: splitRequest(request), tokens: await tokensIn(request) }];
      const [{ content }, ...rest] = request.messages;
      const at = Math.floor(draw() * content.length);
      const edited = (
        content.slice(0, at) +
        phrase(pick([0, 3, 200])) +
        content.slice(at + pick([0, 1, 50]))
      ).toWellFormed();
      const turn = pick([
        [],
        [
          { role: "assistant", content: phrase(5) },
          { role: "user", content: phrase(90) },
        ],
      ]);
      request = { messages: [{ role: "user", content: edited }, ...rest, ...turn] };
      const { tokens } = boundInput(request, splitRequest(request), earlier);
      expect(await tokensIn(request)).toBeLessThanOrEqual(tokens);
      expect(tokens).toBeLessThan(boundByBytes(request).tokens);
    }
  });
});
