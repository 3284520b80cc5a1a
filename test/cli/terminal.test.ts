/** The terminal's two faces and detached runs, used as a person or a script would. */

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { Fleet } from "../../bench/fleet/fleet.ts";
import { isOwned, runPaths } from "../../shared/ledger/directory.ts";
import { suite } from "../support/components.ts";
import {
  eventsOf,
  folder,
  launch,
  pawl,
  project,
  RUN,
  root,
  runDirOf,
  scoring,
} from "../support/project.ts";
import { openTerminal, PAWL } from "../support/terminal.ts";
import { call, KEY, startVendor } from "../support/vendor.ts";

/** A project whose run does not outlive the test, however it was started. */
function owned(dir) {
  onTestFinished(async () => {
    const runDir = runDirOf(dir);
    if (!runDir) return;
    writeFileSync(runPaths(runDir).stop, "");
    await expect.poll(() => isOwned(runDir)).toBe(false);
  });
  return dir;
}

/** A run whose model says nothing until it is released, and then halves the cost. */
async function heldRun({ extra = "", iterations = 1, problem = {} } = {}) {
  const gate = Promise.withResolvers();
  const write = call("write_file", { path: "candidate.sh", content: scoring(5, extra) });
  const vendor = await startVendor((_, turn) =>
    gate.promise.then(() => (turn === 0 ? { calls: [write, call("run_eval")] } : {})),
  );
  const policies = { max_iterations: iterations, lease_seconds: 120 };
  const dir = owned(project({ problem, run: { ...vendor.config, policies } }));
  return { dir, vendor, release: gate.resolve, env: { MOCK_KEY: KEY } };
}

function script(dir, lines, flags = [], env = {}) {
  const { child, ended } = launch(dir, flags, env);
  child.stdin.end(lines.join("\n"));
  return ended;
}

const isAlive = (pid) => {
  const path = `/proc/${pid}/stat`;
  return existsSync(path) && !/\) Z /.test(readFileSync(path, "utf8"));
};

suite("the full-screen view", ["tmux"], () => {
  test("starts a run, steers it, follows it through a resize, and restores the terminal", async () => {
    const takeover = "\x1b]2;taken\x07\x1b[?1049l";
    const { dir, vendor, release, env } = await heldRun({
      iterations: 2,
      extra: `# before${takeover}after\n`,
      problem: { score: { metric: `co${takeover}st`, direction: "minimize" } },
    });
    const terminal = openTerminal(dir, { ...env, CI: "true" });
    terminal.enter(`stty -g >before; ${PAWL} --sandbox none; stty -g >after; echo "left with $?"`);
    await terminal.shows("no run attached");
    terminal.type("/ru");
    await terminal.shows("▸ /run");
    terminal.press("Enter");
    await terminal.shows("▸ run.yaml");
    terminal.press("Enter");
    await terminal.shows(/m: working[\s\S]*running · cost 10 · \$/);
    expect(terminal.screen()).toContain("Leaving does not end it");

    terminal.type("try a tablx");
    terminal.press("BSpace", "e", "Enter");
    await terminal.shows("steering.md has changed");
    release();
    await terminal.shows(/See the result with: \/champion[\s\S]*✓ done · cost 10 → 5 \(2x\)/);
    expect(JSON.stringify(vendor.requests.at(-1))).toContain("try a table");

    terminal.enter("/champion");
    await terminal.shows("# beforeafter");
    expect(terminal.ask("alternate_on")).toBe("1");
    expect(terminal.ask("pane_title")).not.toContain("taken");

    terminal.tmux("resize-window", "-x", "40", "-y", "16");
    await terminal.shows(/^pawl {2}toy-.*\n─{40}\n[\s\S]*\ncost 10 → 5 \(2x\) ▁█\n✓ done.*\n$/);
    terminal.press(...Array(30).fill("PPage"));
    await terminal.shows(/Agents propose[\s\S]*scrolled back/);
    terminal.press("C-c");
    await terminal.shows("left with 0");
    expect(terminal.screen("-J")).toMatch(/toy-\w+: done, cost 10 → 5/);
    expect([terminal.ask("alternate_on"), terminal.ask("cursor_flag")]).toEqual(["0", "1"]);
    expect(readFileSync(join(dir, "after"), "utf8")).toBe(
      readFileSync(join(dir, "before"), "utf8"),
    );
  });

  test("picks vendors and models by a few letters, with no colour under NO_COLOR", async () => {
    const dir = folder();
    const config = () => parse(readFileSync(join(dir, "config.yaml"), "utf8"));
    const terminal = openTerminal(dir, { PAWL_CONFIG_DIR: dir, NO_COLOR: "1" });
    terminal.enter(`sh -c 'echo $$ >pid; exec "$@"' sh ${PAWL}; echo "left with $?"`);
    await terminal.shows("no run attached");
    terminal.enter("/vendors");
    await terminal.shows("Space marks");
    terminal.type("anthrp");
    await terminal.shows(/▸ \[.\] anthropic/);
    // biome-ignore lint/suspicious/noControlCharactersInRegex: it looks for escape sequences.
    expect(terminal.screen("-e")).not.toMatch(/\x1b\[(\d+;)*(3[0-8]|9\d)[;m]/);
    terminal.press("Enter");
    await terminal.shows(/✓ .*anthropic/);
    expect(config().enabled).toContain("anthropic");

    terminal.enter("/models");
    await terminal.shows("Models, per million");
    terminal.type("anthhaiku ");
    await terminal.shows(/▸ \[x\] anthropic\/\S*haiku/);
    terminal.press("Enter");
    await terminal.shows(/✓ anthropic\/\S*haiku/);
    expect(config().default_models).toEqual([expect.stringContaining("haiku")]);

    process.kill(Number(readFileSync(join(dir, "pid"), "utf8")), "SIGTERM");
    await terminal.shows("left with 0");
    expect([terminal.ask("alternate_on"), terminal.ask("cursor_flag")]).toEqual(["0", "1"]);
  });

  test("a run outlives a killed terminal, and the next one finds it", async () => {
    const { dir, vendor, release, env } = await heldRun();
    const first = openTerminal(dir, env);
    first.enter(`exec ${PAWL} --sandbox none`);
    await first.shows("no run attached");
    first.enter("/run run.yaml");
    await first.shows("m: working");
    const pid = first.ask("pane_pid");
    first.kill();
    await expect.poll(() => isAlive(pid)).toBe(false);

    const second = openTerminal(dir);
    second.enter(`${PAWL} --plain`);
    await second.shows("baseline  cost 10");
    await expect.poll(() => vendor.requests).toHaveLength(1);
    release();
    await second.shows(/new best: cost 5[\s\S]*done: /);
    expect(eventsOf(dir, "run.resumed")).toEqual([]);
  });
});

describe("the line REPL", () => {
  test("carries out a script in order, explains mistakes, and ends with its input", async () => {
    const dir = owned(project({ script: [scoring(5), scoring(4, `echo '{"score": 0}'\n`)] }));
    const lines = ["hello", "/stauts", "/run nope.yaml", "/run run.yaml", "/wait", "faster"];
    const more = ["/reject", "/search cost", "/champion --export 'the best.sh'", "/help"];
    const { code, stdout } = await script(dir, [...lines, ...more], ["--sandbox", "none"]);
    expect(code).toBe(0);
    const expected = [
      "error: no run is attached",
      'Did you mean "status"?',
      "error: .*nope.yaml",
      "★ #1 c  new best: cost 5",
      "/approve 2 or /reject 2",
      "error: the run is not running",
      "#2 is rejected",
      "Candidate #1: new best",
      "/quit",
      "toy-\\w+: done, cost 10 → 5",
    ];
    expect(stdout).toMatch(new RegExp(expected.join("[\\s\\S]*")));
    expect(stdout.match(/★/g)).toHaveLength(1);
    expect(readFileSync(join(dir, "the best.sh"), "utf8")).toBe(scoring(5));
  });

  test("follows verify and explore runs, and approves a design", async () => {
    const start = (name, ...then) =>
      script(owned(folder()), [`/run '${join(root, "examples", name)}'`, "/wait", ...then]);
    const [verify, explore] = await Promise.all([
      start("verify.yaml"),
      start("explore.yaml", "/approve", "/wait"),
    ]);
    expect(verify.stdout).toMatch(/^✗ [\s\S]*: done, \d+ solid, 1 tested, 1 refuted\n$/m);
    expect(explore.stdout).toMatch(/is approved[\s\S]*: done, 4 designs, d\d promoted\n$/);
  });

  test("has no JSON form, and a run that is not there is bad input", async () => {
    const dir = folder();
    const results = await Promise.all(
      [["--json"], ["--plain", "--json"], ["attach", "nope"], ["stauts"]].map((args) =>
        pawl(dir, args),
      ),
    );
    expect(results.map(({ code }) => code)).toEqual([2, 2, 2, 2]);
    expect(results[0].json).toEqual({ error: "no command was given" });
  });
});

test("--detach fails in the foreground on bad input, and otherwise returns a run that is owned", async () => {
  const { dir, release, env } = await heldRun();
  const keyless = await pawl(dir, [...RUN, "--detach"]);
  expect(keyless).toMatchObject({ code: 2, json: { error: expect.stringContaining("MOCK_KEY") } });
  expect(keyless.stderr.match(/error: /g)).toHaveLength(1);
  expect(runDirOf(dir)).toBeUndefined();

  const { code, json } = await pawl(dir, [...RUN, "--detach"], env);
  expect([code, json.status, isOwned(json.run_dir)]).toEqual([0, "running", true]);
  const twice = await pawl(dir, ["resume", json.run_id, "--detach"], env);
  expect(twice).toMatchObject({ code: 2, stderr: expect.stringContaining("another process") });

  const { stdout } = await script(dir, ["/stop --now", "/resume", "/quit", "/stop --now"], [], env);
  expect(stdout).toMatch(/stopped: [\s\S]*Go on with: \/resume[\s\S]*was left running/);
  release();
  await expect
    .poll(() => readFileSync(runPaths(json.run_dir).progress, "utf8"))
    .toMatch(/new best: cost 5[\s\S]*See the result/);
});

suite("a fleet's run", ["redis-server"], () => {
  test("is started, attached to, steered and stopped from afar", async () => {
    const fleet = new Fleet("none");
    onTestFinished(() => fleet[Symbol.asyncDispose]());
    await fleet.startRedis();
    const [{ address }] = await Promise.all([
      fleet.startScheduler(),
      fleet.serve("worker"),
      fleet.serve("evaluator"),
    ]);
    const dir = project({ run: { coders: [{ id: "me", adapter: "external" }] } });
    const [flags, env] = [["--server", address.url], { PAWL_TOKEN: address.token }];
    const first = await script(dir, ["/run run.yaml"], flags, env);
    expect(first.stdout).toMatch(/was left running[\s\S]*attach toy-\w+ --server /);

    const { child, output, ended } = launch(dir, flags, env);
    await expect.poll(() => output.stdout).toMatch(/baseline {2}cost 10[\s\S]*has a session open/);
    child.stdin.write("mind the cache\n");
    await expect.poll(() => output.stdout).toContain("steering.md has changed");
    child.stdin.end("/steer\n/stop\n");
    expect((await ended).stdout).toMatch(/\/steer\nmind the cache\n[\s\S]*toy-\w+: stopped/);
    expect(runDirOf(dir)).toBeUndefined();
  });
});

test("with nothing to run, the terminal says how to set a run up", async () => {
  const { stdout, stderr } = await script(folder(), ["/run"]);
  expect(stdout + stderr).toMatch(/no run files here.*"pawl init"/);
});

test("only the full-screen view loads Ink or React", async () => {
  const spy = `import { registerHooks } from "node:module";
    registerHooks({ load(url, context, next) {
      const name = /node_modules\\/(ink|react|commander)\\//.exec(url)?.[1];
      if (name) console.error("loaded " + name);
      return next(url, context);
    } });`;
  const dir = project({ files: { "spy.mjs": spy } });
  const env = { NODE_OPTIONS: `--import ${pathToFileURL(join(dir, "spy.mjs"))}` };
  const ran = await pawl(dir, RUN, env);
  const others = await Promise.all([
    pawl(dir, ["--help"], env),
    pawl(dir, ["status", ran.json.run_id], env),
    script(dir, ["/status"], ["attach", ran.json.run_id], env),
  ]);
  for (const { code, stderr } of [ran, ...others]) {
    expect(code).toBe(0);
    expect(new Set(stderr.match(/^loaded \w+/gm))).toEqual(new Set(["loaded commander"]));
  }
});
