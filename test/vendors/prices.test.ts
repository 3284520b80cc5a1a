import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { callCost, NO_USAGE, priceFor, worstCaseCost } from "../../shared/base/money.ts";
import { resolveModel } from "../../shared/config/models.ts";
import { pawl, project, run, scoring } from "../support/project.ts";
import { call, KEY, startVendor } from "../support/vendor.ts";

const env = { MOCK_KEY: KEY };

const improve = (score) => ({
  calls: [call("write_file", { path: "candidate.sh", content: scoring(score) }), call("run_eval")],
});

async function runOn(answer, { provider, coder, ...options } = {}) {
  const vendor = await startVendor(answer, provider);
  const coders = [{ ...vendor.config.coders[0], ...coder }];
  const dir = project({ ...options, run: { ...vendor.config, coders, ...options.run } });
  return { ...(await run(dir, [], env)), vendor, dir };
}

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
    expect(resolveModel(none, name)).toMatchObject({
      api: "messages",
      tariff: [{ input: 2, cacheWrite: 2.5, output: 10 }],
    });
    expect(
      resolveModel({ ...none, prices: { [name]: { input: 8, output: 9 } } }, name).tariff,
    ).toEqual([{ input: 8, cachedInput: 8, cacheWrite: 10, output: 9 }]);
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
      const { tariff, model, vendor } = resolveModel(none, name);
      const providerId = { gemini: "google", glm: "zai" }[vendor] ?? vendor;
      for (const input of [1_000, 600_000]) {
        for (const hour of [0, 2, 5, 7, 23]) {
          const timestamp = new Date(new Date().setUTCHours(hour));
          const usage = { ...NO_USAGE, input, cachedInput: 500, output: 2_000 };
          const cost = callCost(usage, priceFor(tariff, usage, timestamp.getTime()));
          const theirs = calcPrice(
            { input_tokens: input + 500, cache_read_tokens: 500, output_tokens: 2_000 },
            model,
            { providerId, timestamp },
          );
          expect(cost / 1e9).toBeCloseTo(theirs.total_price, 8);
          expect(cost).toBeLessThanOrEqual(worstCaseCost(input + 500, 2_000, tariff));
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
