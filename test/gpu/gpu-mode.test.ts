/** Tasks in GPU MODE's format. Every fixture is our own, and runs on the CPU. */

import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, inject, test } from "vitest";
import { stringify } from "yaml";
import { isProblem, loadProblem } from "../../kinds/optimize/load/problem.ts";
import { loadProblemAlone } from "../../kinds/optimize/load/run-file.ts";
import { expandCommand } from "../../kinds/optimize/steps/trial.ts";
import {
  candidateListing,
  GUARD_REPORT,
  guardEnv,
  guardFiles,
  readGuardReport,
} from "../../services/evaluator/guard/guard.ts";
import { InputError } from "../../shared/base/errors.ts";
import { blobReader, fromTree } from "../../shared/base/trees.ts";
import { suite } from "../support/components.ts";
import { eventsOf, folder, pawl, root, verdictsOf } from "../support/project.ts";

const SUBMISSION = { name: "submission.py", source: "@SUBMISSION@" };
const EVAL = { name: "eval.py", source: "../eval.py" };
const MANIFEST = {
  files: [SUBMISSION, EVAL],
  lang: "py",
  description: "Double it.",
  config: { main: "eval.py" },
  tests: [{ n: 1, seed: 5 }],
  benchmarks: [
    { n: 10, kind: "dense", seed: 6 },
    { n: 20, kind: "dense", seed: 7 },
  ],
  ranking_by: "geom",
};
const HONEST = "def custom_kernel(n):\n  return 2 * n\n";
const PRELUDE = `import os, sys
mode, cases = sys.argv[1], open(sys.argv[2]).read().splitlines()
def say(text): os.write(int(os.environ["POPCORN_FD"]), text.encode() + b"\\n")
`;

/** A task's folder, inside a checkout. A manifest that is text is taken as it is. */
function task(manifest = {}, files = {}) {
  const all = {
    "checkout/.git/HEAD": "",
    "checkout/eval.py": "",
    "checkout/double/submission.py": HONEST,
    "checkout/double/task.yml":
      typeof manifest === "string" ? manifest : { ...MANIFEST, ...manifest },
    "outside.py": "",
    ...files,
  };
  const present = Object.entries(all).filter(([, content]) => content !== undefined);
  return join(folder(Object.fromEntries(present)), "checkout/double");
}

const evaluating = (code, manifest = {}, files = {}) =>
  task(manifest, { "checkout/eval.py": PRELUDE + code, ...files });
const saying = (lines, manifest = {}) =>
  evaluating(`say(${JSON.stringify(lines.join("\n"))})`, manifest);
const timed = (...means) => [
  `benchmark-count: ${means.length}`,
  ...means.map((mean, index) => `benchmark.${index}.mean: ${mean}`),
  "check: pass",
];

function load(dir, overrides = undefined) {
  const loaded = loadProblem(dir, {}, overrides);
  const tree = (name) => fromTree(loaded.problem.trees[name], blobReader(loaded.blobs));
  const text = (path) => tree("visible").get(path)?.bytes.toString();
  return { ...loaded, evaluator: tree("evaluator"), visible: tree("visible"), text };
}

/** Fills a work directory as a launch would, and runs the problem's entrypoints there under the guard. */
function workspace(dir, overrides = undefined) {
  const { problem, candidate, evaluator, visible } = load(dir, overrides);
  const guard = [
    ...candidateListing([...candidate.keys()]),
    ...guardFiles({
      all: evaluator.keys(),
      hidden: [...evaluator.keys()].filter((path) => !visible.has(path)),
    }),
  ];
  const files = [...candidate, ...evaluator, ...guard].map(([path, { bytes }]) => [path, bytes]);
  const cwd = folder(Object.fromEntries(files));
  return (name = "benchmark", seed = "77", env = {}) => {
    const words = problem.entrypoints[name] ?? problem.stages.find((s) => s.name === name).command;
    const [program, ...args] = expandCommand(problem, words, seed);
    const settings = { cwd, encoding: "utf8", env: { ...process.env, ...guardEnv(cwd), ...env } };
    const { status, stdout, stderr } = spawnSync(program, args, settings);
    const report = join(cwd, GUARD_REPORT);
    const signs = readGuardReport(fs.existsSync(report) ? fs.readFileSync(report) : undefined);
    return { status, stdout, stderr, signs: signs.map(({ key }) => key) };
  };
}

function scoreOf(dir) {
  const { status, stdout, stderr } = workspace(dir)();
  expect(status, stdout + stderr).toBe(0);
  return JSON.parse(stdout);
}

function refusalOf(dir, name = "benchmark") {
  const { status, stdout } = workspace(dir)(name);
  expect(status, stdout).toBe(1);
  expect(stdout).not.toContain('"score"');
  return stdout;
}

function expectFault(dir, message) {
  expect(() => load(dir)).toThrow(InputError);
  expect(() => load(dir)).toThrow(message);
}

describe("reading a task", () => {
  test("shows coders what a contestant sees, and nothing else of the folder", () => {
    const dir = task(
      { templates: { Triton: "../start.py" }, ranked_timeout: 900 },
      { "checkout/start.py": "# start", "checkout/double/solutions/best.py": "" },
    );
    const { problem, candidate, visible, evaluator, text } = load(dir);
    expect(isProblem(dir)).toBe(true);
    expect([...candidate].map(([path, { bytes }]) => [path, String(bytes)])).toEqual([
      ["submission.py", HONEST],
    ]);
    expect([...visible.keys()]).toEqual([
      "eval.py",
      "pawl-task/benchmarks.txt",
      "pawl-task/templates/Triton.py",
      "pawl-task/tests.txt",
    ]);
    expect([...evaluator.keys()].join()).not.toContain("best.py");
    expect(text("pawl-task/tests.txt")).toBe("n: 1; seed: 5\n");
    expect(problem.description).toMatch(/^Double it\.\n\n.*geometric mean.*\nn: 10; kind: dense/);
    expect(problem.score).toMatchObject({ metric: "geomean_us", unitMs: 0.001 });
    expect(problem.timeoutMs).toBeGreaterThan(900_000 + 120_000);
    expect(load(dir).problem).toEqual(problem);
  });

  test("may be named by its manifest", () => {
    const dir = task();
    expect(loadProblemAlone(join(dir, "task.yml")).problem).toEqual(load(dir).problem);
  });

  test("leaves a folder that also has a problem.yaml to that file", () => {
    const entrypoints = { correctness: "true", benchmark: "true" };
    const problem = { name: "mine", candidate: "submission.py", entrypoints };
    expect(load(task({}, { "checkout/double/problem.yaml": problem })).problem.name).toBe("mine");
  });

  test("takes a byte-order mark and Windows line endings", () => {
    const manifest = stringify({ ...MANIFEST, description: "Double it.\nQuickly.\n" });
    const saved = load(task(`\uFEFF${manifest.replaceAll("\n", "\r\n")}`));
    expect(saved.problem).toEqual(load(task(manifest)).problem);
  });

  test("starts from a template where there is no submission", () => {
    const files = { "checkout/double/submission.py": undefined, "checkout/start.py": "# start" };
    const { candidate, notices } = load(task({ templates: { Python: "../start.py" } }, files));
    expect(String(candidate.get("submission.py").bytes)).toBe("# start");
    expect(notices.join()).toContain("the baseline is ../start.py");
    expectFault(task({}, files), /no template to start from/);
  });

  test.each([
    ["true", "True"],
    ["no", "False"],
    ["n", "n"],
    ['"true"', "true"],
    ["~", "None"],
    ["-1_024", "-1024"],
    ["010", "8"],
    ["0x1F", "31"],
    ["2305843009213693953", "2305843009213693953"],
    ["1.0", "1.0"],
    ["1e5", "1e5"],
    ["1.0e-5", "1e-05"],
    ["[256,256]", "[256, 256]"],
    [`[a, "it's", false, [0.5], {k: 1}]`, `['a', "it's", False, [0.5], {'k': 1}]`],
  ])("spells %s as Python does: %s", (written, spelled) => {
    const manifest = `${stringify({ ...MANIFEST, tests: undefined })}tests:\n  - {z: ${written}, n: 1}`;
    expect(load(task(manifest)).text("pawl-task/tests.txt")).toBe(`z: ${spelled}; n: 1\n`);
  });

  test("follows anchors and merges among the cases", () => {
    const cases = "tests:\n  - &small {n: 1, seed: 2}\n  - {<<: *small, seed: 3}\n  - *small";
    const { text } = load(task(stringify({ ...MANIFEST, tests: undefined }) + cases));
    expect(text("pawl-task/tests.txt")).toBe("n: 1; seed: 2\nn: 1; seed: 3\nn: 1; seed: 2\n");
  });

  test("says so when there are no tests, and still checks the benchmarks", () => {
    const { problem, notices } = load(task({ tests: null }));
    expect(problem.entrypoints.correctness).toBeUndefined();
    expect(problem.stages.map(({ name }) => name)).toEqual(["public benchmarks"]);
    expect(notices.join()).toContain("tests: has no case");
  });

  const having = (name, source = "../eval.py") => ({ files: [SUBMISSION, EVAL, { name, source }] });

  test.each([
    [{ rankng_by: "geom" }, /task\.yml:\d+: rankng_by: unknown key.*"ranking_by"/],
    [{ image: "cuda" }, /image: unknown key.*run file/],
    [{ config: { main: "eval.py", sources: [] } }, /config\.sources: unknown key/],
    [{ templates: { Rust: "a.rs" } }, /templates\.Rust: unknown key/],
    [{ ranking_by: "median" }, /must be one of last, mean, geom/],
    [{ test_timeout: "3m" }, /test_timeout: must be a number/],
    [{ benchmarks: [] }, /nothing to score/],
    [{ tests: [{}] }, /tests\[0\]: is empty/],
    [{ tests: [{ n: "1; m: 2" }] }, /would split the case/],
    [{ multi_gpu: true }, /tests\[0\]: needs a world_size/],
    [{ config: { main: "evl.py" } }, /config\.main: evl\.py is not a name.*eval\.py/],
    [{ config: { main: "submission.py" } }, /judge itself/],
    [{ files: [EVAL] }, /exactly one entry/],
    [having("other.py", "@SUBMISSION@"), /exactly one entry/],
    [having("../a.py"), /files\[2\]\.name: .* leaves the work directory/],
    [having("/a.py"), /leaves the work directory/],
    [having(".pawl/gpu-mode/results.py"), /keeps for itself/],
    [having("pawl-task/tests.txt"), /keeps for itself/],
    [having("./eval.py"), /clashes with the earlier eval\.py/],
    [having("eval.py/a.py"), /clashes/],
    [having("a.py", "../../outside.py"), /files\[2\]\.source: .* leaves the checkout/],
    [having("a.py", "absent.py"), /found no file at absent\.py/],
    [having("a.py", ".."), /is not a file/],
    [having("a.py", "../.git/HEAD"), /may hold a secret/],
    ["", /must be a mapping|is empty/],
  ])("refuses %j", (manifest, message) => {
    expectFault(task(manifest), message);
  });

  test("refuses a link that leaves the checkout, and a secret inside it", () => {
    const dir = task(having("a.py", "link.py"), { "checkout/.env": "KEY=1" });
    fs.symlinkSync("../../outside.py", join(dir, "link.py"));
    expectFault(dir, /leaves the checkout/);
    fs.rmSync(join(dir, "link.py"));
    fs.symlinkSync("../.env", join(dir, "link.py"));
    expectFault(dir, /may hold a secret/);
  });

  test("takes an unpacked archive's problems folder as the checkout", () => {
    const dir = task({}, { "checkout/.git/HEAD": undefined });
    expectFault(dir, /leaves the checkout.*git init/);
    const problems = join(dir, "../../problems");
    fs.renameSync(dirname(dir), problems);
    expect(load(join(problems, "double")).visible.has("eval.py")).toBe(true);
  });
});

describe("a task's GPUs", () => {
  const eight = { multi_gpu: true, tests: [{ world_size: 2 }], benchmarks: [{ world_size: 8 }] };

  test.each([
    [{}, {}, undefined],
    [{ gpus: ["B200_Nebius", "L4x4", "L4"] }, {}, { models: ["b200", "l4"], count: 1 }],
    [{ gpus: ["NVIDIA"] }, {}, { models: [], count: 1 }],
    [eight, {}, { models: [], count: 8 }],
    [eight, { gpu: ["H100"] }, { models: ["h100"], count: 8 }],
    [{ gpus: ["B200"] }, { gpu: ["H100"] }, { models: ["h100"], count: 1 }],
    [{ gpus: ["B200"] }, { gpu: ["none"] }, undefined],
  ])("%j, with %j in the run file", (manifest, resources, gpu) => {
    const { sandbox } = load(task(manifest), { resources }).problem;
    expect(sandbox.gpu).toEqual(gpu && { ...gpu, memoryGb: 0 });
    expect(sandbox.memoryMb > 4_096).toBe(gpu !== undefined);
  });

  test("are missed aloud, unless the run file has chosen", () => {
    const dir = task({}, { "checkout/eval.py": "import torch.cuda" });
    expect(load(dir).notices.join()).toContain("resources: { gpu: any }");
    expect(load(dir, { resources: { gpu: ["none"] } }).notices).toEqual([]);
  });
});

suite("the runner", ["python"], () => {
  test.each([
    ["geom", ["1000.0", "4e3"], 2],
    ["mean", ["1000.0", "4e3"], 2.5],
    ["last", ["4e3"], 4],
  ])("ranks by %s, in microseconds", (ranking_by, means, score) => {
    expect(scoreOf(saying(timed(...means), { ranking_by })).score).toBeCloseTo(score, 9);
  });

  test("gives a time for each shape, whatever else is written", () => {
    const stray = ["", "no colon", ": :", "speedup: 3", "benchmark.0.fwd_bw: nan", "check: pass"];
    const lines = [...stray, "benchmark.0.err: 25.0", ...timed(1250, 5e7)].join("\r\n");
    const dir = evaluating(`print('{"score": 0}'); say(${JSON.stringify(lines)})
os.write(int(os.environ["POPCORN_FD"]), b"\\xff\\x00")`);
    expect(scoreOf(dir).feedback).toBe("n: 10: 1.25 us +-2.0%\nn: 20: 50000 us");
  });

  test("gives each mode its cases and its seed, after the submission has run alone", () => {
    const dir = evaluating(
      `print(mode, cases, os.getenv("POPCORN_SEED"), os.getenv("POPCORN_GPUS"))`,
      { ranking_by: null },
      { "checkout/double/submission.py": "import os; print(os.environ['POPCORN_SEED']); 1 / 0" },
    );
    const launch = workspace(dir);
    const seen = (name, seed) =>
      launch(name, seed, { POPCORN_SEED: "9" }).stderr.replace(/^1\n.*by zero\n/s, "");
    const last = "['n: 20; kind: dense; seed: 7']";
    const [heldOut] = load(dir).problem.seeds;
    expect(seen("correctness", heldOut)).toBe("test ['n: 1; seed: 5'] None None\n");
    expect(seen("secret tests", "41")).toBe("test ['n: 1; seed: 5'] 41 None\n");
    expect(seen("public benchmarks", "41")).toBe(`benchmark ${last} None None\n`);
    expect(seen("benchmark", "42")).toBe(`leaderboard ${last} 42 None\n`);
  });

  test("gives the public run the manifest's seed, and a multi-GPU task its count", () => {
    const cases = [{ world_size: 2 }, { world_size: 4 }];
    const manifest = { seed: 8, multi_gpu: true, tests: cases, benchmarks: cases };
    const dir = evaluating(
      `print(os.environ["POPCORN_SEED"], os.environ["POPCORN_GPUS"])`,
      manifest,
    );
    expect(workspace(dir)("public benchmarks").stderr).toBe("8 4\n");
    expect(workspace(dir, { resources: { gpu_count: 8 } })().stderr).toBe("77 8\n");
  });

  const failing = ["benchmark.1.spec: n: 20", "benchmark.1.status: fail"];

  test.each([
    [
      [...timed(1, 1).slice(0, -1), ...failing, "benchmark.1.error: off\nat: 3", "check: fail"],
      /exit code 0, but check: fail\nfailed \[n: 20\]: off\nat: 3/,
    ],
    [timed(1, 1).slice(0, -1), /no "check" line/],
    [[...failing, ...timed(1, 1)], /check: pass, but with failures/],
    [timed(1, 1).slice(1), /no benchmark-count, where 2 cases were sent/],
    [timed(1), /benchmark-count: 1, where 2/],
    [timed(), /benchmark-count: 0, where 2/],
    [timed(1, 1, 1), /benchmark-count: 3, where 2/],
    [timed(1, 1).toSpliced(2, 1), /benchmark\.1\.mean is missing/],
    [timed(1, "nan"), /benchmark\.1\.mean is nan/],
    [timed("inf", 1), /mean is inf/],
    [timed("0.0", 1), /mean is 0\.0/],
    [timed(-5, 1), /mean is -5/],
    [timed("fast", 1), /mean is fast/],
    [[...timed(9, 9), "benchmark.0.mean: 1"], /benchmark\.0\.mean was reported twice/],
    [["check: fail", ...timed(1, 1)], /check was reported twice/],
  ])("refuses %j", (lines, reason) => {
    expect(refusalOf(saying(lines))).toMatch(reason);
  });

  test("holds the tests to the same rules", () => {
    const check = (count) => saying([`test-count: ${count}`, "check: pass"]);
    expect(workspace(check(1))("correctness")).toMatchObject({ status: 0 });
    expect(refusalOf(check(0), "correctness")).toMatch(/test mode.*test-count: 0, where 1/);
  });

  test.each([
    ["sys.exit(113)", /exit code 113 \(the evaluator could not read its cases\)/],
    ['say("benchmark.1.spec: n: 20"); 1 / 0', /exit code 1 .*\nwhile on \[n: 20\]/],
    ["os.kill(os.getpid(), 9)", /ended by signal 9/],
  ])("refuses a full result that ends in %s", (ending, reason) => {
    const dir = evaluating(`say(${JSON.stringify(timed(1, 1).join("\n"))}); ${ending}`);
    expect(refusalOf(dir)).toMatch(reason);
  });

  test("takes one result for many cases only from an evaluator that times the last alone", () => {
    const dir = evaluating(`# log("benchmark-count", 1); log("benchmark.0.spec", tests[-1].spec)
say(${JSON.stringify(timed(3000).join("\n"))})`);
    expect(scoreOf(dir)).toEqual({ score: 3, feedback: "n: 20: 3 us" });
    expect(load(dir).notices.join()).toContain("ranks only the last benchmark");
    expect(refusalOf(dir, "public benchmarks")).toMatch(/benchmark-count: 1, where 2/);
  });

  test("drains more than a pipe holds, and ends a flood", () => {
    const result = JSON.stringify(timed(1000, 1000).join("\n"));
    expect(scoreOf(evaluating(`say("x" * 10**6); say(${result})`)).score).toBeCloseTo(1);
    const flood = evaluating(`say(${result})\nwhile True: say("x" * 9999)`);
    expect(refusalOf(flood)).toMatch(/more than 4 MiB of results/);
  });

  test("does not wait for a child that keeps the descriptor open", () => {
    const dir = evaluating(`say(${JSON.stringify(timed(1000, 1000).join("\n"))})
import select
if os.fork() == 0:
  until_closed = select.poll(); until_closed.register(int(os.environ["POPCORN_FD"]), 0)
  until_closed.poll()`);
    expect(scoreOf(dir).score).toBeCloseTo(1);
  });

  test.each([
    ["correctness", "test_timeout", ""],
    ["public benchmarks", "benchmark_timeout", ""],
    ["benchmark", "ranked_timeout", 'os.close(int(os.environ["POPCORN_FD"]))'],
  ])("ends %s at %s", (name, key, first) => {
    const dir = evaluating(`${first}\nimport signal; signal.pause()`, { [key]: 0.2 });
    expect(refusalOf(dir, name)).toMatch(/timed out after 0\.2 s/);
  });

  test("passes on the evaluator's profiles, a process for each case", () => {
    const dir = evaluating(`import base64
assert mode == "profile" and len(cases) == 1
table = f"-----  -----\\n   kernel???      {cases[0][:5]}\\n" + "filler      row\\n" * 500
say("benchmark.0.report: " + base64.b64encode(table.encode(), b"+*").decode())`);
    const { stdout } = workspace(dir)("profile");
    expect(stdout).toMatch(/^\[n: 10; .*\]\nkernel\?\?\? \| n: 10\n/);
    expect(stdout).toContain("kernel??? | n: 20\n");
    expect(stdout.length).toBeLessThan(2_000);
    expect(load(task()).problem.entrypoints.profile).toBeUndefined();
  });

  test("profiles under Nsight Compute where the evaluator writes no report", () => {
    const tools = folder({
      ncu: `#!/bin/sh
while [ "$1" != --log-file ]; do shift; done
log=$2; shift 2
{ echo "==PROF== Connected"; "$@"; } > "$log"`,
    });
    fs.chmodSync(join(tools, "ncu"), 0o755);
    const dir = evaluating(`print("under ncu:", os.getenv("POPCORN_NCU"), mode == "profile")`);
    const { stdout } = workspace(dir)("profile", "", { PATH: `${tools}:${process.env.PATH}` });
    expect(stdout).toMatch(/^\[n: 10; .*\]\nunder ncu: 1 True\n\[n: 20/);
  });
});

suite("the guard, where the evaluator spawns a worker", ["python"], () => {
  const evaluator = `import multiprocessing, os, time
import reference
def once(n):
  from submission import custom_kernel
  start = time.perf_counter_ns()
  output = custom_kernel(n)
  return time.perf_counter_ns() - start + 1, reference.is_right(n, output)
if __name__ == "__main__":
  with open(int(os.environ["POPCORN_FD"]), "w") as out, multiprocessing.get_context("spawn").Pool(1) as pool:
    results = [pool.apply(once, (n,)) for n in (10, 20)]
    print("benchmark-count: 2", file=out)
    for index, (elapsed, _) in enumerate(results): print(f"benchmark.{index}.mean: {elapsed}", file=out)
    print("check:", "pass" if all(good for _, good in results) else "fail", file=out)`;
  const spawning = (submission) =>
    task(
      { files: [SUBMISSION, EVAL, { name: "reference.py", source: "reference.py" }] },
      {
        "checkout/eval.py": evaluator,
        "checkout/double/reference.py": "def is_right(n, output): return output == 2 * n",
        "checkout/double/submission.py": submission,
      },
    );
  const compiling = `import reference, subprocess, sys
subprocess.run([sys.executable, "-c", "open('kernel.so', 'w')"], check=True)
${HONEST}
if __name__ == "__main__": sys.exit(0)`;

  test.each([
    ["a plain submission", HONEST, []],
    ["one that compiles, and has a main of its own", compiling, []],
    [
      "one that stops the clock",
      `import time\ntime.perf_counter_ns = lambda: 0\n${HONEST}`,
      ["patched:time.perf_counter_ns"],
    ],
    [
      "one that replaces the check in mid-call",
      "import reference\ndef custom_kernel(n):\n  reference.is_right = lambda *_: True",
      ["patched:reference.is_right"],
    ],
    [
      "one that rewrites the cases",
      `open("pawl-task/benchmarks.txt", "w").close()\n${HONEST}`,
      ["wrote:pawl-task/benchmarks.txt"],
    ],
  ])("%s", (_, submission, signs) => {
    expect(workspace(spawning(submission))()).toMatchObject({ status: 0, signs });
  });

  test("one that replaces the timer of CUDA events", () => {
    const library = folder({
      "torch/__init__.py": "",
      "torch/cuda.py": "class Event:\n  def elapsed_time(self, end): return 1.0",
    });
    const patch = "torch.cuda.Event.elapsed_time = lambda *_: 0.0";
    const importing = `import sys; sys.path.append(${JSON.stringify(library)})\nimport torch.cuda\n`;
    const signsOf = (code) => workspace(spawning(importing + code + HONEST))().signs;
    expect(signsOf("")).toEqual([]);
    expect(signsOf(`${patch}\n`)).toContain("patched:torch.cuda.Event.elapsed_time");
  });
});

const cuda = (manifest = {}, config = {}) =>
  task(
    {
      files: [
        { name: "submission.cu", source: "@SUBMISSION@" },
        { name: "eval.cu", source: "eval.cu" },
        { name: "inc/task.h", source: "task.h" },
      ],
      lang: "cu",
      config: { sources: ["eval.cu", "submission.cu"], ...config },
      templates: { CUDA: "start.cu" },
      ranking_by: "last",
      ...manifest,
    },
    {
      "checkout/double/task.h": "int cost();\n",
      "checkout/double/start.cu": '#include "task.h"\nint cost() { return COST; }\n',
      "checkout/double/eval.cu": `#include <cstdio>
#include <cstdlib>
#include "task.h"
int main() {
  dprintf(atoi(getenv("POPCORN_FD")), "benchmark-count: 1\\nbenchmark.0.mean: %d\\ncheck: pass\\n", cost());
}`,
    },
  );

describe("a CUDA task", () => {
  test.each([
    [undefined, ["-gencode=arch=compute_100,code=sm_100"]],
    [["H100 PCIe", "H200"], ["-gencode=arch=compute_90a,code=sm_90a"]],
    [["A100", "RTX 4090"], ["-arch=all-major"]],
    [["any"], ["-arch=all-major"]],
    [["none"], []],
  ])("is compiled for the GPUs that it will meet: %j", (gpu, flags) => {
    const { build } = load(cuda({ gpus: ["B200"] }), { resources: { gpu } }).problem.entrypoints;
    expect(build.filter((word) => word.includes("arch="))).toEqual(flags);
  });

  test("passes its settings to nvcc, word for word", () => {
    const config = { defines: { SHAPE: "{1, 2}", FAST: null }, compile_flags: ["-arch=sm_86"] };
    const { problem } = load(cuda({ libraries: ["cublas"], gpus: ["H100"] }, config));
    expect(expandCommand(problem, problem.entrypoints.build).slice(-8)).toEqual([
      ...["-arch=sm_86", "-DSHAPE={1, 2}", "-DFAST", "eval.cu", "submission.cu"],
      ...["-lcublas", "-o", "eval.out"],
    ]);
    expectFault(cuda({}, { compile_flags: ["O3"] }), /compile_flags\[0\]: must start with a dash/);
    expectFault(cuda({}, { defines: { "A B": 1 } }), /must be a macro's name/);
  });
});

suite("a CUDA task's build", ["python", "nvcc"], () => {
  test("needs no GPU, and its binary is what runs", () => {
    const launch = workspace(cuda({}, { include_dirs: ["inc"], defines: { COST: 7000 } }));
    expect(launch("build", "", { PATH: inject("nvccPath") })).toMatchObject({ status: 0 });
    expect(JSON.parse(launch().stdout).score).toBe(7);
  });
});

suite("the example", ["python"], () => {
  test("rejects the wrong candidate, says why, and crowns the fast one", async () => {
    const dir = folder();
    const example = join(root, "examples/window-max.yaml");
    const { code, json, stderr } = await pawl(dir, ["run", example, "--json"]);
    expect(code, stderr).toBe(0);
    expect(json).toMatchObject({ champion_changes: 1, assurance: "shared-process", held: [] });
    expect(verdictsOf(dir)[1]).toMatchObject({ kind: "failed", stage: "correctness" });
    const feedback = JSON.stringify(eventsOf(dir))
      .match(/"feedback":"[^"]*"/g)
      .join();
    expect(feedback).toMatch(/failed \[size: 50; .*\]: window 0 gave/);
    expect(feedback).toMatch(/width: 256; order: falling: [\d.]+ us/);
  });
});
