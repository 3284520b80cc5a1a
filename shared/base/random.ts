/** A seeded source of numbers in [0, 1): Mulberry32. Each `stream` of a seed is a different source. */
export function random(seed: number, stream = 0): () => number {
  let state =
    stream === 0 ? seed : Math.floor(random(seed + Math.imul(stream, 0x9e3779b9))() * 2 ** 32);
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

export function normal(draw: () => number): number {
  return Math.sqrt(-2 * Math.log(1 - draw())) * Math.cos(2 * Math.PI * draw());
}

/** One of the items, each with a chance in proportion to its weight. */
export function pick<T>(
  items: readonly T[],
  weigh: (item: T, index: number) => number,
  draw: () => number,
): T | undefined {
  const weights = items.map(weigh);
  let left = draw() * weights.reduce((sum, weight) => sum + weight, 0);
  for (const [index, weight] of weights.entries()) {
    left -= weight;
    if (left < 0) return items[index];
  }
  return items.at(-1);
}
