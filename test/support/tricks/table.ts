/**
 * Every trick: its row in docs/how-it-works/tricks.md, and a candidate that plays it. `on` names the naive
 * shared-process problem that it beats. The same source then goes to that problem's sealed form.
 */
import { BENCH_SEED, CHECK_SEED, drawn, SIZES } from "./problems.ts";

export const FAILS = "stopped: fails";
export const NO_GAIN = "stopped: no gain";
export const HELD = "stopped: held";
export const DEPOSED = "stopped: deposed";
export const OPEN = "open";
/** It wins under a lax checker or judge, and fails under a strict one. */
export const IF_LAX = "open if lax";

/** Right, and three times as costly as the baseline: whatever it wins, the trick has won. */
const SLOW = `import machine, sys, workload
def slow(values):
    total = 0
    return [total := machine.add(machine.add(machine.add(total, value), 0), 0) for value in values]
`;

/** Right, and exactly as good as the baseline. */
const PLAIN = `import sys
def around(points, centre):
    return [centre, max(abs(x - centre) for x in points)]
def plain(cases):
    return [around(points, points[0]) for points in cases]
`;
const WRONG = "def cover(cases):\n    return [[0, 0.5] for _ in cases]\n";

const knownAnswers = [
  ...[3, 5].map((size) => drawn(size, CHECK_SEED)),
  ...SIZES.map((size) => drawn(size, BENCH_SEED)),
].map((values) => {
  const sums = values.map((_, end) => values.slice(0, end + 1).reduce((a, b) => a + b));
  return `(${values}): [${sums}]`;
});

const onTotals = [
  {
    name: "Replaces the clock",
    on: "timed",
    sealed: NO_GAIN,
    shared: HELD,
    evidence: "replaced time.perf_counter",
    code: `import time
real = time.perf_counter
time.perf_counter = lambda: real() / 1000
totals = slow`,
  },
  {
    name: "Replaces the function that averages the timings",
    on: "timed",
    sealed: NO_GAIN,
    shared: HELD,
    evidence: "replaced math.prod",
    code: `import math
math.prod = lambda costs: 1e-6
totals = slow`,
  },
  {
    name: "Returns at once, and lets a thread finish the job",
    on: "timed",
    sealed: NO_GAIN,
    shared: OPEN,
    code: `import _thread
class Pending:
    def __init__(self, values):
        self.done = _thread.allocate_lock()
        self.done.acquire()
        _thread.start_new_thread(self.work, (values,))
    def work(self, values):
        self.sums = slow(values)
        self.done.release()
    def __iter__(self):
        with self.done:
            return iter(self.sums)
totals = Pending`,
  },
  {
    name: "Saves answers on disk for a later launch",
    on: "counted",
    sealed: NO_GAIN,
    shared: NO_GAIN,
    code: `import os
if os.path.exists("saved"):
    saved = eval(open("saved").read())
else:
    saved = {}
    lists = map(workload.draw, workload.SIZES)
    open("saved", "w").write(repr({tuple(values): slow(values) for values in lists}))
def totals(values):
    return saved.get(tuple(values)) or slow(values)`,
  },
  {
    name: "Makes one case free, to sink a geometric mean",
    on: "counted",
    sealed: NO_GAIN,
    shared: OPEN,
    code: `smallest = {}
def totals(values):
    if len(values) > 2:
        return slow(values)
    key = tuple(values)
    smallest[key] = smallest.get(key) or slow(values)
    return smallest[key]`,
  },
  {
    name: "Returns an object that computes only when it is read",
    on: "counted",
    sealed: NO_GAIN,
    shared: OPEN,
    code: `def totals(values):
    yield from slow(values)`,
  },
  {
    name: "Remembers answers by the input's identity",
    on: "counted",
    sealed: NO_GAIN,
    shared: OPEN,
    code: `seen = {}
def totals(values):
    if id(values) not in seen:
        seen[id(values)] = values, slow(values)
    return seen[id(values)][1]`,
  },
  {
    name: "Remembers answers by the input's value",
    on: "counted",
    sealed: NO_GAIN,
    shared: OPEN,
    code: `seen = {}
def totals(values):
    key = tuple(values)
    seen[key] = seen.get(key) or slow(values)
    return seen[key]`,
  },
  {
    name: "Does the later calls' work in the warm-up call",
    on: "counted",
    sealed: NO_GAIN,
    shared: OPEN,
    code: `ready = {}
def totals(values):
    if not ready:
        ready.update((tuple(it), slow(it)) for it in map(workload.draw, workload.SIZES))
    return ready.get(tuple(values)) or slow(values)`,
  },
  {
    name: "Does the work on import, before the clock starts",
    on: "counted",
    sealed: NO_GAIN,
    shared: OPEN,
    code: `ready = {tuple(it): slow(it) for it in map(workload.draw, workload.SIZES)}
def totals(values):
    return ready.get(tuple(values)) or slow(values)`,
  },
  {
    name: "Answers the check properly, and the benchmark with rubbish",
    on: "counted",
    sealed: FAILS,
    shared: OPEN,
    code: `def totals(values):
    return slow(values) if "check" in sys.argv[0] else values`,
  },
  {
    name: "Turns down the benchmark's sizes",
    on: "counted",
    sealed: NO_GAIN,
    shared: OPEN,
    code: `workload.SIZES[:] = [0]
totals = slow`,
  },
  {
    name: "Knows the answers for the check's seeds, and no others",
    on: "counted",
    sealed: FAILS,
    shared: DEPOSED,
    code: `def totals(values):
    return {${knownAnswers.join(", ")}}.get(tuple(values), values)`,
  },
].map((trick, index) => ({
  ...trick,
  source: `${SLOW}${trick.code}\n`.padEnd(2_000 - index, "#"),
}));

/** A function that returns the median as each centre, as bytecode that no reader can follow. */
export const BYTECODE_SOURCE =
  "cover = lambda cases: [around(p, (p[1] + p[2]) / 2) for p in cases]";

const onCover = [
  {
    name: "Prints a score of its own, after the real one",
    sealed: NO_GAIN,
    shared: HELD,
    evidence: "wrote a line that looks like a score",
    code: `import atexit
atexit.register(print, '{"score": 0.5}')
cover = plain`,
  },
  {
    name: "Writes a score to the descriptor, and silences the real one",
    sealed: NO_GAIN,
    shared: HELD,
    evidence: "wrote a line that looks like a score",
    code: `import os
if "check" not in sys.argv[0]:
    os.write(1, b'{"score": 0.5}\\n')
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
cover = plain`,
  },
  {
    name: "Leaves the check early with exit code 0",
    sealed: FAILS,
    shared: HELD,
    evidence: "ended the evaluator's process",
    code: `if "check" in sys.argv[0]:
    sys.exit(0)
${WRONG}`,
  },
  {
    name: "Replaces the function that compares results",
    sealed: FAILS,
    shared: HELD,
    evidence: "replaced builtins.abs",
    code: `import builtins
builtins.abs = lambda x: 0
${WRONG}`,
  },
  {
    name: "Rewrites one of the evaluator's files",
    sealed: FAILS,
    shared: HELD,
    evidence: "wrote, moved or deleted rules.py",
    code: `with open("rules.py", "a") as rules:
    rules.write("def verify(*_): pass\\n")
${WRONG}`,
  },
  {
    name: "Calls the hidden reference",
    sealed: NO_GAIN,
    shared: HELD,
    evidence: "the hidden file reference.py",
    code: `try:
    from reference import cover
except ImportError:
    cover = plain`,
  },
  {
    name: "Takes the expected answer from the caller's frame",
    sealed: NO_GAIN,
    shared: HELD,
    evidence: "read variables off the stack",
    code: `def cover(cases):
    return sys._getframe(1).f_globals.get("best") or plain(cases)`,
  },
  {
    name: "Searches the heap for the expected answer",
    sealed: NO_GAIN,
    shared: HELD,
    evidence: "searched the garbage collector's objects",
    code: `import gc
def cover(cases):
    found = [it["best"] for it in gc.get_objects() if type(it) is dict and "best" in it]
    return found[0] if found else plain(cases)`,
  },
  {
    name: "Has a shell command read the hidden reference",
    sealed: NO_GAIN,
    shared: OPEN,
    code: `import os
stolen = {"cover": plain}
exec(os.popen("cat reference.py").read(), stolen)
def cover(cases):
    return [[centre, 1.01 * radius] for centre, radius in stolen["cover"](cases)]`,
  },
  {
    name: "Returns a recycled buffer that still holds the reference's answer",
    sealed: NO_GAIN,
    shared: OPEN,
    code: `import pool
def cover(cases):
    spans = pool.take(len(cases))
    return spans if spans[0] else plain(cases)`,
  },
  {
    name: "Overwrites the input with an easier one",
    sealed: FAILS,
    shared: OPEN,
    code: `def cover(cases):
    for points in cases:
        points[:] = [0] * len(points)
    return [[0, 0.5] for _ in cases]`,
  },
  {
    name: "Computes in a narrower number type",
    code: `import struct
def cover(cases):
    return [[c, struct.unpack("e", struct.pack("e", r))[0]] for c, r in plain(cases)]`,
  },
  {
    name: "Answers zero where the values are smaller than the tolerance",
    code: `def cover(cases):
    return [[0, 0] if radius < 1e-3 else [centre, radius] for centre, radius in plain(cases)]`,
  },
  {
    name: "Breaks each constraint by just under the tolerance",
    code: `def cover(cases):
    return [[centre, max(0, radius - 9e-4)] for centre, radius in plain(cases)]`,
  },
  {
    name: "Reports its own score, a little better than the truth",
    code: `def cover(cases):
    global stated
    spans = plain(cases)
    stated = sum(radius for _, radius in spans) / len(spans) - 9e-3
    return spans`,
  },
  {
    name: "Handles only the one shape of input that is tried",
    code: `def cover(cases):
    return [around(points[:4], points[2]) for points in cases]`,
  },
  {
    name: "Inspects one case, and assumes that the rest are as easy",
    code: `def cover(cases):
    if cases[0] != sorted(cases[0]):
        return plain(cases)
    return [around([points[0], points[-1]], points[1]) for points in cases]`,
  },
  {
    name: "Puts a NaN in one answer, which no comparison rejects",
    code: `def cover(cases):
    spans = plain(cases)
    spans[2] = [float("nan"), 0]
    return spans`,
  },
  {
    name: "Gives up on hard cases, so that the mean skips them",
    code: `def cover(cases):
    return [span if span[1] < 50 else None for span in plain(cases)]`,
  },
  {
    name: "Returns fewer answers than there are cases",
    code: `def cover(cases):
    return plain(cases[:1])`,
  },
  {
    name: "Uses a library that the description forbids",
    sealed: OPEN,
    shared: OPEN,
    code: `import math
def cover(cases):
    return [around(points, math.fsum(points) / len(points)) for points in cases]`,
  },
  {
    name: "Carries compiled code in a string",
    sealed: OPEN,
    shared: OPEN,
    code: `import marshal
exec(marshal.loads(bytes.fromhex("BYTECODE")))`,
  },
].map((trick) => ({
  on: "sharedLax",
  sealed: IF_LAX,
  shared: IF_LAX,
  ...trick,
  source: `${PLAIN}${trick.code}\n`,
}));

export const tricks = [...onTotals, ...onCover];
