import { statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folder } from "../../test/support/project.ts";
import { makeRunsDir } from "./directory.ts";

test("a runs folder that Pawl makes is its owner's alone", () => {
  const runs = join(folder(), "runs");
  makeRunsDir(runs);
  expect(statSync(runs).mode & 0o777).toBe(0o700);
});
