/** The limits on a score's secondary metrics. */
import type { Constraint } from "../schemas/problem.ts";

type Metrics = readonly (readonly [name: string, value: number])[];

/** Relative bounds are on the baseline's figure, so that a run of champions cannot creep past one. */
export function findBreach(
  constraints: readonly Constraint[],
  metrics: Metrics,
  baseline: Metrics = [],
): string | undefined {
  for (const { metric, min, max, maxIncreasePct, maxDecreasePct } of constraints) {
    const value = new Map(metrics).get(metric);
    if (value === undefined) continue;
    const base = new Map(baseline).get(metric) ?? 0;
    const moved = (pct: number | undefined, sign: number): number | undefined =>
      pct === undefined
        ? undefined
        : Number((base + (sign * Math.abs(base) * pct) / 100).toPrecision(12));
    const ceiling = Math.min(...[max, moved(maxIncreasePct, 1)].flatMap((bound) => bound ?? []));
    const floor = Math.max(...[min, moved(maxDecreasePct, -1)].flatMap((bound) => bound ?? []));
    if (value > ceiling) return `${metric} is ${value}, above its limit of ${ceiling}`;
    if (value < floor) return `${metric} is ${value}, below its limit of ${floor}`;
  }
  return undefined;
}
