import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { kinds } from "../../kinds/index.ts";
import { loadRun } from "../../shared/run/load.ts";
import { exploration } from "../support/explore.ts";
import { folder, pawl } from "../support/project.ts";

describe("bad input", () => {
  test.each([
    ["a missing notes folder", { notes: "nowhere" }, /notes: .*nowhere/],
    [
      "a dangling source node",
      { source_node: "power-sum-latncy" },
      /source_node: .*Did you mean "power-sum-latency"/,
    ],
    [
      "a private source node",
      { source_node: "pricing-plans" },
      /source_node: pricing-plans is private/,
    ],
    ["an unbounded budget", { budgets: { wall_seconds: undefined } }, /budgets: is unbounded/],
  ])("%s is refused at the start, by name", async (_, changes, message) => {
    const dir = exploration({ run: changes });
    expect(await pawl(dir, ["run", "run.yaml"])).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(message),
    });
    expect(fs.existsSync(join(dir, "runs"))).toBe(false);
  });

  test.each([
    [{ budgets: { wall_seconds: Number.POSITIVE_INFINITY } }, "wall_seconds"],
    [{ budgets: { max_candidates: 0 } }, "max_candidates"],
    [{ question: " " }, "question"],
    [{ repository: "notes" }, "Name a git repository"],
    [{ promote: { folder: "../out" } }, "promote.folder"],
    [{ promote: { folder: ".hidden" } }, "promote.folder"],
    [{ promote: { index: "index.csv" } }, "promote.index"],
    [{ reviewers: {} }, "reviewers.all: missing"],
  ])("%o is refused", async (changes, words) => {
    await expect(loadRun(kinds, join(exploration({ run: changes }), "run.yaml"))).rejects.toThrow(
      words,
    );
  });
});

test("a mistyped kind is the one fault that is named", async () => {
  const dir = folder({ "run.yaml": { kind: "explor", question: "Why?", notes: "notes" } });
  const { code, json } = await pawl(dir, ["plan", "run.yaml", "--json"]);
  expect(code).toBe(2);
  expect(json.error).toMatch(/^run\.yaml:1: kind: must be one of .* Did you mean "explore"\?$/);
});
