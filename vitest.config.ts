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

export default defineConfig({
  test: {
    ...common,
    include: ["test/**/*.test.ts"],
    exclude: ["test/cluster/**", "**/node_modules/**"],
    globalSetup: "test/support/global-setup.ts",
  },
});
