/** Bernoulli's table from its bare text, with a mock model in every role, over real HTTP. */

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cliPath, suite } from "../support/components.ts";
import { folder, pawl, run, verdictsOf } from "../support/project.ts";
import { KEY } from "../support/vendor.ts";
import { resultsIn, startMission, toolsIn } from "../support/verify-model.ts";

const env = { MOCK_KEY: KEY, PATH: `${cliPath}:${process.env.PATH}` };
const isolated = ["--sandbox", "bwrap"];
const WITNESS = "at n = 1 the formula gives 16/15, and the sum is 1";

suite("a verify run on models", ["bwrap"], () => {
  test("lists the claims, mends two slips, refutes row 9, corrects it and writes it up", async () => {
    const { first, second, config } = await startMission();
    const dir = folder({ "run.yaml": config });
    const { json, code, stderr } = await run(dir, isolated, env);
    expect([code, json], stderr).toMatchObject([
      0,
      { status: "done", claims: { solid: 0, tested: 12, refuted: 1, unsupported: 0, open: 0 } },
    ]);

    // Code refuses the list that lacks a row. Only a reviewer can see the miscopied sign.
    expect(first.requests.flatMap(resultsIn)).toContainEqual(
      expect.stringMatching(/neither quoted nor under "skip".*source\.md:18: S\(n\^9\)/s),
    );
    expect(verdictsOf(dir).filter(({ kind }) => kind === "rejected")).toMatchObject([
      { mode: "judge_rejected", reason: "The data of row-4 is not the formula as printed." },
    ]);

    const read = (path) => readFileSync(join(json.run_dir, path), "utf8");
    const results = read("results.md");
    expect(results).toMatch(new RegExp(`## Refuted\\s+### row-9\\n.*${WITNESS}.*## Tested`, "s"));
    expect(results).toMatch(/### row-9-corrected\s+.*- 3\/20 n\^2/);
    expect(results).toContain("agent-written check, reviewed by second/refuter and first/judge");
    for (const path of ["paper/paper.md", "paper/paper.tex"])
      expect(read(path)).toMatch(/let Bernoulli down.*row-9 \(refuted\).*bears out.*corrected/s);

    const { coder, refuter, judge, ...others } = json.cost_usd_by.role;
    expect([others, coder > 0, judge > 0]).toEqual([{}, true, true]);
    expect(refuter).toBeCloseTo(second.billedUsd, 9);
    expect(coder + judge).toBeCloseTo(first.billedUsd, 9);
    expect(second.requests.every((each) => toolsIn(each).includes("submit_findings"))).toBe(true);

    const audit = await pawl(dir, ["audit", json.run_id, "--recheck", "--json"]);
    expect([audit.code, audit.json.rechecks.length], audit.stderr).toEqual([0, 13]);
  });
});

suite("a verify run with a vendor's CLI", ["bwrap", "clis"], () => {
  test("once the list is approved, Claude Code, as the worker, refutes row 9 over MCP", async () => {
    const { first, second, config } = await startMission();
    const coders = [
      { id: "lister", model: "first/coder", strategy: "decompose" },
      { id: "cli", model: "first/coder", adapter: "claude-code", strategy: "work" },
    ];
    const dir = folder({ "run.yaml": { ...config, coders, only: "17-18", approve_claims: true } });
    const { json: held } = await run(dir, isolated, env);
    expect(held.status).toBe("awaiting_approval");
    expect(readFileSync(join(held.run_dir, "claims.md"), "utf8")).toContain("### row-9");
    expect(first.requests.flatMap(toolsIn)).not.toContain("Bash");

    await pawl(dir, ["approve", held.run_id], env);
    const { json, stderr } = await pawl(dir, ["resume", held.run_id, "--json"], env);
    expect(json, stderr).toMatchObject({ status: "done", claims: { tested: 2, refuted: 1 } });
    expect(stderr).toMatch(/cli +row-9 is refuted/);
    expect(json.total_cost_usd).toBeCloseTo(first.billedUsd + second.billedUsd, 9);
  });
});
