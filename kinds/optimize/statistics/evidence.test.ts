import { describe, expect, test } from "vitest";
import { normal, random } from "../../../shared/base/random.ts";
import { estimateGain } from "../steps/certify.ts";
import { ALLOWANCE, advantage, errorShare, weighEvidence } from "./evidence.ts";

describe("the evidence", () => {
  test("shares out no more than the run's allowance, however many duels there are", () => {
    let spent = 0;
    for (let index = 1; index <= 1e6; index++) spent += errorShare(index);
    expect(spent).toBeLessThan(ALLOWANCE);
    expect(spent).toBeGreaterThan(0.99 * ALLOWANCE);
  });

  test.each([
    ["as pooled", (draw) => 0.07 * normal(draw)],
    ["ten times what was pooled", (draw) => 0.7 * normal(draw)],
    ["heavy-tailed", (draw) => (0.05 * normal(draw)) / Math.sqrt(draw())],
  ])("holds its level under constant watching, with noise that is %s", (_, sample) => {
    const draw = random(6);
    const crosses = () => {
      const advantages = Array.from({ length: 50 }, () => sample(draw));
      const noise = { spread: 0.07, weight: 8, isSteady: true };
      return advantages.some(
        (_, count) => count >= 4 && weighEvidence(advantages.slice(0, count), noise) >= 50,
      );
    };
    expect(Array.from({ length: 2_000 }, crosses).filter(Boolean).length / 2_000).toBeLessThan(
      1 / 50,
    );
  });

  test.each([
    [1, 2],
    [-2, -1],
    [-1, 1],
    [0, 1],
    [-1, 0],
  ])("%d is ahead of %d when minimizing, and behind it when maximizing", (low, high) => {
    expect(advantage(low, high, "minimize")).toBeGreaterThan(0);
    expect(advantage(low, high, "maximize")).toBe(-advantage(low, high, "minimize"));
    expect(advantage(high, low, "minimize")).toBe(-advantage(low, high, "minimize"));
  });

  test("the certificate's interval holds the true gain about 95 times in 100", () => {
    const draw = random(7);
    const pair = () => ({
      challenger: Math.exp(0.05 * normal(draw)),
      champion: 1.1 * Math.exp(0.05 * normal(draw)),
    });
    const gains = Array.from({ length: 2_000 }, () =>
      estimateGain(Array.from({ length: 5 }, pair), "minimize"),
    );
    expect(gains.filter(({ low, high }) => low < 1.1 && 1.1 < high).length / 2_000).toBeCloseTo(
      0.95,
      1.5,
    );
  });
});
