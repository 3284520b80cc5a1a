import { expect, test } from "vitest";
import { formatGain } from "./wording.ts";

test.each([
  [1.8, [1.5, 2.07], ["33%", "52%"]],
  [2.1, [1.9, 2.3], ["1.9x", "2.3x"]],
])("both ends of an interval around %s have one unit", (middle, ends, shown) => {
  expect(ends.map((end) => formatGain(end, "minimize", middle))).toEqual(shown);
});
