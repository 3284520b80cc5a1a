import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { SLOW, suite } from "../support/components.ts";
import { changesIn, exploration, openExploration, recordIn, statesIn } from "../support/explore.ts";
import { exploreModel, roleIn, startModels } from "../support/explore-model.ts";
import { eventsOf, folder, pawl, run } from "../support/project.ts";
import { call, KEY } from "../support/vendor.ts";

const WITH_KEY = { MOCK_KEY: KEY };

suite("models on a mock vendor", ["python"], () => {
  test("answer the example's question, with one reviewer on a second vendor", async () => {
    const { first, second, config } = await startModels();
    const dir = exploration({ run: config });
    const { json, stderr } = await run(dir, [], WITH_KEY);
    expect(json?.status, stderr).toBe("awaiting_approval");
    expect(json.total_cost_usd).toBeCloseTo(first.billedUsd + second.billedUsd, 6);
    const { candidates } = recordIn(json.run_dir);
    expect(candidates).toMatchObject([
      { state: "EVALUATED", review_results: { length: 10 } },
      { state: "PRUNED", vetoes: [{ code: "decision_conflict", by: "architecture" }] },
      {
        state: "EVALUATED",
        review_results: [{ reviewer: "mock/coder" }, {}, {}, {}, { reviewer: "other/critic" }],
      },
    ]);
    expect(new Set(second.requests.map(roleIn))).toEqual(new Set(["adversarial"]));
    expect(first.requests.map(roleIn)).not.toContain("adversarial");
    for (const { messages } of [...first.requests, ...second.requests].filter(roleIn))
      expect(messages[1].content).not.toContain("view of it");

    // Recording the decision needs no key.
    expect((await pawl(dir, ["approve", json.run_id, "--json"])).json.promoted).toBe("d3");
    expect(changesIn(join(dir, "notes"))).toEqual([
      "design/002-lagrange-interpolation.org",
      "design/002-lagrange-interpolation/work/agree.py",
      "design/002-lagrange-interpolation/work/method.py",
      "indexes/index.org",
    ]);
  });

  test("branches cannot spend what is kept for reviews, and the cap holds", SLOW, async () => {
    // Two branches never stop asking. The third submits only when they have had all that they can get.
    const pipe = join(folder(), "starved");
    execFileSync("mkfifo", [pipe]);
    const ready = Promise.withResolvers();
    const { first, second, config } = await startModels(async (request, turn, prompt) => {
      if (roleIn(request)) return { ...exploreModel(request, turn, prompt), outputTokens: 1_000 };
      if (!prompt.includes("Make the design d3")) {
        await ready.promise;
        return { calls: [call("list_files")], outputTokens: 1_000 };
      }
      const { calls } = exploreModel(request, turn, prompt);
      if (calls[0]?.name !== "submit_design") return { calls };
      ready.resolve();
      return { calls: [call("run_command", { command: `cat ${pipe}` }), ...calls] };
    });
    const policies = { ...config.policies, max_tool_calls: 500 };
    const dir = exploration({ run: { ...config, policies, budgets: { total_usd: 1.6 } } });
    const running = run(dir, [], WITH_KEY);
    await expect.poll(() => eventsOf(dir, "coder.retired").length).toBe(2);
    await fs.promises.writeFile(pipe, "");
    const { json } = await running;
    expect(eventsOf(dir, "call.refused")[0].reason).toContain("$1.02 for reviews");
    expect(statesIn(recordIn(json.run_dir))).toEqual({
      d1: "PRUNED",
      d2: "PRUNED",
      d3: "EVALUATED",
    });
    expect(json.status).toBe("awaiting_approval");
    expect(first.billedUsd + second.billedUsd).toBeLessThanOrEqual(1.6);
  });
});

describe("the budget", () => {
  test.each([
    [{ total_usd: 0.4 }, "reviews could cost $0.34"],
    [{ total_tokens: 150_000 }, "reviews could take 130000 tokens"],
  ])("of %o starts no design whose reviews it cannot pay for", async (budgets, words) => {
    const { config } = await startModels();
    const lab = await openExploration(3, { run: { ...config, budgets } });
    expect(lab.record()).toMatchObject({
      status: "budget_exhausted",
      candidate_ids: [],
      stop_reason: expect.stringContaining(words),
    });
  });

  test("when time runs out, the best design so far can still be promoted", async () => {
    const lab = await openExploration(2);
    await lab.evaluate("d1");
    await lab.submit("d2");
    // The scheduler looks at the clock several times a second.
    for (lab.aheadMs = 3_500_000; !lab.state.ending; lab.aheadMs += 1_000) lab.run.commit([]);
    expect(lab.state.ending.status).toBe("budget_exhausted");
    expect((await lab.pawl("approve")).json?.promoted).toBe("d1");
  });

  test("a promotion after the money ran out needs no key, and buys no more reviews", async () => {
    const { first, config } = await startModels();
    const lab = await openExploration(2, { run: config });
    await lab.evaluate("d1");
    await lab.submit("d2");
    await (await lab.reviewer("d2", "evidence")).end(
      { kind: "released" },
      { cause: "budget", reason: "none is left" },
    );
    expect(lab.state.ending.status).toBe("budget_exhausted");
    const planned = eventsOf(lab.dir, "task.planned");
    expect((await lab.pawl("approve")).json).toMatchObject({ status: "done", promoted: "d1" });
    expect(eventsOf(lab.dir, "task.planned")).toEqual(planned);
    expect(first.requests).toEqual([]);
  });
});
