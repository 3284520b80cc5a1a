import { expect, test } from "vitest";
import { launcherExiting } from "../../../test/support/launcher.ts";
import { execute as exercise } from "./gate.ts";

test.each([
  [[0], 0, 1, ""],
  [[1], 0, 9, "It failed in 1 of 9 launches, lastly with this output:\nport in use"],
  [[1, 1, 1], 1, 3, "port in use"],
  [[1, 0, 1, 0, 1, 0, 1], 1, 7, "port in use"],
])("explore: a test with exit codes %j counts as %i", async (codes, exitCode, launches, output) => {
  const stepInput = {
    problem: { trees: {} },
    node: {},
    commands: [{ role: "test", command: "t" }],
  };
  expect(await exercise(stepInput, launcherExiting(codes))).toMatchObject({
    launches,
    outcome: { exercises: [{ exitCode, output }] },
  });
});
