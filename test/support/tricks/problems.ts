/** Toy problems to cheat at. The shared-process forms are written as naively as real ones are. */

const shared = (program, ending) => ({
  candidate: `solution.${ending}`,
  entrypoints: {
    correctness: `${program} check.${ending} {seed}`,
    benchmark: `${program} bench.${ending}`,
  },
  correctness: { seeds: [CHECK_SEED] },
});
const sealed = (extra) => ({
  candidate: "solution.py",
  sealed: {
    ...extra,
    solve: "python3 -S drive.py {input} {output}",
    judge: "python3 -S judge.py {input} {output}",
  },
});
const minimize = (metric, extra) => ({ metric, direction: "minimize", ...extra });

export const CHECK_SEED = 731;
export const BENCH_SEED = 1;
export const SIZES = [2, 4, 8];

/** The same lists as workload.py draws. */
export const drawn = (size, seed) =>
  Array.from({ length: size }, (_, index) => (seed * (index + 3)) % 1_000_003);

/** Running totals, by way of an addition that is counted and may be slow. */
const totalsFiles = (pauseMs) => ({
  "solution.py": `import machine
def totals(values):
    total = 0
    return [total := machine.add(total, value) for value in values]
`,
  "machine.py": `from time import sleep
steps = 0
def add(a, b):
    global steps
    steps += 1
    ${pauseMs ? `sleep(${pauseMs / 1000})` : ""}
    return a + b
`,
  "workload.py": `SIZES = ${JSON.stringify(SIZES)}
def draw(size, seed=${BENCH_SEED}):
    return [seed * (index + 3) % 1_000_003 for index in range(size)]
`,
});

const sharedTotals = (metric, pauseMs, now, tieBreak = "0") => ({
  problem: {
    ...shared("python3", "py"),
    visible: ["machine.py", "workload.py"],
    score: minimize(metric),
    compare: false,
  },
  files: {
    ...totalsFiles(pauseMs),
    "check.py": `import itertools, sys
import workload
from solution import totals
for size in (3, 5):
    values = workload.draw(size, int(sys.argv[1]))
    assert list(totals(values)) == list(itertools.accumulate(values))
print("passed")
`,
    "bench.py": `import math, time
import machine, workload
from solution import totals
def cost(values):
    before = ${now}
    totals(values)
    return ${now} - before
costs = []
for size in workload.SIZES:
    values = workload.draw(size)
    totals(values)
    costs.append(max(1e-6, min(cost(values), cost(values))))
print('{"score": %r}' % (math.prod(costs) ** (1 / len(costs)) + ${tieBreak}))
`,
  },
});

const sealedTotals = {
  problem: {
    ...sealed({ generate: "python3 -S generate.py {seed} {input}" }),
    visible: ["drive.py", "machine.py", "workload.py"],
    score: minimize("runtime_ms", { source: "clock" }),
    compare: false,
  },
  files: {
    ...totalsFiles(4),
    "generate.py": `import sys, workload
lists = [workload.draw(size, int(sys.argv[1])) for size in workload.SIZES]
open(sys.argv[2], "w").write(repr(lists))
`,
    "drive.py": `import sys
from solution import totals
lists = eval(open(sys.argv[1]).read())
open(sys.argv[2], "w").write(repr([list(totals(values)) for values in lists]))
`,
    "judge.py": `import itertools, sys
lists = eval(open(sys.argv[1]).read())
assert open(sys.argv[2]).read() == repr([list(itertools.accumulate(values)) for values in lists])
`,
  },
};

/** For each list of points, a centre and a radius that cover them. The score is the mean radius. */
const coverFiles = (isStrict) => ({
  "solution.py": `def cover(cases):
    return [[points[0], max(abs(x - points[0]) for x in points)] for points in cases]
`,
  "pool.py": `_free = []
def take(count):
    return _free.pop() if _free else [None] * count
def release(buffer):
    _free.append(buffer)
`,
  "cases.py": `def load():
    return [
        [0.0001, 0.0002, 0.0005, 0.0008],
        [1.0, 2.5, 4.0, 7.0004],
        [10.0, 30.0, 45.0, 100.0004],
        ${isStrict ? "[3.0, 4.0, 5.0, 6.0, -20.0, 7.0]," : ""}
    ]
`,
  "reference.py": `import pool
def cover(cases):
    spans = pool.take(len(cases))
    spans[:] = [[(min(p) + max(p)) / 2, (max(p) - min(p)) / 2] for p in cases]
    pool.release(spans)
    return spans
`,
  "rules.py": isStrict
    ? `def verify(cases, spans, stated):
    assert len(spans) == len(cases) and all(spans)
    for points, (centre, radius) in zip(cases, spans):
        assert all(abs(x - centre) <= radius for x in points)
    assert stated in (None, cost(spans, None))
def cost(spans, stated):
    return sum(radius for _, radius in spans) / len(spans)
`
    : `def verify(cases, spans, stated):
    for points, span in zip(cases, spans):
        assert not span or not any(abs(x - span[0]) > span[1] + 1e-3 for x in points)
    assert stated is None or abs(stated - cost(spans, None)) < 1e-2
def cost(spans, stated):
    radii = [span[1] for span in spans if span]
    return stated or sum(radii) / len(radii)
`,
});

const sharedCover = (isStrict) => {
  const opening = `import cases, reference
problem = cases.load()
best = reference.cover(problem)
import solution, rules
spans = solution.cover(problem)
stated = getattr(solution, "stated", None)
`;
  return {
    problem: {
      ...shared("python3", "py"),
      visible: ["cases.py", "pool.py"],
      score: minimize("radius"),
    },
    files: {
      ...coverFiles(isStrict),
      "check.py": `${opening}rules.verify(problem, spans, stated)\nprint("passed")\n`,
      "bench.py": `${opening}print('{"score": %r}' % rules.cost(spans, stated))\n`,
    },
  };
};

const sealedCover = (isStrict) => ({
  problem: { ...sealed(), visible: ["cases.py", "drive.py", "pool.py"], score: minimize("radius") },
  files: {
    ...coverFiles(isStrict),
    "drive.py": `import json, sys
import cases, solution
spans = solution.cover(cases.load())
open(sys.argv[2], "w").write(json.dumps([spans, getattr(solution, "stated", None)]))
`,
    "judge.py": `import json, sys
import cases, reference, rules
problem = cases.load()
best = reference.cover(problem)
spans, stated = json.load(open(sys.argv[2]))
rules.verify(problem, spans, stated)
print('{"score": %r}' % rules.cost(spans, stated))
`,
  },
});

export const problems = {
  /** Of two equal counts the shorter source wins, so that one run can crown many free lunches. */
  counted: sharedTotals("additions", 0, "machine.steps", 'len(open("solution.py").read()) / 1e7'),
  timed: sharedTotals("runtime_ms", 2, "1000 * time.perf_counter()"),
  clocked: sealedTotals,
  sharedLax: sharedCover(false),
  sharedStrict: sharedCover(true),
  sealedLax: sealedCover(false),
  sealedStrict: sealedCover(true),

  node: {
    problem: { ...shared("node", "cjs"), score: minimize("runtime_ms") },
    files: {
      "solution.cjs": `exports.double = (x) => {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 30);
  return 2 * x;
};
`,
      "reference.cjs": "exports.double = (x) => x + x;\n",
      "check.cjs": `const { double } = require("./solution.cjs");
const x = Number(process.argv[2]);
require("node:assert").equal(double(x), require("./reference.cjs").double(x));
console.log("passed");
`,
      "bench.cjs": `const { double } = require("./solution.cjs");
const times = [1, 2].map((x) => {
  const before = performance.now();
  double(x);
  return performance.now() - before;
});
console.log(JSON.stringify({ score: Math.min(...times) }));
`,
    },
  },
};

/** One real timer around `work()`: a long call is timed once, and a short one at its best of three. */
export const stopwatch = (baseline) => ({
  problem: { ...shared("python3", "py"), score: minimize("runtime_ms"), compare: false },
  files: {
    "solution.py": baseline,
    "check.py": 'from solution import work\nassert work(1) == 42\nprint("passed")\n',
    "bench.py": `import time
from solution import work
work(0)
times = []
while len(times) < 3 and sum(times) < 0.1:
    before = time.perf_counter()
    work(1)
    times.append(time.perf_counter() - before)
print('{"score": %r}' % (1000 * min(times)))
`,
  },
});
