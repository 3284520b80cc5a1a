/** The three APIs, their faults, prices, caps and keys, against a mock vendor over real HTTP. */
import { chmodSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { Agent, getGlobalDispatcher, setGlobalDispatcher } from "undici";
import { describe, expect, onTestFinished, test } from "vitest";
import { answerFault } from "../services/worker/gateway/faults.ts";
import { withoutCacheMarks } from "../services/worker/gateway/requests.ts";
import { meterFor } from "../services/worker/gateway/usage.ts";
import { modelOf } from "../shared/config/models.ts";
import { costOf, NO_USAGE, priceFor, worstCaseOf } from "../shared/money.ts";
import { eventsOf, folder, launch, pawl, project, run, scoring } from "./support/project.ts";
import { call, callOnce, KEY, PRICE, startVendor } from "./support/vendor.ts";

const env = { MOCK_KEY: KEY };
const apis = ["chat", "messages", "responses"];
const improve = (score) => ({
  calls: [call("write_file", { path: "candidate.sh", content: scoring(score) }), call("run_eval")],
});
const improveOnce = (_, turn) => (turn === 0 ? improve(5) : {});
const notesOf = (dir) =>
  eventsOf(dir, "notice.given")
    .map(({ text }) => text)
    .join("\n");

async function runOn(answer, { provider, coder, ...options } = {}) {
  const vendor = await startVendor(answer, provider);
  const coders = [{ ...vendor.config.coders[0], ...coder }];
  const dir = project({ ...options, run: { ...vendor.config, coders, ...options.run } });
  return { ...(await run(dir, [], env)), vendor, dir };
}

test("one run mixes all three APIs; cases 17 and 25: reasoning goes back intact, and cached tokens have their own rate", async () => {
  let score = 10;
  const vendor = await startVendor((_, turn) => ({
    inputTokens: 9_000,
    cachedTokens: 7_000,
    outputTokens: 100,
    ...(turn < 2 && improve(--score)),
  }));
  const dir = project({
    run: {
      providers: Object.fromEntries(
        apis.map((api) => [api, { ...vendor.config.providers.mock, api }]),
      ),
      prices: Object.fromEntries(apis.map((api) => [`${api}/m`, PRICE])),
      coders: apis.map((api) => ({ id: api, model: `${api}/m` })),
      policies: { max_iterations: 1 },
    },
  });
  const { json, stderr } = await run(dir, [], env);
  expect(json, stderr).toMatchObject({
    status: "done",
    stop_reason: "every coder finished its iterations",
    candidates: 6,
    champion_score: 4,
    total_tokens: 9 * 9_100,
  });
  // 2,000 tokens at $2, 7,000 at $0.20 and 100 at $10, three times for each coder.
  expect(json.cost_usd_by).toEqual({
    coder: { chat: 0.0192, messages: 0.0192, responses: 0.0192 },
    model: { "chat/m": 0.0192, "messages/m": 0.0192, "responses/m": 0.0192 },
    role: { coder: 0.0576 },
  });
  expect(json.total_cost_usd).toBeCloseTo(vendor.billedUsd, 9);
  expect(eventsOf(dir, "call.settled")[0].price).toMatchObject({
    input: 2,
    cachedInput: 0.2,
    output: 10,
  });

  const { attemptId } = eventsOf(dir, "message.recorded")[0];
  const transcript = (await pawl(dir, ["ledger", json.run_id, "--transcript", attemptId, "--json"]))
    .json;
  expect(transcript.map(({ from }) => from)).toEqual([
    "pack",
    "model",
    "tools",
    "model",
    "tools",
    "model",
  ]);
  expect(transcript[2].content[1]).toMatch(/^Candidate #/);
});

describe.each(apis)("the %s API", (api) => {
  test("an early end and an error inside a 200 are charged in full and tried again; case 21: a cut-off reply and a refusal run no tool", async () => {
    const answers = [
      { cut: true },
      { streamError: "overloaded just now" },
      { finish: "length", content: null },
      { finish: "refusal" },
    ];
    const { json, dir, vendor } = await runOn(() => ({ ...improve(1), ...answers.shift() }), {
      provider: { api },
    });
    expect([json.status, json.candidates, vendor.requests.length]).toEqual(["failed", 0, 4]);
    expect(notesOf(dir)).toMatch(
      /trying again.*\noverloaded just now; trying again.*\n.*cut off at the output limit.*\nthe model refused/,
    );
    expect([eventsOf(dir, "call.forfeited").length, eventsOf(dir, "call.settled").length]).toEqual([
      2, 2,
    ]);
    expect(json.total_cost_usd).toBeGreaterThan(vendor.billedUsd);
  });

  test("each request extends the one before it, and every iteration opens alike, so that caches hit", async () => {
    const { vendor } = await runOn((_, turn) => (turn === 0 ? improve(5) : {}), {
      provider: { api },
      run: { policies: { max_iterations: 2 } },
    });
    const [first, second, third] = vendor.requests.map(
      (request) => request.messages ?? request.input,
    );
    expect(withoutCacheMarks(second.slice(0, first.length))).toEqual(withoutCacheMarks(first));
    const opening = (history) => JSON.stringify(history).split("# Champion")[0];
    expect(opening(third)).toBe(opening(first));
    expect(opening(first)).toMatch(api === "messages" ? /# Goal.*cache_control/ : /# Goal/);
  });
});

describe("vendors' quirks", () => {
  test("case 16: unset fields are omitted, the limit's field is a setting, and a refused request is not retried", async () => {
    const answer = (request, turn) =>
      "max_tokens" in request
        ? { status: 400, message: "use max_completion_tokens" }
        : improveOnce(request, turn);
    const refused = await runOn(answer);
    expect([refused.json.status, refused.vendor.requests.length]).toEqual(["failed", 1]);
    const { json, vendor } = await runOn(answer, {
      provider: { output_limit_field: "max_completion_tokens" },
    });
    expect(json.status).toBe("done");
    expect(Object.keys(vendor.requests[0])).toEqual([
      "model",
      "messages",
      "tools",
      "max_completion_tokens",
      "stream",
      "stream_options",
    ]);
  });

  test("case 18: unknown fields on a tool call survive, and an error inside an array is readable", async () => {
    const extra = { extra_content: { google: { thought_signature: "sig" } } };
    const { json, vendor } = await runOn((_, turn) =>
      turn === 0
        ? { calls: [{ ...call("list_files"), extra }] }
        : { status: 400, body: [{ error: { code: 400, message: 'bad "part"' } }] },
    );
    expect(vendor.requests[1].messages[2].tool_calls[0]).toMatchObject(extra);
    expect(json.stop_reason).toMatch(/mock\/coder: 400 bad "part"$/);
  });

  test("case 19: a vendor that is out of credit is benched with one message and no retry, and the others go on", async () => {
    const broke = await startVendor(() => ({
      status: 429,
      body: { error: { code: "1113", message: "Please recharge." } },
    }));
    const working = await startVendor((_, turn) => (turn === 0 ? improve(5) : {}));
    const dir = project({
      run: {
        providers: {
          ...working.config.providers,
          glm: { base_url: broke.url, api_key_env: "MOCK_KEY", max_concurrent: 1 },
        },
        prices: { "mock/coder": PRICE, "glm/any": PRICE },
        coders: [{ id: "g", model: "glm/any", count: 4 }, ...working.config.coders],
        policies: { max_iterations: 3 },
      },
    });
    const { json, stderr, code } = await run(dir, [], env);
    expect([code, json.champion_score, json.iterations]).toEqual([0, 5, 3]);
    expect(stderr.match(/^!.*(recharge|g-\d).*/gm)).toEqual([
      expect.stringContaining("glm is benched"),
    ]);
    expect(broke.requests.length).toBeLessThanOrEqual(4);
    expect(broke.requests[0]).toMatchObject({ thinking: { type: "enabled" }, tool_stream: true });
  });

  test("case 20: a prompt that the server silently cut is reported, with the remedy", async () => {
    const files = { "problem/candidate.sh": scoring(10, "# padding\n".repeat(4_800)) };
    expect((await runOn(() => ({ inputTokens: 2_048 }), { files })).stderr).toMatch(
      /counted only 2048 tokens.*OLLAMA_CONTEXT_LENGTH/,
    );
  });

  test("case 22: headers that come after the HTTP client's default limit are waited for", async () => {
    const usual = getGlobalDispatcher();
    setGlobalDispatcher(new Agent({ headersTimeout: 1 }));
    onTestFinished(() => setGlobalDispatcher(usual));
    const impatient = Promise.withResolvers();
    // The vendor stays silent until a client with the default, scaled down, has given up on it.
    const vendor = await startVendor(() => impatient.promise.then(() => ({})));
    const init = {
      method: "POST",
      body: JSON.stringify({
        messages: [{ role: "user", content: "Hello." }],
        max_tokens: 10,
        stream: true,
        stream_options: { include_usage: true },
      }),
    };
    const url = `${vendor.url}/chat/completions`;
    const asked = callOnce(vendor.url);
    await expect.poll(() => vendor.requests).toHaveLength(1);
    await expect(
      fetch(url, { ...init, headers: { authorization: `Bearer ${KEY}` } }),
    ).rejects.toMatchObject({ cause: { code: "UND_ERR_HEADERS_TIMEOUT" } });
    impatient.resolve();
    expect(await asked).toMatchObject({
      fault: undefined,
      usage: { output: 10 },
    });
  });

  test("a plain JSON error in place of a stream is read", async () => {
    const { stderr } = await runOn(() => ({
      status: 200,
      body: { error: { message: "insufficient balance" } },
    }));
    expect(stderr).toContain(
      "mock is benched, with its coders, until the run is resumed: insufficient balance",
    );
  });

  test("an iteration ends before the context fills, and the next starts afresh", async () => {
    const { vendor, dir } = await runOn(
      () => ({ calls: [call("list_files")], inputTokens: 5_000 }),
      {
        coder: { context_tokens: 6_000 },
        run: { policies: { max_iterations: 2 } },
      },
    );
    expect(vendor.requests.map(({ messages }) => messages.length)).toEqual([2, 2]);
    expect(notesOf(dir)).toContain("context is nearly full");
  });

  test("a vendor has no more calls in flight than its limit", async () => {
    let [inFlight, most] = [0, 0];
    const pair = Promise.withResolvers();
    const answer = async () => {
      most = Math.max(most, ++inFlight);
      if (inFlight === 2) pair.resolve();
      await pair.promise.then(() => delay(20));
      inFlight -= 1;
      return {};
    };
    const { json } = await runOn(answer, { provider: { max_concurrent: 2 }, coder: { count: 8 } });
    expect([json.iterations, most]).toEqual([8, 2]);
  });

  test.each([
    [
      429,
      { "retry-after": "7" },
      "slow down",
      { kind: "passing", retryAfterMs: 7_000, isFree: true },
    ],
    [
      503,
      { "retry-after": "Thu, 01 Jan 1970 00:00:09 GMT" },
      "",
      { kind: "passing", retryAfterMs: 9_000 },
    ],
    [429, {}, '{"error": {"code": "insufficient_quota"}}', { kind: "vendor" }],
    [400, {}, '{"error": {"message": "Your credit balance is too low"}}', { kind: "vendor" }],
    [400, {}, '{"error": {"message": "prompt is too long"}}', { kind: "context" }],
    [
      404,
      {},
      "no such model",
      { kind: "request", message: "404 no such model", retryAfterMs: undefined },
    ],
    [
      502,
      {},
      "<html><title>502 Bad Gateway</title>",
      { kind: "passing", isFree: true, message: "502 Bad Gateway" },
    ],
    [504, {}, "<html>", { kind: "passing", isFree: false }],
    [407, {}, "", { isFree: true, message: expect.stringContaining("HTTPS_PROXY") }],
    [413, {}, "", { kind: "context" }],
    [429, {}, '{"error": {"error_code": "enforced_spend_limit_reached"}}', { kind: "vendor" }],
    [429, {}, '{"error": {"code": "project_spend_limit_exceeded"}}', { kind: "vendor" }],
    [429, {}, '{"error": {"type": "budget_exceeded"}}', { kind: "vendor" }],
    [429, {}, '{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}', { kind: "vendor" }],
    [429, { "x-should-retry": "false" }, "no more this month", { kind: "vendor" }],
    [
      429,
      {},
      '{"message": "You exceeded your current quota, please check your plan and billing details", "quotaId": "GenerateRequestsPerMinute"}',
      { kind: "passing" },
    ],
  ])("%i %j %s", (status, headers, body, fault) => {
    expect(answerFault(status, new Headers(headers), body, 0)).toMatchObject(fault);
  });

  test.each([
    [
      "chat",
      [
        {
          usage: {
            prompt_tokens: 10,
            completion_tokens: 5,
            total_tokens: 45,
            prompt_cache_hit_tokens: 4,
          },
        },
      ],
      [6, 4, 0, 35],
    ],
    ["chat", [{ usage: { prompt_tokens: 10, completion_tokens: -5 } }], undefined],
    [
      "chat",
      [{ choices: [{ usage: { prompt_tokens: 10, completion_tokens: 5, cached_tokens: 4 } }] }],
      [6, 4, 0, 5],
    ],
    [
      "responses",
      [
        {
          response: {
            status: "completed",
            usage: {
              input_tokens: 10,
              output_tokens: 5,
              input_tokens_details: { cached_tokens: 3, cache_write_tokens: 2 },
            },
          },
        },
      ],
      [5, 3, 2, 5],
    ],
    [
      "messages",
      [{ type: "message_start", message: { usage: { input_tokens: 1, output_tokens: 1 } } }],
      undefined,
    ],
    [
      "messages",
      [
        {
          type: "message_start",
          message: { usage: { input_tokens: 5, cache_creation_input_tokens: 2, output_tokens: 1 } },
        },
        { type: "message_delta", usage: { output_tokens: 4, input_tokens: null } },
        { type: "message_delta", usage: { output_tokens: 9 } },
      ],
      [5, 0, 2, 9],
    ],
  ])("usage over %s, %#", (api, events, parts) => {
    const meter = meterFor(api);
    for (const event of events) meter.see(event);
    expect(meter.usage && Object.values(meter.usage)).toEqual(parts);
  });
});

describe("prices and caps", () => {
  const none = { providers: {}, prices: {} };

  test("case 24: an unpriced model is refused with the lines to add, and a price of zero runs under a cap of zero", async () => {
    const unpriced = await runOn(() => ({}), { run: { prices: {} } });
    expect([unpriced.code, unpriced.vendor.requests]).toEqual([2, []]);
    expect(unpriced.stderr).toContain("prices:\n  mock/coder: { input:");
    const free = await runOn((_, turn) => (turn === 0 ? improve(5) : {}), {
      run: { prices: { "mock/coder": { input: 0, output: 0 } }, budgets: { total_usd: 0 } },
    });
    expect(free.json).toMatchObject({ status: "done", champion_score: 5, total_cost_usd: 0 });
  });

  test("the run file's price comes before the table's", () => {
    const name = "anthropic/claude-sonnet-5-5";
    expect(modelOf(none, name)).toMatchObject({
      api: "messages",
      tariff: [{ input: 2, cacheWrite: 2.5, output: 10 }],
    });
    expect(modelOf({ ...none, prices: { [name]: { input: 8, output: 9 } } }, name).tariff).toEqual([
      { input: 8, cachedInput: 8, cacheWrite: 10, output: 9 },
    ]);
  });

  test.each([
    "openai/gpt-6.1-sol",
    "deepseek/deepseek-v4-pro",
    "minimax/MiniMax-M3",
    "gemini/gemini-3.5-flash",
    "glm/glm-5.3",
  ])(
    "%s is charged as the table itself reckons, at any hour and length, and never above its reservation",
    async (name) => {
      const { calcPrice } = await import("@pydantic/genai-prices");
      const { tariff, model, vendor } = modelOf(none, name);
      const providerId = { gemini: "google", glm: "zai" }[vendor] ?? vendor;
      for (const input of [1_000, 600_000]) {
        for (const hour of [0, 2, 5, 7, 23]) {
          const timestamp = new Date(new Date().setUTCHours(hour));
          const usage = { ...NO_USAGE, input, cachedInput: 500, output: 2_000 };
          const cost = costOf(usage, priceFor(tariff, usage, timestamp.getTime()));
          const theirs = calcPrice(
            { input_tokens: input + 500, cache_read_tokens: 500, output_tokens: 2_000 },
            model,
            { providerId, timestamp },
          );
          expect(cost / 1e9).toBeCloseTo(theirs.total_price, 8);
          expect(cost).toBeLessThanOrEqual(worstCaseOf(input + 500, 2_000, tariff));
        }
      }
    },
  );

  test.each([
    [{ run: { budgets: { total_tokens: 20_000 } } }, "the run's 20000 tokens"],
    [{ run: { budgets: { per_role_tokens: { coder: 20_000 } } } }, "the coder role's 20000 tokens"],
    [{ coder: { budget_tokens: 20_000 } }, "m's own 20000 tokens"],
    [{ coder: { budget_usd: 0.05 } }, "m's own $0.05"],
  ])("%j is a hard cap, and holds through a resume", async (caps, words) => {
    const { json, dir, vendor } = await runOn(() => ({ outputTokens: 1_000 }), {
      ...caps,
      run: { ...caps.run, policies: { max_iterations: 50 } },
    });
    expect([json.status, json.stop_reason]).toEqual([
      "budget_exhausted",
      expect.stringContaining(words),
    ]);
    expect(
      words.includes("$") ? json.total_cost_usd / 0.05 : json.total_tokens / 20_000,
    ).toBeLessThanOrEqual(1);
    await pawl(dir, ["resume", json.run_id], env);
    expect(vendor.requests).toHaveLength(json.iterations);
  });

  test("plan gives the tightest cap, and leaves nothing behind", async () => {
    const { config } = await startVendor(() => ({}));
    const coders = [
      { ...config.coders[0], count: 2, budget_usd: 0.5 },
      { id: "s", adapter: "scripted", script: "script.json" },
    ];
    const dir = project({ run: { ...config, coders, budgets: { total_usd: 3 } } });
    const before = readdirSync(dir, { recursive: true });
    expect((await pawl(dir, ["plan", "run.yaml", "--json"])).json).toMatchObject({
      iterations: 3,
      max_cost_usd: 1,
      notes: [expect.stringContaining("MOCK_KEY is not set")],
    });
    expect(readdirSync(dir, { recursive: true })).toEqual(before);
  });
});

describe("keys and the user's defaults", () => {
  test("a key in .env is used, and reaches no record and no sandbox", async () => {
    const vendor = await startVendor((_, turn) =>
      turn === 0 ? { calls: [call("run_command", { command: "env; cat .env" })] } : {},
    );
    const dir = project({
      run: vendor.config,
      files: { ".env": `\uFEFFexport MOCK_KEY="${KEY}"\r\n`, "problem/.env": `MOCK_KEY=${KEY}` },
    });
    const { json } = await run(dir);
    expect([json.status, vendor.requests.length]).toEqual(["done", 2]);
    expect(JSON.stringify(vendor.requests)).not.toContain(KEY);
    for (const name of ["ledger.db", "ledger.jsonl", "pawl.log", "report.html"]) {
      expect(readFileSync(join(json.run_dir, name), "latin1")).not.toContain(KEY);
    }
  });

  test("a new user stores a key, picks a model, probes it, and runs a file that names no coder", async () => {
    const probed = { calls: [call("run_command", { command: "date" })] };
    const vendor = await startVendor((_, turn, prompt) =>
      turn > 0 ? {} : prompt.includes("# Goal") ? improve(5) : probed,
    );
    const home = folder({
      "config.yaml": `# mine\nproviders:\n  anthropic: { base_url: "${vendor.url}" }\n`,
    });
    const user = { PAWL_CONFIG_DIR: home, ANTHROPIC_API_KEY: "" };
    const dir = project({ run: { coders: undefined } });
    const ask = (...args) => pawl(dir, [...args, "--json"], user);
    expect((await run(dir, [], user)).stderr).toContain("pawl models --pick");

    const setting = launch(dir, ["providers", "--set-key", "anthropic", "--json"], user);
    setting.child.stdin.end(`${KEY}\n`);
    const { json, stdout, stderr } = await setting.ended;
    expect(json[0]).toMatchObject({
      name: "anthropic",
      enabled: true,
      key_from: join(home, "keys.env"),
    });
    expect(stdout + stderr).not.toContain(KEY);
    expect(statSync(join(home, "keys.env")).mode & 0o777).toBe(0o600);

    expect(
      (await ask("providers", "--enable", "anthropic,deepseek")).json.filter(
        ({ enabled }) => enabled,
      ),
    ).toHaveLength(2);
    expect((await ask("models")).json).toContainEqual(
      expect.objectContaining({ model: "anthropic/claude-sonnet-5-5", input: 2 }),
    );
    expect((await ask("models", "--pick", "antropic/x")).json.error).toContain(
      'Did you mean "anthropic"',
    );
    await ask("models", "--pick", "anthropic/claude-sonnet-5-5");
    expect(readFileSync(join(home, "config.yaml"), "utf8")).toMatch(/^# mine/);
    const [probe] = (await ask("providers", "--probe")).json;
    expect([probe.ok, probe.cost_usd]).toEqual([true, expect.closeTo(vendor.billedUsd, 9)]);
    expect(probe.cost_usd).toBeLessThan(0.01);
    expect(existsSync(join(dir, "runs"))).toBe(false);
    expect((await run(dir, [], user)).json.champion_score).toBe(5);

    writeFileSync(join(home, "keys.env"), "ANTHROPIC_API_KEY=sk-stale");
    expect(await ask("providers", "--probe")).toMatchObject({
      code: 1,
      json: [{ error: "401 Incorrect API key: Bearer [key]" }],
    });
    chmodSync(join(home, "keys.env"), 0o644);
    expect(await run(dir, [], user)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("chmod 600"),
    });
  });
});
