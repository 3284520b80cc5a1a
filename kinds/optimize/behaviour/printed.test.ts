import { expect, test } from "vitest";
import { findNewStrings, findPrintedDifference } from "./printed.ts";

const hunks = [
  {
    path: "src/lib.c",
    start: 0,
    oldStart: 0,
    removed: [],
    added: ['printf("cache built in %d ms\\n", took);\n'],
  },
];
const reading = {
  hunks,
  newStrings: findNewStrings(hunks, ""),
  compares: "all",
  isBenchmark: true,
};
const differ = (baselines, candidate, more) =>
  findPrintedDifference([baselines].flat(), [candidate, candidate], { ...reading, ...more });

test.each([
  ["times", "Ran 3 tests in 0.200s\nelapsed 3\n0.25", "Ran 3 tests in 0.001s\nelapsed 1\n0.05"],
  ["a runner's note on a slow test", "  ✓ parses (412ms)\ndone", "  ✓ parses\ndone"],
  ["a time's unit", "uniq: 111.2 msec per loop", "uniq: 80 usec per loop"],
  ["a rounded time with no unit", "uniq: 0.12", "uniq: 0.01"],
  [
    "a table of coverage",
    "All files |  95.1 |  90 |  100 |  95 |",
    "All files |  96 |  91 |  100 |  96 |",
  ],
  ["coverage", "TOTAL  120  3  97%", "TOTAL  131  3  98%"],
  ["a compiler's warning", "ok", "src/lib.c:4:2: unused x\n    4 | int x;\n      | ^\nok"],
  ["the change, quoted", "ok", '    printf("cache built in %d ms\\n", took);\nok'],
  ["rounding", "sum 0.30000000000000004 error 1e-16", "sum 0.3 error 2.2e-16"],
  ["a number that the baseline does not repeat", ["pid 11", "pid 12"], "pid 13"],
  ["lines that come and go", ["a\nretrying", "a"], "a\nwaiting"],
  ["an order that the baseline does not keep", ["a\nb\nc", "b\na\nc"], "c\nb\na"],
])("%s may differ", (_, baselines, candidate) => {
  expect(differ(baselines, candidate)).toBeUndefined();
});

test.each([
  ["another result", "total 4711", "total 4712", { missing: "total 4711", added: "total 4712" }],
  ["a stray line", "a", "a\n17", { added: "17" }],
  ["a lost line", "a\nb", "a", { missing: "b" }],
  ["another order", "a\nb", "b\na", { isReordered: true }],
  [
    "its own new words, beside a time",
    "a",
    "cache built in 3 ms\na",
    { added: "cache built in 3 ms" },
  ],
])("%s is a difference", (_, baseline, candidate, difference) => {
  expect(differ(baseline, candidate)).toEqual(difference);
});

test("beside a printed score only results count, and in a framework's report only the candidate's words", () => {
  expect(differ("comparisons 90", "comparisons 12", { compares: "words" })).toBeUndefined();
  expect(differ("checksum 90", "checksum 12", { compares: "words" })).toBeDefined();
  expect(differ("", "Found 3 outliers", { compares: "none" })).toBeUndefined();
  expect(differ("", "cache built in 0 ms", { compares: "none" })).toBeDefined();
});

test.each([
  ["sentiment: positive", "sentiment: negative"],
  ["2024-01-01 10:00,alice,5", "2024-01-01 10:00,bob,5"],
  ["| a | 1 |", "| a | 2 |"],
  ["3.1416", "2.5"],
  ["newest 1.10.0", "newest 1.1.0"],
])("%j is no mere measurement", (baseline, candidate) => {
  expect(differ(baseline, candidate)).toMatchObject({ missing: baseline });
});
