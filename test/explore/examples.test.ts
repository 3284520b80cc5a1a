import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { SLOW, suite } from "../support/components.ts";
import { changesIn, NOTES, QUESTION, recordIn } from "../support/explore.ts";
import { folder, pawl, root } from "../support/project.ts";

const read = (...parts) => fs.readFileSync(join(...parts), "utf8");

suite("the examples", ["python"], () => {
  test("explore.yaml needs no key, vetoes an invented citation, and promotes one design once approved", async () => {
    const dir = folder();
    const { code: exit, json } = await pawl(dir, [
      "run",
      join(root, "examples/explore.yaml"),
      "--json",
    ]);
    expect([exit, json.status, json.promoted]).toEqual([0, "awaiting_approval", null]);
    const { candidates, question } = recordIn(json.run_dir);
    expect(question).toBe(QUESTION);
    expect(candidates.filter(({ review_results: all }) => all.length >= 5)).toHaveLength(3);
    expect(candidates.flatMap(({ vetoes }) => vetoes)).toMatchObject([
      { code: "invented_citation" },
    ]);
    const copy = join(json.run_dir, "notes");
    expect(fs.existsSync(copy)).toBe(false);

    expect((await pawl(dir, ["approve", json.run_id, "--json"])).json).toMatchObject({
      status: "done",
      promoted: "d2",
    });
    const { "research/pricing.org": _, ...inView } = NOTES;
    expect(changesIn(copy, inView)).toEqual([
      expect.stringMatching(/^design\/002-lagrange.*\.org$/),
      expect.stringMatching(/^design\/002-lagrange.*\/work\/agree\.py$/),
      expect.stringMatching(/^design\/002-lagrange.*\/work\/method\.py$/),
      "indexes/index.org",
    ]);
    expect(changesIn(join(root, "examples/notes"))).toEqual([]);
    expect((await pawl(dir, ["audit", json.run_id])).code).toBe(0);
  });

  test(
    "compare tabulates five modes, says what scripts show, and takes in later records",
    SLOW,
    async () => {
      const dir = folder();
      const { code: exit, json } = await pawl(dir, [
        "compare",
        join(root, "examples/corpus.yaml"),
        "--sandbox",
        "none",
        "--json",
      ]);
      expect([exit, json.version, json.unfinished]).toEqual([0, "1", []]);
      expect(json.modes.map(({ mode, accepted_design_rate: rate }) => [mode, rate])).toEqual([
        ["serial", null],
        ["branched", null],
        ["memory", null],
        ["reviewers", 0.5],
        ["full", 0.5],
      ]);
      for (const mode of json.modes)
        expect(mode).toMatchObject({ designs: 4, evidence_defects: 1, valid_design_rate: 0.75 });

      const [, full] = JSON.parse(read(json.dir, "comparison.json")).runs.at(-1);
      await pawl(dir, ["record", join(json.dir, full), "d2", "correction", "--reason", "A sign."]);
      const { stdout } = await pawl(dir, ["compare", json.dir]);
      expect(stdout).toMatch(/human corrections +0 +0 +0 +0 +1\n/);
      expect(stdout).toContain("only that the harness works");
    },
  );
});
