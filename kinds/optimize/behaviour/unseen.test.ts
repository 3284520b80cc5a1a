import { expect, test } from "vitest";
import { withoutBestGains } from "./unseen.ts";

test("a stall of the baseline's is not taken for a gain", () => {
  const even = Array.from({ length: 9 }, () => ({ baselineMs: 1, candidateMs: 1 }));
  expect(withoutBestGains([...even, { baselineMs: 30, candidateMs: 1 }])).toEqual(even);
  expect(withoutBestGains(even)).toEqual(even);
});
