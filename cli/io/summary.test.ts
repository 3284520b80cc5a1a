import { expect, test } from "vitest";
import { verify } from "../../kinds/verify/index.ts";
import { nextStep } from "./summary.ts";

test("a fleet's finished paper is fetched, and a local one is pointed at", () => {
  const state = { kind: verify, ending: { status: "done" } };
  expect(
    nextStep(state, { dir: "http://fleet/v1/runs/a", args: "a --server http://fleet" }),
  ).toMatch(/results\.md with: \S+ fetch a --server http:\/\/fleet$/);
  expect(nextStep(state, { dir: "runs/a", args: "runs/a" })).toBe(
    "See the result in: runs/a/results.md",
  );
});
