/** The gate's statistics, on a seeded, simulated machine. bench/noise.ts measures them at length. */
import { describe, expect, test } from "vitest";
import { challenges, DRIFTING, runsWithFalseCrowns, STEADY } from "../bench/noise.ts";
import { SimulatedRun } from "../bench/simulated-run.ts";
import { optimize } from "../kinds/optimize/index.ts";
import {
  ALLOWANCE,
  advantage,
  errorShare,
  weighEvidence,
} from "../kinds/optimize/statistics/evidence.ts";
import { estimateGain } from "../kinds/optimize/steps/certify.ts";
import { normal, random } from "../shared/base/random.ts";
import { found } from "../shared/events/steps.ts";
import { place } from "../shared/sandbox/cores.ts";

test("case 27: of 200 equal candidates none is crowned, and then one that is 10% better is", async () => {
  const run = new SimulatedRun(1, STEADY);
  for (let count = 0; count < 200; count++) await run.propose(1);
  expect(run.state.kindState.crownings).toBe(0);
  expect((await run.propose(0.9)).verdict.kind).toBe("better");
  expect(await runsWithFalseCrowns(DRIFTING, 5)).toBe(0);
});

test("a real gain is nearly always crowned, and few launches go on clear cases", async () => {
  const of = (cost) => challenges(STEADY, { cost, runs: 200, earlier: 0 });
  expect((await of(0.9)).crowned).toBeGreaterThanOrEqual(0.95);
  expect((await of(0.5)).launches).toBeLessThanOrEqual(12);
  expect((await of(1)).launches).toBeLessThanOrEqual(15);
  expect((await of(2)).launches).toBeLessThan(2.1);
});

test.each([3, 1 / 3])(
  "a machine that has become %d times as slow neither hides a gain nor makes one",
  async (slowdown) => {
    const run = new SimulatedRun(2, STEADY);
    await run.calibrate();
    run.slowdown = slowdown;
    expect((await run.propose(1)).verdict.kind).not.toBe("better");
    expect((await run.propose(0.8)).verdict.kind).toBe("better");
  },
);

test("a score with only two values, which often repeats by chance, earns no false crown", async () => {
  expect(await runsWithFalseCrowns({ noise: 0, lowChance: 0.2, isTimed: false }, 12)).toBe(0);
});

test("a screening figure is never reported", async () => {
  const run = new SimulatedRun(3, STEADY);
  expect((await run.propose(2)).verdict).toEqual({ kind: "worse", rival: expect.any(String) });
  const { verdict } = await run.propose(0.5);
  const [, ...fresh] = found(run.state.settled.at(-1), "dueled").pairs.map(
    (pair) => pair.challenger,
  );
  const [, low, high] = fresh.sort((a, b) => a - b);
  expect([fresh.length, verdict.score]).toEqual([4, low / 2 + high / 2]);
});

test("gains that each miss the bar add up to a crown, because coders build on the lead", async () => {
  const run = new SimulatedRun(4, STEADY);
  const costs = new Map([[run.state.problem.trees.baseline, 1]]);
  await run.calibrate();
  while (run.state.kindState.crownings === 0 && costs.size < 30) {
    const cost = costs.get(optimize.search.bestParent(run.state).id) * 0.985;
    await run.propose(cost);
    costs.set(run.state.settled.at(-1).id, cost);
  }
  expect(run.state.kindState.crownings).toBe(1);
  expect(costs.get(optimize.search.select(run.state).id)).toBeLessThan(0.985 ** 2);
});

test("where the score repeats exactly, any gain counts", async () => {
  const run = new SimulatedRun(5, { noise: 0 });
  expect((await run.propose(1 - 1e-12)).verdict).toMatchObject({
    kind: "better",
    score: 1 - 1e-12,
  });
  expect((await run.propose(1 - 1e-12)).verdict.kind).toBe("equivalent");
});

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

test.each([
  [{}, [0, 1, 2, 3], [2, 3], [0, 1]],
  [{ cores: 1 }, [4, 5, 6], [6], [4, 5]],
  [{ cores: 2 }, [0, 1], undefined, undefined],
  [{}, [0], undefined, undefined],
])(
  "timing %j on cores %j gives timed launches %j and the rest %j",
  (timing, allowed, timed, rest) => {
    expect(place(timing, true, allowed)).toEqual({ cores: timed, takesTurn: true });
    expect(place(timing, false, allowed)).toEqual({ cores: rest, takesTurn: rest === undefined });
  },
);
