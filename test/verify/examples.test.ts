import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readState } from "../../cli/io/summary.ts";
import { surveyClaims } from "../../kinds/verify/state/survey.ts";
import { SLOW, suite } from "../support/components.ts";
import { folder, pawl, root } from "../support/project.ts";

suite("the examples", ["python"], () => {
  async function runExample(name) {
    const file = join(root, `examples/${name}.yaml`);
    const { json, stderr } = await pawl(folder(), ["run", file, "--json", "--sandbox", "none"]);
    expect(json.status, stderr).toBe("done");
    const marks = [...surveyClaims(readState(json.run_dir).kindState).marks];
    return {
      marks: Object.fromEntries(
        marks.map(([id, { label, evidence }]) => [id, `${label} ${evidence}`]),
      ),
      results: fs.readFileSync(join(json.run_dir, "results.md"), "utf8"),
    };
  }

  test("Bernoulli's table holds, but for its ninth row", async () => {
    const { marks, results } = await runExample("verify");
    const rows = [1, 2, 3, 4, 5, 6, 7, 8, 10].map((row) => `row-${row}`);
    expect(marks).toEqual({
      ...Object.fromEntries(
        [...rows, "rule", "tenth-powers"].map((id) => [id, "checked exact_proof"]),
      ),
      "row-9": "refuted counterexample",
      "row-9-corrected": "tested exact_proof",
    });
    expect(results).toContain("16/15");
  });

  test("each claim of the pendulum note ends with its own status and evidence", SLOW, async () => {
    expect((await runExample("pendulum")).marks).toEqual({
      period: "checked dimensional_consistency",
      series: "checked exact_proof",
      longer: "tested exact_proof",
      "right-angle": "empirical numerical_simulation",
      gravity: "assumed empirical_measurement",
      "seconds-pendulum": "conditional exact_proof",
      speed: "refuted dimensional_consistency",
      tension: "unsupported dimensional_consistency",
    });
  });
});
