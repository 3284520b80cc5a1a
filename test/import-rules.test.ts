/** The linter enforces the design's import rules. This shows that each rule can fail. */
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folder, root } from "./support/project.ts";

test.each([
  ["services/worker/a.ts", "../scheduler/api.ts", true],
  ["services/worker/agents/a.ts", "../../evaluator/main.ts", true],
  ["services/scheduler/a.ts", "../../cli/output.ts", true],
  ["services/watchdog/a.ts", "../../shared/ledger/ledger.ts", true],
  ["services/evaluator/a.ts", "openai", true],
  ["shared/run/a.ts", "../../services/worker/main.ts", true],
  ["shared/kinds/optimize/a.ts", "node:fs", true],
  ["shared/kinds/optimize/a.ts", "node:fs/promises", true],
  ["shared/kinds/optimize/a.ts", "./load/problem.ts", true],
  ["shared/kinds/optimize/a.ts", "./page/page.ts", true],
  ["shared/kinds/optimize/a.ts", "../../config/source.ts", true],
  ["shared/kinds/optimize/page/a.ts", "node:fs", true],
  ["shared/kinds/optimize/load/a.ts", "../../../../cli/output.ts", true],
  ["shared/kinds/optimize/load/a.ts", "node:fs", false],
  ["cli/a.ts", "../services/scheduler/plan.ts", true],
  ["cli/a.ts", "../services/scheduler/main.ts", false],
  ["services/worker/a.ts", "../../shared/api.ts", false],
])("%s importing %s: refused is %s", (path, specifier, isRefused) => {
  const cwd = folder({
    "biome.json": readFileSync(join(root, "biome.json"), "utf8"),
    [path]: `export { a } from "${specifier}";\n`,
  });
  const { stdout, stderr } = spawnSync(
    join(root, "node_modules/.bin/biome"),
    ["lint", "--vcs-enabled=false", "--colors=off", path],
    {
      cwd,
      encoding: "utf8",
    },
  );
  expect(stdout + stderr).toContain("Checked 1 file");
  expect(stderr.includes("noRestrictedImports")).toBe(isRefused);
});
