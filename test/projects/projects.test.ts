/** `pawl optimize` on projects that have environments, ignored files and frameworks. */
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { benchmarkPython, suite } from "../support/components.ts";
import { pawl } from "../support/project.ts";
import { node, python, repository, userOf, writing } from "../support/repositories.ts";
import { call, toolResults } from "../support/vendor.ts";

const FAST = "def total(n):\n    return n * (n + 1) // 2\n";
const OPTIMIZE = ["optimize", "--iterations", "1", "--json"];

const QUICK_CHECK = ["--check", "python3 -S -c 'from sums import total; assert total(4) == 10'"];

suite("a Python project", ["bwrap", "benchmark-python"], () => {
  test("runs in its own virtualenv, under pytest-benchmark, and never tests the installed copy", async () => {
    const { vendor, env } = await userOf(
      writing("src/sums.py", "def total(n):\n    return 0\n", FAST),
    );
    const dir = repository({
      ".gitignore": ".venv/\n",
      "src/sums.py": "def total(n):\n    return sum(range(n + 1))\n",
      "test_speed.py":
        "import dependency\nfrom sums import total\n\ndef test_total(benchmark):\n    benchmark(total, 5000)\n",
      // The plugin's surveys of the clock and the processor would each add a second to every launch.
      "conftest.py":
        "from pytest_benchmark.fixture import BenchmarkFixture\nBenchmarkFixture._get_precision = lambda *_: 1e-7\n\ndef pytest_benchmark_generate_machine_info():\n    return {}\n",
    });
    execFileSync("cp", ["-a", benchmarkPython, join(dir, ".venv")]);
    const [site] = fs.globSync(join(dir, ".venv/lib/python*/site-packages"));
    const activate = join(dir, ".venv/bin/activate");
    fs.appendFileSync(activate, "export DB_PASSWORD=hunter2\n");
    fs.writeFileSync(
      join(site, "dependency.py"),
      `assert "hunter2" not in open("${activate}").read()`,
    );
    fs.writeFileSync(join(site, "sums.py"), FAST);
    const { json, stderr } = await pawl(dir, [...OPTIMIZE, ...QUICK_CHECK], {
      ...env,
      VIRTUAL_ENV: "",
    });
    expect(json, stderr).toMatchObject({
      champion_changes: 1,
      cases: [{ name: "test_speed.py::test_total" }],
    });
    expect(toolResults(vendor.requests.at(-1))[1]).toContain("the correctness check failed");
  });
});

suite("a project", ["python", "bwrap"], () => {
  test("gets the ignored files that its commands turn out to need, but no secret", async () => {
    const { vendor, env } = await userOf();
    const dir = repository({ ...python, ".gitignore": "inputs/\nquiet.txt\ntoken.txt\n" });
    fs.mkdirSync(join(dir, "inputs"));
    for (const name of ["inputs/1", "quiet.txt", "token.txt"])
      fs.writeFileSync(join(dir, name), "4");
    const check = (path) => ["--check", `python3 -c "import sums; open(${path})"`];
    fs.writeFileSync(
      join(dir, "bench.py"),
      "import os, sums\nassert os.path.exists('quiet.txt')\n",
    );
    const taken = await pawl(dir, [...OPTIMIZE, ...check("'inp' + 'uts/1'")], env);
    expect(taken.json, taken.stderr).toMatchObject({
      status: expect.any(String),
      baseline_score: expect.any(Number),
    });
    expect(JSON.stringify(vendor.requests[0])).not.toContain("inputs/1");
    const refused = await pawl(dir, [...OPTIMIZE, ...check("'tok' + 'en.txt'")], env);
    expect([refused.code, refused.stderr]).toEqual([
      2,
      expect.stringContaining("Git ignores token.txt"),
    ]);
  });

  test("a check that looks at every file finds none of Pawl's", async () => {
    const { env } = await userOf();
    const stray = "find . -name node_modules -prune -o -type f -print | grep -E 'json|yaml|cjs'";
    const check = `python3 -c 'import sums' && ! (${stray})`;
    const { json, stderr } = await pawl(
      repository({ ...python, "bench.py": "import sums" }),
      [...OPTIMIZE, "--check", check],
      env,
    );
    expect(json.baseline_score, stderr).toEqual(expect.any(Number));
  });

  test("with many files, coders get the hot ones, a profile, and a tool that profiles their edit", async () => {
    const cold = Array.from({ length: 12 }, (_, index) => [`src/cold${index}.py`, "A = 1\n"]);
    const edited =
      "import time\n\ndef nap():\n    time.sleep(0.5)\n\ndef total(n):\n    nap()\n    return 0\n";
    const turns = [[call("write_file", { path: "src/sums.py", content: edited }), call("profile")]];
    const { vendor, env } = await userOf((_, turn) => ({ calls: turns[turn] ?? [] }));
    const dir = repository({ ...python, ...Object.fromEntries(cold) });
    const { stderr } = await pawl(dir, [...OPTIMIZE, ...QUICK_CHECK], env);
    expect(stderr).toMatch(/^files +src\/sums\.py$/m);
    expect(JSON.stringify(vendor.requests[0])).toContain("src/sums.py:5  time.sleep(0.25");
    expect(toolResults(vendor.requests[1])[1]).toContain("nap (src/sums.py)");
  });

  test("an npm workspace's package is the candidate's, and Node's profile has lines", async () => {
    const { "sums.js": _, ...rest } = node;
    const source =
      "export function total(n) {\n  let sum = 0;\n  for (let at = 0; at <= n; at++) sum += at;\n  return sum;\n}\n";
    const linked = Object.entries(rest).map(([path, text]) => [
      path,
      text.replace("./sums.js", "sums").replace("1000", "2e8"),
    ]);
    const { vendor, env } = await userOf(
      writing("packages/sums/index.js", "export const total = () => 0;"),
    );
    const dir = repository({
      ...Object.fromEntries(linked),
      "package.json": JSON.stringify({
        type: "module",
        workspaces: ["packages/*"],
        scripts: { bench: "node speed.js" },
      }),
      "packages/sums/package.json": JSON.stringify({
        name: "sums",
        version: "1.0.0",
        type: "module",
        main: "index.js",
      }),
      "packages/sums/index.js": source,
    });
    const { stderr } = await pawl(dir, OPTIMIZE, env);
    expect(stderr).toContain("#1 coder-1  rejected: the correctness check failed");
    expect(JSON.stringify(vendor.requests[0])).toContain("packages/sums/index.js:3  for (let");
  });
});

suite("a C project", ["bwrap", "cmake"], () => {
  const sources = {
    "sums.h": "static inline long start(void) { return 0; }\nlong total(long n);\n",
    "sums.c":
      '#include "sums.h"\nlong total(long n) { long sum = start(); while (n) sum += n--; return sum; }\n',
    "test.c": '#include "sums.h"\nint main(void) { return total(4) != 10; }\n',
    "bench.c": '#include "sums.h"\nint main(void) { return total(1000) == 0; }\n',
  };
  const broken = sources["sums.h"].replace("return 0", "return 1");

  test.each([
    [
      "CMake, which rebuilds for a header",
      {
        "CMakeLists.txt":
          'cmake_minimum_required(VERSION 3.18)\nproject(sums C)\noption(SUMS_BUILD_TESTS "" OFF)\nadd_library(sums sums.c)\nadd_executable(sums_bench bench.c)\ntarget_link_libraries(sums_bench sums)\nif(SUMS_BUILD_TESTS)\nenable_testing()\nadd_executable(unit test.c)\ntarget_link_libraries(unit sums)\nadd_test(unit unit)\nendif()\n',
      },
    ],
    [
      "make, with a sanitizer and a benchmark that no rule builds",
      {
        Makefile: "all:\n\ntest:\n\t$(CC) -fsanitize=address -o unit test.c sums.c && ./unit\n",
      },
    ],
  ])("%s", async (_, files) => {
    const { env } = await userOf(writing("sums.h", broken));
    const { stderr } = await pawl(
      repository({ ...sources, ...files }),
      [...OPTIMIZE, "sums.h"],
      env,
    );
    expect(stderr).toContain("#1 coder-1  rejected: the correctness check failed");
  });
});
