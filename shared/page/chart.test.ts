import { expect, test } from "vitest";
import { chooseTicks } from "./chart.ts";

test("an axis has a few round ticks, whatever its range", () => {
  expect(chooseTicks(0, 9)).toEqual([0, 2, 4, 6, 8]);
  expect(chooseTicks(-190, -20)).toEqual([-150, -100, -50]);
  expect(chooseTicks(0, 2, 1)).toEqual([0, 1, 2]);
  expect(chooseTicks(3, 3)).toEqual([3]);
});
