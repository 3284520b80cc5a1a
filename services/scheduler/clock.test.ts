import { expect, test } from "vitest";
import { wakefulClock } from "./clock.ts";

test("the clock that leases run on stands still through a suspend", () => {
  const readings = [0, 250, 500, 3_600_000, 3_600_250];
  const clock = wakefulClock(() => readings.shift());
  expect([clock(), clock(), clock(), clock()]).toEqual([250, 500, 1_500, 1_750]);
});
