import { expect, test } from "vitest";
import { normal, random } from "../../../shared/base/random.ts";
import { isWorthKeeping } from "./worth.ts";

/** Of 300 hunks that each earn this much of a twofold gain, under this noise. */
function shareKept(earning, spread) {
  const draw = random(5);
  const kept = Array.from({ length: 300 }, () => {
    for (const losses = []; ; ) {
      losses.push(earning + spread * normal(draw));
      const isKept = isWorthKeeping(losses, spread, Math.log(2));
      if (isKept !== undefined) return isKept;
    }
  });
  return kept.filter(Boolean).length / kept.length;
}

test("a hunk that earns nothing goes, and one that earns stays", () => {
  expect(shareKept(0, 0.03)).toBeLessThan(0.05);
  expect(shareKept(0.1, 0.03)).toBe(1);
});

test("under noise that hides the answer, a hunk stays", () => {
  expect(shareKept(0.3, 0.4)).toBeGreaterThan(0.95);
});
