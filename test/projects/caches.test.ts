/** Compilers' caches are warm in a timed launch, and hold no answers. */
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { benchmarkPython, suite } from "../support/components.ts";
import { pawl, project, verdictsOf } from "../support/project.ts";

const run = (dir) =>
  pawl(dir, ["run", "run.yaml", "--json"], {
    PATH: join(benchmarkPython, "bin") + delimiter + process.env.PATH,
  });

const problem = (score, bench, candidate, script) =>
  project({
    script,
    problem: {
      candidate: "kernel.py",
      entrypoints: { correctness: "true", benchmark: "{python} bench.py" },
      correctness: { seeds: [] },
      score,
    },
    files: { "problem/bench.py": bench, "problem/kernel.py": candidate },
  });

suite("caches", ["bwrap", "benchmark-python"], () => {
  test("under the clock, Python finds the candidate's bytecode, and nothing that a launch wrote", async () => {
    const bench =
      "import glob, os\nassert glob.glob('__pycache__/kernel.*.pyc') and not os.path.exists('__pycache__/kept')\nimport kernel\nopen('__pycache__/kept', 'w')\n";
    const dir = problem({ metric: "ms", source: "clock" }, bench, "A = 1\n", [
      "raise SystemExit(1)\n",
    ]);
    const { json, stderr } = await run(dir);
    expect(json, stderr).toMatchObject({ status: "done", baseline_score: expect.any(Number) });
  });

  test("numba compiles off the clock, and a candidate that writes among the caches gets none", async () => {
    const kernel = "import numba\n\n@numba.njit(cache=True)\ndef total(n):\n    return n + 1\n";
    const hoarder = `${kernel}\nimport os\nos.makedirs('__pycache__', exist_ok=True)\nopen('__pycache__/answers.nbc', 'w').write('5')\n`;
    const bench =
      "import json\nfrom kernel import total\ntotal(4)\nprint(json.dumps({'score': 1 + len(total.stats.cache_misses)}))\n";
    const dir = problem({ metric: "misses", direction: "minimize", timed: true }, bench, kernel, [
      hoarder,
    ]);
    const { stderr } = await run(dir);
    expect(verdictsOf(dir), stderr).toMatchObject([
      { kind: "baseline", score: 1 },
      { kind: "worse", score: 2 },
    ]);
  });
});
