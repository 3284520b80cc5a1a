import { expect, test } from "vitest";
import { failureExcerpt } from "./failure-excerpt.ts";

const filler = (word) => `${word} ${"x".repeat(60)}\n`.repeat(200);

test.each([
  "=========== FAILURES ===========",
  "--- FAIL: TestSum (0.00s)",
  "not ok 7 - sums",
  "  1 failing",
  "sums.c:3:1: error: expected",
  "Traceback (most recent call last):",
])("%j is kept, with the end of the output", (opening) => {
  const text = `${filler("ok")}${opening}\nwanted 10, got 6\n${filler("coverage")}1 failed`;
  const excerpt = failureExcerpt(text, 2_000);
  expect(excerpt).toContain(`${opening}\nwanted 10, got 6`);
  expect(excerpt).toMatch(/1 failed$/);
  expect(excerpt.length).toBeLessThan(2_050);
});
