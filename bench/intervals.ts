export const SEEDS = 30;
/** Student's t at 97.5%, for 29 degrees of freedom. */
const T_95 = 2.045;

/** The mean of 30 values, and half of the width of its 95% interval. */
export function interval(values: number[]): { mean: number; reach: number } {
  const mean = values.reduce((sum, value) => sum + value, 0) / SEEDS;
  const variance = values.reduce((sum, value) => sum + (value - mean) ** 2, 0) / (SEEDS - 1);
  return { mean, reach: T_95 * Math.sqrt(variance / SEEDS) };
}

/** How much lower the first policy's cost is than the second's, seed by seed. */
export function lead(own: number[], other: number[]): ReturnType<typeof interval> {
  return interval(own.map((cost, index) => (other[index] ?? cost) - cost));
}

export function show({ mean, reach }: ReturnType<typeof interval>, digits = 3): string {
  return `${mean.toFixed(digits)} ± ${reach.toFixed(digits)}`;
}
