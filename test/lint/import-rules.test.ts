/** `npm run lint` enforces the layers. This shows that each rule can fail, in one pass over a made-up tree. */
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempDisposableSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { root } from "../support/project.ts";

/** Each row is a file, what it imports, and the rule that refuses that, if one does. */
const IMPORTS = [
  ["shared/run/a.ts", "shared/run/b.ts", "no-file-cycles"],
  ["shared/run/b.ts", "shared/run/a.ts", "no-file-cycles"],
  ["shared/run/c.ts", "kinds/index.ts", "engine-is-lowest"],
  ["shared/run/d.ts", "services/worker/main.ts", "engine-is-lowest"],
  ["shared/ledger/a.ts", "shared/run/z.ts", "engine-layers"],
  ["shared/queue/a.ts", "shared/sandbox/z.ts", "engine-layers"],
  ["shared/run/e.ts", "shared/loose.ts", "engine-folders"],
  ["shared/run/f.ts", "shared/base/z.ts"],
  ["services/worker/a.ts", "services/scheduler/api.ts", "services-and-kinds-stand-alone"],
  ["services/worker/agents/a.ts", "services/evaluator/main.ts", "services-and-kinds-stand-alone"],
  ["services/worker/b.ts", "kinds/index.ts", "services-and-kinds-stand-alone"],
  ["services/scheduler/a.ts", "cli/io/output.ts", "services-and-kinds-stand-alone"],
  ["services/worker/agents/b.ts", "services/worker/main.ts", "no-import-from-parent"],
  ["services/scheduler/b.ts", "services/scheduler/server/main.ts", "no-import-from-above"],
  ["services/watchdog/a.ts", "shared/ledger/ledger.ts", "only-the-scheduler-opens-the-ledger"],
  ["services/evaluator/a.ts", "node_modules/openai/index.ts", "only-the-worker-calls-models"],
  ["services/worker/c.ts", "shared/protocol/api.ts"],
  ["kinds/a/a.ts", "kinds/b/z.ts", "services-and-kinds-stand-alone"],
  ["kinds/a/b.ts", "node:fs", "kinds-do-no-io"],
  ["kinds/a/c.ts", "node:fs/promises", "kinds-do-no-io"],
  ["kinds/a/page/a.ts", "node:fs", "kinds-do-no-io"],
  ["kinds/a/d.ts", "kinds/a/load/z.ts", "kinds-load-lazily"],
  ["kinds/a/e.ts", "kinds/a/page/z.ts", "kinds-load-lazily"],
  ["kinds/a/f.ts", "shared/config/source.ts", "kinds-load-lazily"],
  ["kinds/a/load/a.ts", "cli/io/output.ts", "services-and-kinds-stand-alone"],
  ["kinds/a/load/b.ts", "node:fs"],
  ["cli/a.ts", "services/scheduler/plan.ts", "services-start-at-main"],
  ["cli/b.ts", "services/scheduler/main.ts"],
  ["cli/c.ts", "test/support/z.ts", "no-test-code"],
];
const FOLDER_CYCLE = [
  ["dashboard/one/a.ts", "dashboard/two/z.ts"],
  ["dashboard/two/a.ts", "dashboard/one/z.ts"],
];

let violations = [];

beforeAll(() => {
  using scratch = mkdtempDisposableSync(join(tmpdir(), "pawl-test-"));
  const write = (path, text) => {
    mkdirSync(dirname(join(scratch.path, path)), { recursive: true });
    writeFileSync(join(scratch.path, path), text);
  };
  const rows = [...IMPORTS, ...FOLDER_CYCLE];
  for (const [, to] of rows) if (!to.startsWith("node:")) write(to, "");
  for (const [from, to] of rows) {
    const specifier = to.startsWith("node:") ? to : `./${relative(dirname(from), to)}`;
    // A cycle through types alone counts too.
    const type = /^shared.run.[ab]/.test(from) ? "type" : "";
    write(from, `import ${type} { a } from "${specifier}";\n`);
  }
  const config = ["--config", join(root, ".dependency-cruiser.mjs"), "--output-type", "json"];
  const { stdout } = spawnSync(
    join(root, "node_modules/.bin/depcruise"),
    [...config, "cli", "dashboard", "kinds", "services", "shared"],
    { cwd: scratch.path, encoding: "utf8" },
  );
  violations = JSON.parse(stdout).summary.violations;
});

const brokenBy = (path) =>
  violations.filter(({ from }) => from === path).map(({ rule }) => rule.name);

test.each(IMPORTS.filter(([, , rule]) => rule))("%s importing %s breaks %s", (from, to, rule) => {
  // A cycle is reported once, from one of its files.
  expect([...brokenBy(from), ...(rule === "no-file-cycles" ? brokenBy(to) : [])]).toContain(rule);
});

test.each(IMPORTS.filter(([, , rule]) => !rule))("%s may import %s", (from) => {
  expect(brokenBy(from)).toEqual([]);
});

test("two folders may not import each other", () => {
  expect([...brokenBy("dashboard/one"), ...brokenBy("dashboard/two")]).toContain(
    "no-folder-cycles",
  );
});
