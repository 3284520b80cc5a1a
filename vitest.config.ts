import { globSync } from "node:fs";
import { dirname, join } from "node:path";
import { defineConfig } from "vitest/config";

export const common = {
  // Bounds on a hang. No test depends on how long anything takes.
  testTimeout: 180_000,
  hookTimeout: 180_000,
  expect: { poll: { timeout: 60_000, interval: 25 } },
  maxWorkers: 2,
  // Tests never see the defaults or keys of whoever runs them.
  env: { PAWL_CONFIG_DIR: "/nonexistent", ANTHROPIC_BASE_URL: "", OPENAI_BASE_URL: "" },
};

/** Each folder of test/ is a project. test/cluster has a configuration of its own. */
const suites = globSync("*/*.test.ts", { cwd: join(import.meta.dirname, "test") }).map(dirname);
const project = (name: string, include: string) => ({
  test: { ...common, name, include: [include] },
});

export default defineConfig({
  test: {
    ...common,
    projects: [
      project("unit", "{cli,dashboard,kinds,services,shared}/**/*.test.ts"),
      ...[...new Set(suites)]
        .filter((name) => name !== "cluster")
        .map((name) => project(name, `test/${name}/*.test.ts`)),
    ],
    globalSetup: "test/support/global-setup.ts",
  },
});
