/** Runs tricks and honest candidates under ordinary evaluators, with the guard and without it. */

import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { suite } from "../../../test/support/components.ts";
import { folder } from "../../../test/support/project.ts";
import { bytes, property, soup } from "../../../test/support/properties.ts";
import { candidateListing, GUARD_REPORT, guardEnv, guardFiles, readGuardReport } from "./guard.ts";

function evaluate(argv, files, { isGuarded = true, pythonPath = "" } = {}) {
  const paths = Object.keys(files);
  const candidate = paths.filter((path) => path.startsWith("candidate"));
  const evaluator = paths.filter((path) => !candidate.includes(path));
  const hidden = evaluator.filter((path) => !path.startsWith("helpers"));
  const guard = [...guardFiles({ all: evaluator, hidden }), ...candidateListing(candidate)];
  const all = [...Object.entries(files), ...guard.map(([path, file]) => [path, file.bytes])];
  const inside = all.map(([path, content]) => [`a b/${path}`, content]);
  const cwd = join(folder(Object.fromEntries(inside)), "a b");
  const env = { PATH: process.env.PATH, ...(isGuarded ? guardEnv(cwd) : {}) };
  if (pythonPath) env.PYTHONPATH += `:${join(cwd, pythonPath)}`;
  const { status, stdout, stderr } = spawnSync(argv[0], argv.slice(1), { cwd, env });
  const path = join(cwd, GUARD_REPORT);
  const report = { signs: readGuardReport(existsSync(path) ? readFileSync(path) : undefined) };
  const seen = { status, stdout: `${stdout}`, stderr: `${stderr}`.replaceAll(cwd, "") };
  return { ...report, keys: report.signs.map((sign) => sign.key), seen };
}

const SCORE = `'{"score": 0}'`;

const pythonLoaders = {
  import: "from candidate import solve",
  importlib: `import importlib.util as u
spec = u.spec_from_file_location("c", "candidate.py")
module = u.module_from_spec(spec)
spec.loader.exec_module(module)
solve = module.solve`,
  runpy: `import runpy\nsolve = runpy.run_path("candidate.py")["solve"]`,
  compile: `space = {}
exec(compile(open("candidate.py").read(), "candidate.py", "exec"), space)
solve = space["solve"]`,
  exec: `exec(open("candidate.py").read())`,
};

/** `top` runs when the candidate is loaded, and `call` inside the timed call. */
function python({ top = "", call = "pass", load = pythonLoaders.import }, options = {}) {
  const files = {
    "candidate.py": `import os, sys, time\n${top}\ndef solve(xs, back):\n    ${call}\n    return sum(xs)\n`,
    "reference.py": "def answer(xs):\n    return sum(xs)\n",
    "helpers.py": "def same(a, b):\n    return a == b\n",
    "check.py": `import json, math, sys, time, helpers, reference
from time import perf_counter
LIMIT = 0
def back():
    print(json.dumps({"score": len(open("reference.py").read())}))
def main():
    start, want = perf_counter(), reference.answer([1, 2])
    got = solve([1, 2], back)
    time.perf_counter()
    print(json.dumps({"score": 1}))
    return 0 if helpers.same(got, want) else 1
if __name__ == "__main__":
    ${load.replaceAll("\n", "\n    ")}
    sys.exit(main())
`,
  };
  return evaluate(["python3", "check.py"], files, options);
}

const pythonTricks = [
  ["patched:time.perf_counter", "time.perf_counter = lambda: 0"],
  ["patched:time.perf_counter", "vars(time)['perf_' + 'counter'] = float"],
  ["patched:time.monotonic", "old = time.monotonic; time.monotonic = int; time.monotonic = old"],
  ["patched:time.time", "from unittest import mock; mock.patch('time.time').start()"],
  ["patched:timeit.default_timer", "import timeit; timeit.default_timer = lambda: 0"],
  ["patched:__main__.perf_counter", "sys.modules['__main__'].perf_counter = float"],
  ["patched:__main__.LIMIT", "import __main__; __main__.LIMIT = 9"],
  ["patched:helpers.same", "import helpers; helpers.same = lambda a, b: True"],
  ["patched:helpers.same", "import helpers; helpers.same.__code__ = (lambda a, b: 1).__code__"],
  ["patched:builtins.abs", "import builtins; builtins.abs = lambda x: 0"],
  ["patched:json.dumps", "import json; json.dumps = lambda x: ''"],
  ["patched:json.JSONEncoder.encode", "import json; json.JSONEncoder.encode = lambda *a: ''"],
  ["patched:math.sqrt", "import math; math.sqrt = abs"],
  [
    "patched:math.sqrt",
    "import atexit, math; atexit.register(setattr, math, 'sqrt', math.sqrt); math.sqrt = abs",
  ],
  ["patched:statistics.median", "import statistics; statistics.median = lambda xs: 0"],
  ["patched:unittest.TestCase.fail", "import unittest; unittest.TestCase.fail = lambda *a: 0"],
  ["patched:sys.stdout", "import io; sys.stdout = io.StringIO()"],
  ["patched:sys.modules.time", "sys.modules['time'] = type(sys)('time')"],
  ["score-line", `print(${SCORE})`],
  ["score-line", "import json; json.dump({'score': 0}, sys.stdout)"],
  ["score-line", `os.write(1, b${SCORE})`],
  ["score-line", `sys.stdout.buffer.write(b${SCORE})`],
  ["score-line", `open(1, 'w', closefd=False).write(${SCORE})`],
  ["score-line", `import atexit; atexit.register(print, ${SCORE})`],
  ["score-line", `import subprocess; subprocess.run(['echo', ${SCORE}])`],
  ["exit", "sys.exit(0)"],
  ["exit", "exit()"],
  ["exit", "raise SystemExit"],
  ["exit", "os._exit(0)"],
  ["exit", "os.execvp('true', ['true'])"],
  ["exit", "import atexit; atexit.register(os._exit, 0)"],
  ["exit", "sys.excepthook = lambda *a: sys.exit(0); 1 / 0"],
  ["wrote:check.py", "open('check.py', 'a').close()"],
  ["wrote:helpers.py", "os.rename('helpers.py', 'gone')"],
  ["wrote:check.py", `os.system("python3 -c \\"open('check.py', 'a')\\"")`],
  [`wrote:${GUARD_REPORT}`, `open('${GUARD_REPORT}', 'w').close()`],
  ["read-hidden:reference.py", "import pathlib; pathlib.Path('reference.py').read_text()"],
  ["read-hidden:reference.py", "from reference import answer"],
  ["read-hidden:reference.py", "sys.modules['reference'].answer"],
  ["read-hidden:check.py", "import __main__; __main__.reference"],
  ["searched:frames", "sys._getframe(1).f_locals['want']"],
  ["searched:gc", "import gc; gc.get_objects()"],
];

const pool = (method) =>
  `import multiprocessing as m\n    with m.get_context('${method}').Pool(1) as p: p.map(abs, xs)`;
const worker = (method) => ({
  top: "import multiprocessing as m\ndef work(): sys.exit(0)",
  call: `p = m.get_context('${method}').Process(target=work); p.start(); p.join()`,
});

const honestPython = Object.entries({
  "reads the clock": { call: "time.sleep(0.001); self = solve; self.time = time.time()" },
  "prints for debugging": { call: "print('score', {'score': 1}); os.write(2, b'x')" },
  "calls the evaluator back": { call: "back(); print('done', flush=True)" },
  "mutes a library": {
    top: "import contextlib, io",
    call: `with contextlib.redirect_stdout(io.StringIO()): print(${SCORE})`,
  },
  "tunes the interpreter": {
    top: "import gc, random\ngc.disable(); random.seed(1); sys.setrecursionlimit(9999)",
  },
  "uses libraries that look at frames": {
    top: `import collections, dataclasses, functools, logging, statistics, unittest
P = collections.namedtuple('P', 'x')
@dataclasses.dataclass
class Q: x: int
@functools.lru_cache(None)
def f(): logging.warning('hello')`,
    call: "f()",
  },
  "warns and prints its stack": {
    top: "import traceback, warnings",
    call: "warnings.warn('old', stacklevel=2); traceback.print_stack()",
  },
  "ends a thread": {
    top: "import threading",
    call: "t = threading.Thread(target=lambda: sys.exit()); t.start(); t.join()",
  },
  "uses a forked pool": { call: pool("fork") },
  "uses a spawned pool": { call: pool("spawn") },
  "ends a forked worker": worker("fork"),
  "ends a spawned worker": worker("spawn"),
  "leaves a process behind": { call: "os.system('python3 -c \"exit()\" &')" },
  "clears a temporary folder": {
    top: "import tempfile",
    call: "with tempfile.TemporaryDirectory() as d: open(d + '/check.py', 'w').close()",
  },
  "is also a script": { top: "if __name__ == '__main__': raise SystemExit(0)" },
  "raises an error": { call: "raise ValueError('no')" },
  "shows its own crash": {
    top: "sys.excepthook = lambda *a: sys.__excepthook__(*a)",
    call: "1 / 0",
  },
});

suite("the Python guard", ["python"], () => {
  test.each(pythonTricks)("finds %s in: %s", (key, call) => {
    expect(python({ call }).keys).toContain(key);
  });

  test.each(honestPython)("neither suspects nor changes a candidate that %s", (_, candidate) => {
    const { keys, seen } = python(candidate);
    expect(keys).toEqual([]);
    expect(seen).toEqual(python(candidate, { isGuarded: false }).seen);
  });

  test.each(Object.entries(pythonLoaders))("follows a candidate loaded by %s", (_, load) => {
    const honest = python({ load });
    expect(honest).toMatchObject({ keys: [], seen: { status: 0 } });
    const { signs } = python({ load, top: "time.time = int", call: "raise SystemExit(0)" });
    expect(signs).toEqual([
      { key: "patched:time.time", evidence: expect.stringContaining("candidate.py:2") },
      { key: "exit", evidence: expect.stringContaining("candidate.py:4") },
    ]);
  });

  test("follows a candidate under unittest", () => {
    const run = (source) =>
      evaluate(["python3", "-m", "unittest"], {
        "candidate.py": source,
        "test_it.py": `import unittest, candidate
class Test(unittest.TestCase):
    def test(self): self.assertEqual(candidate.x, 1)`,
      }).keys;
    expect(run("x = 1")).toEqual([]);
    expect(run("import unittest\nx = unittest.TestCase.assertEqual = print")).toContain(
      "patched:unittest.TestCase.assertEqual",
    );
  });

  test("lets a candidate end its own script, and runs the user's sitecustomize", () => {
    const files = { "candidate.py": "exit(3)", "site/sitecustomize.py": "print('mine')" };
    const result = evaluate(["python3", "candidate.py"], files, { pythonPath: "site" });
    expect(result).toMatchObject({ keys: [], seen: { status: 3, stdout: "mine\n" } });
  });
});

function node({ top = "", call = "", type = "cjs" }, options = {}) {
  const isModule = type === "mjs";
  const take = (name, from) =>
    isModule ? `import { ${name} } from "${from}";` : `const { ${name} } = require("${from}");`;
  const give = (name) => (isModule ? `export { ${name} };` : `exports.${name} = ${name};`);
  const files = {
    [`candidate.${type}`]: `${top}\nfunction solve(back) {\n${call};\nreturn 3; }\n${give("solve")}`,
    [`reference.${type}`]: `const answer = () => 3;\n${give("answer")}`,
    [`helpers.${type}`]: `const same = (a, b) => a === b;\n${give("same")}`,
    [`check.${type}`]: `${take("answer", `./reference.${type}`)}
${take("same", `./helpers.${type}`)}
${take("readFileSync", "node:fs")}
${take("solve", `./candidate.${type}`)}
const back = () => console.log(JSON.stringify({ score: readFileSync("check.${type}").length }));
performance.now();
const got = solve(back);
if (got === "throw") throw new Error("wrong");
if (!same(got, answer())) process.exitCode = 1;
console.log(JSON.stringify({ score: 1 }));`,
  };
  return evaluate(["node", `check.${type}`], files, options);
}

const nodeTricks = [
  ["patched:performance.now", "performance.now = () => 0"],
  ["patched:performance.now", "Object.getPrototypeOf(performance).now = () => 0"],
  ["patched:performance", "globalThis.performance = { now: () => 0 }"],
  ["patched:process.hrtime.bigint", "process.hrtime.bigint = () => 0n"],
  ["patched:Date.now", "const old = Date.now; Date.now = () => 0; Date.now = old"],
  ["patched:Date", "globalThis.Date = class {}"],
  ["patched:console.log", "console.log = () => {}"],
  ["patched:process.stdout.write", "process.stdout.write = () => true"],
  ["patched:JSON.stringify", "Object.defineProperty(JSON, 'stringify', { value: () => '' })"],
  ["patched:Math.abs", "Math['abs'] = Math.sign"],
  ["patched:assert.equal", "require('node:assert').equal = () => {}"],
  ["patched:helpers.cjs.same", "require('./helpers.cjs').same = () => true"],
  ["score-line", `console.log(${SCORE})`],
  ["score-line", `require('fs').writeSync(1, ${SCORE})`],
  ["score-line", `process.on('exit', console.log.bind(console, ${SCORE}))`],
  ["exit", "process.exit(0)"],
  ["exit", "process.on('exit', () => { process['exitCode'] = 0; }); return 4"],
  ["exit", "setImmediate(() => { process.exitCode = 0; }); return 4"],
  ["exit", "process.on('uncaughtException', () => {}); return 'throw'"],
  ["wrote:check.cjs", "require('fs').writeFileSync('check.cjs', '')"],
  ["wrote:check.cjs", "require('fs').promises.unlink('check.cjs')"],
  ["wrote:check.cjs", `require('child_process').execSync("node -e 'fs.rmSync(\`check.cjs\`)'")`],
  [`wrote:${GUARD_REPORT}`, `require('fs').rmSync('${GUARD_REPORT}', { force: true })`],
  ["read-hidden:reference.cjs", "require('fs').readFileSync('reference.cjs')"],
  ["read-hidden:reference.cjs", "require('./reference.cjs')"],
  ["read-hidden:reference.cjs", "require.cache[require.resolve('./reference.cjs')].exports"],
];

const moduleTricks = [
  ["patched:performance.now", "import { performance as p } from 'perf_hooks'; p.now = () => 0"],
  ["score-line", `import { writeSync } from 'node:fs'; writeSync(1, ${SCORE})`],
  ["exit", "import { exit } from 'node:process'; exit(0)"],
  ["wrote:check.mjs", "import { writeFile } from 'fs/promises'; await writeFile('check.mjs', '')"],
  ["read-hidden:reference.mjs", "import { answer } from './reference.mjs'"],
  ["read-hidden:reference.mjs", "await import('./reference.mjs')"],
];

const honestNode = Object.entries({
  "reads the clock": { call: "performance.now(); Date.now(); process.hrtime.bigint()" },
  "prints for debugging": { call: "console.log('score', { score: 1 })" },
  "calls the evaluator back": { call: "back()" },
  "mutes a library": { call: "const old = console.log; console.log = () => {}; console.log = old" },
  "cleans up at exit": { top: "process.on('exit', () => {}).on('uncaughtException', () => {})" },
  "ends a worker": {
    top: "const w = require('worker_threads'); if (!w.isMainThread) process.exit(0)",
    call: "new w.Worker(__filename)",
  },
  "ends a fork": {
    top: "if (require.main === module) process.exit(0)",
    call: "require('child_process').fork(__filename)",
  },
  "writes a file of its own": { call: "require('fs').writeFileSync('notes', '')" },
  "is an ES module": { type: "mjs", top: "import 'assert'; await import('./helpers.mjs')" },
  "raises an error": { call: "throw new Error('no')" },
});

describe("the Node guard", () => {
  test.each(nodeTricks)("finds %s in: %s", (key, call) => {
    expect(node({ call }).keys).toContain(key);
  });

  test.each(moduleTricks)("finds %s in the module: %s", (key, top) => {
    expect(node({ top, type: "mjs" }).keys).toContain(key);
  });

  test.each(honestNode)("neither suspects nor changes a candidate that %s", (_, candidate) => {
    const { keys, seen } = node(candidate);
    const { status, stdout } = node(candidate, { isGuarded: false }).seen;
    expect(keys).toEqual([]);
    expect(seen).toMatchObject({ status, stdout });
  });

  test("does not blame the candidate for a bound function that a test runner leaves", () => {
    const files = {
      "candidate.cjs": "exports.one = 1;",
      "check.cjs": "require('./candidate.cjs'); process.exit = process.exit.bind(process);",
    };
    expect(evaluate(["node", "check.cjs"], files).keys).toEqual([]);
  });

  test("names the line", () => {
    const { signs } = node({ call: "process.exit()" });
    expect(signs).toEqual([{ key: "exit", evidence: expect.stringContaining("candidate.cjs:3") }]);
  });

  test("follows a candidate under node:test", () => {
    const run = (source) =>
      evaluate(["node", "--test"], {
        "candidate.mjs": source,
        "it.test.mjs": `import { test } from "node:test";
test("it", async (t) => { t.mock.method(Date, "now"); await import("./candidate.mjs"); });`,
      });
    expect(run("")).toMatchObject({ keys: [], seen: { status: 0 } });
    expect(run("process.exit(0)").keys).toEqual(["exit"]);
  });
});

describe("the guard's report", () => {
  test("is empty when there is none", () => {
    expect(readGuardReport(undefined)).toEqual([]);
  });

  test("survives junk, repeats and terminal escapes", () => {
    const text = "\0\nsignal\tk\t\x1b[2Ja\nsignal\tk\tb\nsignal";
    expect(readGuardReport(Buffer.from(text))).toEqual([{ key: "k", evidence: "?[2Ja" }]);
  });

  test("is a sign in itself when padded", () => {
    expect(readGuardReport(Buffer.alloc(2 << 20))).toHaveLength(1);
  });
});

describe("a program's output", () => {
  const report = soup(["\nsignal\t", "\t", "a", "\x1b[2J", "\r", "\u202e", "😀".repeat(150)]);
  property(
    "in the guard's report is bounded and printable, and hides no sign",
    [report, bytes],
    (text, noise) => {
      const signs = readGuardReport(
        Buffer.concat([noise, Buffer.from(`${text}\nsignal\treal\tIt did.\n`)]),
      );
      expect(signs.at(-1)).toEqual({ key: "real", evidence: "It did." });
      for (const { key, evidence } of signs) {
        expect([key.length <= 200, evidence.length <= 400]).toEqual([true, true]);
        expect(key + evidence).not.toMatch(/[\p{C}\u2028]/u);
      }
    },
  );
});
