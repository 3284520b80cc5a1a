/** The three APIs and their faults, against a mock vendor over real HTTP. */
import { setTimeout as delay } from "node:timers/promises";
import { Agent, getGlobalDispatcher, setGlobalDispatcher } from "undici";
import { describe, expect, onTestFinished, test } from "vitest";
import { answerFault } from "../../services/worker/gateway/faults.ts";
import { withoutCacheMarks } from "../../services/worker/gateway/requests.ts";
import { meterFor } from "../../services/worker/gateway/usage.ts";
import { eventsOf, pawl, project, run, scoring } from "../support/project.ts";
import { call, callOnce, KEY, PRICE, startVendor } from "../support/vendor.ts";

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

  test("case 19: a vendor that is out of credit is suspended with one message and no retry, and the others go on", async () => {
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
      expect.stringContaining("glm is suspended"),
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
      "mock is suspended, with its coders, until the run is resumed: insufficient balance",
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
