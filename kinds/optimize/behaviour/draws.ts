/** Seeded choices, and the constants in the changed code that make good ones. */

export type Draw = () => number;

/** What a value's neighbours are made from. */
export interface Sources {
  draw: Draw;
  /** Constants of the changed code. Its special cases and thresholds are among them. */
  texts: string[];
  numbers: number[];
}

const STRING = /"((?:[^"\\\n]|\\.){1,24})"|'((?:[^'\\\n]|\\.){1,24})'/g;
const NUMBER = /(?<![\w.])(?:0x[\da-f]+|\d[\d_]*(?:\.\d+)?(?:e-?\d+)?)\b/gi;
const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t", f: "\f", v: "\v", 0: "\0" };
const MOST_CONSTANTS = 200;

export function findConstants(source: string): Omit<Sources, "draw"> {
  const texts = [...source.matchAll(STRING)].map(([, double, single = ""]) =>
    (double ?? single).replace(/\\(.)/g, (_, letter: string) => ESCAPES[letter] ?? letter),
  );
  const numbers = [...source.matchAll(NUMBER)].map(([text]) => Number(text.replaceAll("_", "")));
  return {
    texts: [...new Set(texts)].slice(0, MOST_CONSTANTS),
    numbers: [...new Set(numbers.filter(Number.isFinite))].slice(0, MOST_CONSTANTS),
  };
}

export function below(count: number, draw: Draw): number {
  return Math.floor(draw() * count);
}

export function oneOf<T>(items: readonly T[], draw: Draw): T | undefined {
  return items[below(items.length, draw)];
}

export function shuffled<T>(items: readonly T[], draw: Draw): T[] {
  return items
    .map((item) => ({ item, place: draw() }))
    .sort((a, b) => a.place - b.place)
    .map(({ item }) => item);
}
