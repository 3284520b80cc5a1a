import { describe, expect, test } from "vitest";
import { readState } from "../../cli/io/summary.ts";
import { eventsOf, launch, pawl, RUN, run, runDirOf } from "../support/project.ts";
import { call, toolResults } from "../support/vendor.ts";
import { ENV, FINDINGS, openBench, paper, REJECT, startModels } from "../support/verify.ts";

const resume = (dir, flags = []) => pawl(dir, ["resume", runDirOf(dir), "--json", ...flags], ENV);

describe("reviews", () => {
  test("one that is malformed, unearned or missing is a recorded rejection", async () => {
    let rounds = 0;
    const vendor = await startModels((role, turn) => {
      if (turn > 0) return undefined;
      if (role === "judge")
        return {
          calls: [call("submit_ruling", "{admit"), call("submit_ruling", { ruling: "yes" })],
        };
      if (role === "refuter")
        return rounds === 1 ? { calls: [call("submit_findings", FINDINGS)] } : undefined;
      const derivation = { path: "evidence/a/derivation.md", content: `Try ${++rounds}.` };
      const form = { claim: "a", evidence: "exact_proof", method: "halving" };
      return { calls: [call("write_file", derivation), call("submit_evidence", form)] };
    });
    const dir = paper({ run: { ...vendor.run, policies: { max_trials: 2 } } });
    expect(await run(dir, [], ENV)).toMatchObject({ code: 1, json: { status: "stalled" } });
    expect(toolResults(vendor.askedOf("refuter")[1])[0]).toContain("Make a real attempt first");
    expect(eventsOf(dir, "node.settled").slice(2)).toMatchObject(
      ["refuter", "judge"].map((role) => ({
        verdict: { mode: "no_review", reason: `the ${role} gave no usable review` },
      })),
    );
  });

  test("a judge with no budget ends the run, and more budget takes it up from there", async () => {
    const vendor = await startModels();
    const dir = paper({ run: { ...vendor.run, budgets: { per_role_usd: { judge: 0.001 } } } });
    expect((await run(dir, [], ENV)).json).toMatchObject({
      status: "budget_exhausted",
      stop_reason: expect.stringContaining("the judge cannot go on"),
      claims: { solid: 0, open: 1 },
    });
    const { json } = await resume(dir, ["--add-budget", "1"]);
    expect(json).toMatchObject({ status: "done", claims: { solid: 1 } });
    expect([vendor.askedOf("worker").length, vendor.askedOf("refuter").length]).toEqual([1, 1]);
  });

  test("kill -9 in the middle of one loses nothing and doubles nothing", async () => {
    const judging = Promise.withResolvers();
    let isFirst = true;
    const vendor = await startModels((role) => {
      if (role !== "judge" || !isFirst) return undefined;
      isFirst = false;
      judging.resolve();
      return new Promise(() => {});
    });
    const dir = paper({ run: vendor.run });
    const { child, ended } = launch(dir, RUN, ENV);
    await judging.promise;
    child.kill("SIGKILL");
    await ended;
    expect((await resume(dir)).json).toMatchObject({ status: "done", claims: { solid: 1 } });
    const { settled, kindState } = readState(runDirOf(dir));
    expect(settled.slice(2)).toMatchObject([
      { results: [{}], reviews: [{ role: "refuter" }, { role: "judge" }] },
    ]);
    expect([kindState.entries.get("a").trials, vendor.askedOf("refuter").length]).toEqual([[], 1]);
  });

  test("a ruling that was given before a crash is not asked for again", async () => {
    const bench = await openBench();
    await (await bench.take()).prove("a", { kinds: ["step"] });
    for (const report of [FINDINGS, REJECT]) {
      const { job } = await bench.lease("review");
      await bench.api.ask(job, { kind: "review", input: report });
      await bench.restart();
    }
    await bench.gate();
    expect([bench.labels(), bench.modes("a")]).toEqual([{ a: "open" }, ["judge_rejected"]]);
  });
});
