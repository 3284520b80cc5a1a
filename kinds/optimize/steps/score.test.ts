import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { property, soup, unicode } from "../../../test/support/properties.ts";
import { readScore } from "./score.ts";

describe("reading a score", () => {
  test.each([
    ['log\n{"score": 1.5, "other": 9}\n\n', 1.5],
    ['{"score": 1}\r\n{"score": -0.25}\r\n', -0.25],
    ['{"score": 0}', 0],
    ['{"score": "2e3"}', 2000],
    ['{"score": 1}\n[pool] closed\n{"level": "info"}', 1],
    ["METRIC other=1\nMETRIC cost = 2.5e1\r\nbye", 25],
    ['METRIC cost=9\n{"score": 3}', 3],
  ])("%j is %d", (stdout, score) => expect(readScore(stdout, "cost").score).toBe(score));

  test.each([
    ...[
      "",
      "3",
      "[3]",
      "null",
      '{"score": 1}\n{"score": NaN}\nbye',
      "METRIC other=1",
      "METRIC cost=1\nMETRIC cost=nan",
      '{"__proto__": {"score": 1}}',
    ],
    ...["NaN", "Infinity", "1e999", "null", "true", '""', '"NaN"', '"0x10"', "[1]"].map(
      (value) => `{"score": ${value}}`,
    ),
  ])("%j is no score", (stdout) => expect(readScore(stdout, "cost")).toMatch(/cost/));
});

const finite = fc.double({ noNaN: true, noDefaultInfinity: true }).map((each) => each + 0);
const ending = fc.constantFrom("\n", "\r\n");

describe("a program's output", () => {
  const JSON_PIECES = [
    '{"score":',
    "1",
    "e999",
    '"',
    "}",
    "null",
    "true",
    "[",
    "]",
    "NaN",
    ",",
    "-",
  ];

  property(
    "has its score on its last line, whatever came before",
    [soup(JSON_PIECES), finite, unicode, ending],
    (before, score, feedback, end) => {
      const stdout = [before, JSON.stringify({ score, feedback, size: 3 }), " ", ""].join(end);
      expect(readScore(stdout, "cost")).toMatchObject({ score, feedback, metrics: [["size", 3]] });
    },
  );

  property("has a finite score or none", [soup(JSON_PIECES, 3)], (value) => {
    const read = readScore(`{"score":${value}}`, "cost");
    if (typeof read === "string") expect(read).toMatch(/cost/);
    else expect(read.score).toBe(Number(value.replace(/^\s*"|"\s*$/g, "")));
    expect(Number.isFinite(read.score ?? 0)).toBe(true);
  });
});
