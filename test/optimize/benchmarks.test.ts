/** What the gate demands of a benchmark and a check, and what it makes of a benchmark's cases. */
import { expect, test } from "vitest";
import { readState } from "../../cli/io/summary.ts";
import { chooseTimeLimits } from "../../kinds/optimize/steps/time-limits.ts";
import { SLOW } from "../support/components.ts";
import { project, run, runDirOf, scoring, verdictsOf } from "../support/project.ts";
import { KEY, startVendor } from "../support/vendor.ts";

const withCases = (a, b) => `answer=42\na=${a}\nb=${b}\n`;

test("cases: one that is lost or sacrificed blocks the crown, and all are reported", async () => {
  const dir = project({
    script: [withCases(1, ""), withCases(1, 20), withCases(2, 12), withCases(0.1, 14)],
    problem: {
      score: {
        metric: "cost",
        direction: "minimize",
        pattern: "^(?<case>\\w+) took (?<score>\\S+)",
      },
    },
    files: {
      "problem/candidate.sh": withCases(10, 10),
      "problem/bench.sh": '. "./$1"\necho "first took $a"\necho "second took $b"\n',
    },
  });
  const { json } = await run(dir);
  // The last is within the limit of the champion's, and past that of the baseline's.
  const outcomes = verdictsOf(dir).map(({ kind, cause }) => cause ?? kind);
  expect(outcomes).toEqual(["baseline", "lost-case", "slower-case", "better", "slower-case"]);
  expect(json.cases).toMatchObject([
    { name: "first", baseline: 10, champion: 2 },
    { name: "second", baseline: 10, champion: 12 },
  ]);
});

test.each([
  [
    "correctness",
    { "problem/check.sh": ". ./installed.sh\necho all is well" },
    /check still passes.*all is well/s,
  ],
  [
    "benchmark",
    { "problem/bench.sh": '. ./installed.sh\necho "{\\"score\\": $score}"' },
    /still gives its score/,
  ],
])(
  "a %s command that runs another copy is refused before any call",
  async (key, files, message) => {
    const vendor = await startVendor(() => ({ content: "Done." }));
    const dir = project({
      run: vendor.config,
      files: { "problem/installed.sh": scoring(10), ...files },
    });
    const { code, stderr } = await run(dir, [], { MOCK_KEY: KEY });
    expect([code, vendor.requests]).toEqual([2, []]);
    expect(stderr).toContain(`entrypoints.${key}`);
    expect(stderr).toMatch(message);
  },
);

test("a build that fails on broken files does not hide a benchmark that ignores its product", async () => {
  const entrypoints = {
    build: "sh -c 'sh -n candidate.sh && cp candidate.sh built.sh'",
    correctness: "sh check.sh built.sh {seed}",
    benchmark: "sh bench.sh installed.sh",
  };
  const { code, stderr } = await run(
    project({ problem: { entrypoints }, files: { "problem/installed.sh": scoring(10) } }),
  );
  expect([code, stderr]).toEqual([2, expect.stringContaining("entrypoints.benchmark")]);
});

test("an old library is not vouched for by the script that loads it", async () => {
  const files = { "problem/fast.c": "int a;", "problem/fast.so": "old" };
  const { code, stderr } = await run(
    project({
      script: [{ "fast.c": "" }],
      problem: { candidate: ["candidate.sh", "fast.c"] },
      files,
    }),
  );
  expect([code, stderr]).toEqual([2, expect.stringContaining("Only these were broken: fast.c")]);
});

test("a build that goes by content may replace what the set-up built", async () => {
  const build =
    "sh -c 'sh -n candidate.sh && { cmp -s candidate.sh built.sh || cp candidate.sh built.sh; }'".replace(
      /[{}]/g,
      "$&$&",
    );
  const entrypoints = {
    setup: build,
    build,
    correctness: "sh check.sh built.sh {seed}",
    benchmark: "sh bench.sh built.sh",
  };
  const { json, stderr } = await run(project({ problem: { entrypoints } }));
  expect(json.champion_score, stderr).toBe(5);
});

test("a candidate that names a framework's results is held", async () => {
  const bench = '. ./candidate.sh\necho "BenchmarkA 1 $score ns/op"';
  const dir = project({
    script: [scoring(5, ": $PAWL_RESULTS")],
    problem: { score: { metric: "time_ns", framework: "go" } },
    files: { "problem/bench.sh": bench },
  });
  const { json } = await run(dir);
  expect(json).toMatchObject({ champion_score: 10, held: [expect.any(String)] });
});

test.each([
  [{ pattern: "took \\d+" }, "needs one group"],
  [{ pattern: "took (\\d+" }, "single quotes"],
  [{ pattern: "(?<case>\\w+) (\\d+)" }, "must be named"],
  [{ cases: ["a"] }, "has no cases"],
  [{ framework: "go", direction: "maximize" }, "must be minimize"],
])("score: %j is refused", SLOW, async (score, message) => {
  const { code, stderr } = await run(project({ problem: { score } }));
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
});

test("time limits follow the baseline's times, unless they are set", async () => {
  const dir = project({ problem: { timeout_seconds: null } });
  await run(dir);
  const state = readState(runDirOf(dir));
  expect(chooseTimeLimits(state)).toMatchObject({ check: 60_000, measure: 60_000 });
  const { results } = state.nodes.get(state.problem.trees.baseline);
  results.find(({ outcome }) => outcome.kind === "calibrated").outcome.longestMs = 300_000;
  expect(chooseTimeLimits(state)).toMatchObject({ check: 60_000, measure: 1_500_000 });
  const set = { ...state, problem: { ...state.problem, scalesTimeout: undefined, timeoutMs: 7 } };
  expect(chooseTimeLimits(set)).toEqual({ build: 7, check: 7, measure: 7 });
});
