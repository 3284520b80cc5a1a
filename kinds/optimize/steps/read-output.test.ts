import { describe, expect, test } from "vitest";
import { readJudge, readOutput } from "./read-output.ts";

const known = (score = {}, more = {}) => ({
  problem: { score: { metric: "ms", ...score } },
  ...more,
});
const printed = (stdout, stderr = "") => ({ stdout, stderr, kept: new Map() });

test("a candidate cannot outbid a METRIC line with JSON, nor the other way round", () => {
  const both = printed('METRIC ms=9\nMETRIC mb=4\n{"score": 1}');
  const after = (usesMetricLines) => known({}, { baseline: {}, habits: { usesMetricLines } });
  expect(readOutput(after(true), both)).toMatchObject({ score: 9, metrics: [["mb", 4]] });
  expect(readOutput(after(undefined), printed("METRIC ms=0")).cause).toBe("no-score");
});

test("every score is counted, however it is spelt, so that an extra one shows", () => {
  expect(readOutput(known(), printed('{"score": 2}\n{"sc\\u006fre": 1}\nbye'))).toMatchObject({
    score: 1,
    scoreCount: 2,
  });
  expect(readOutput(known(), printed("METRIC ms=2\nMETRIC ms=1")).scoreCount).toBe(2);
});

test("a judge's log may follow its score, but may not quote another", () => {
  expect(readJudge(known(), printed('{"score": 2}\nchecked')).score).toBe(2);
  expect(readJudge(known(), printed('{"score": 2}\nname:\n{"score": 99}\nend')).cause).toBe(
    "no-score",
  );
});

test.each([
  ["^val_bpb: +(\\S+)", "val_bpb: 3\r\nval_bpb:  0.99\r\ndone", "", 0.99],
  ["(?P<score>[\\d,.]+) ops/s", "\u001b[1m1,234,567.5\u001b[0m ops/s", "", 1234567.5],
  ["took (\\S+)s", "", "took 1.5s", 1.5],
  ["took (\\S+)s", "took 1s\ntook nans", "", undefined],
  ["took (\\S+)s", "took 1,5s", "", undefined],
  ["took (\\S+)s", "took 0,500s", "", undefined],
])("the pattern %s reads %j", (pattern, stdout, stderr, score) => {
  expect(readOutput(known({ pattern }), printed(stdout, stderr)).score).toBe(score);
});

describe("cases", () => {
  const pattern = "^(?<case>\\w+): (?<score>\\S+)";
  const baseline = {
    figures: {
      cases: [
        ["a", 1],
        ["b", 1],
      ],
    },
  };

  test("the score is the geometric mean of those that are picked", () => {
    const read = readOutput(
      known({ pattern, cases: ["big"] }),
      printed("big1: 2\nsmall: 5\nbig2: 8"),
    );
    expect(read.score).toBeCloseTo(4);
    expect(read.cases).toEqual([
      ["big1", 2],
      ["big2", 8],
    ]);
  });

  test("a pick that matches nothing lists what there is", () => {
    const read = readOutput(known({ pattern, cases: ["a", "zz"] }), printed("a: 2\nb: 5"));
    expect(read).toMatchObject({
      reason: expect.stringContaining('"zz"'),
      detail: "Its cases: a, b",
    });
  });

  test.each(["a: 1", "a: 1\nb: 0", "a: 1\nb: NaN"])("%j has lost one", (stdout) => {
    const read = readOutput(known({ pattern }, { baseline }), printed(stdout));
    expect(read).toMatchObject({ cause: "lost-case", detail: "Missing: b" });
  });

  test("a new one does not enter the mean", () => {
    expect(
      readOutput(known({ pattern }, { baseline }), printed("a: 1\nb: 1\nc: 2")).scoreCount,
    ).toBe(2);
    expect(readOutput(known({ pattern }, { baseline }), printed("a: 1\nb: 1\nc: 1e-9")).score).toBe(
      1,
    );
  });

  test("Go's are named without their cores, and with their packages if there are several", () => {
    const stdout =
      "pkg: x\nBenchmarkA/n-4-8 \t 10\t 5.5 ns/op\npkg: y\nBenchmarkA-8 \tchatter\n 10\t 7 ns/op\t 3 B/op";
    expect(readOutput(known({ framework: "go" }), printed(stdout)).cases).toEqual([
      ["x.BenchmarkA/n-4", 5.5],
      ["y.BenchmarkA", 7],
    ]);
  });
});
