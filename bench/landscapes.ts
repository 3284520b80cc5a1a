/**
 * Three made-up problems, each with a simulated proposer. The proposer knows only what a context would
 * show it: its starting point, its strategy and perhaps a second program. It never knows the policy.
 */
import { normal } from "../shared/base/random.ts";

type Draw = () => number;

/** A program is a few numbers. Its cost is 1 at the start, and lower is better. */
export interface Landscape {
  start: number[];
  cost(program: number[]): number;
  vary(program: number[], strategy: string, draw: Draw): number[];
  /** What a coder makes of two programs, when it does try to combine them. */
  combine(own: number[], other: number[], draw: Draw): number[];
}

const DIMENSIONS = 8;
const stepSizes: Record<string, number> = { tune: 0.05, refine: 0.2, rethink: 0.8 };

/** One bowl. Every step downhill leads to the best program, so greed is all that it asks for. */
const smooth: Landscape = {
  start: Array(DIMENSIONS).fill(1),
  cost: (point) => 0.1 + (0.9 * point.reduce((sum, x) => sum + x * x, 0)) / DIMENSIONS,
  vary: (point, strategy, draw) =>
    point.map((x) => x + (stepSizes[strategy] ?? 0.2) * normal(draw)),
  combine: (own, other, draw) => own.map((x, index) => (draw() < 0.5 ? x : (other[index] ?? x))),
};

/** Polish runs from 0 to 1. About half of all edits help, and each closes part of what is left. */
function polished(polish: number, strategy: string, draw: Draw): number {
  const reach = strategy === "tune" ? 0.1 : 0.4;
  return Math.max(0, polish + reach * (draw() < 0.5 ? (1 - polish) * draw() : -0.5 * draw()));
}

/** Each design's cost when it is first written, and when it is fully polished. */
const designs = [
  [1, 0.6],
  [1.1, 0.7],
  [1.2, 0.8],
  [1.15, 0.25],
] as const;

/** The best design looks worse than the baseline until it has had several rounds of polish. */
const deceptive: Landscape = {
  start: [0, 0],
  cost([design = 0, polish = 0]) {
    const [rough, fine] = designs[design] ?? designs[0];
    return rough + (fine - rough) * polish;
  },
  vary: ([design = 0, polish = 0], strategy, draw) =>
    strategy === "rethink"
      ? [Math.floor(draw() * designs.length), 0.3 * draw()]
      : [design, polished(polish, strategy, draw)],
  // Polish belongs to a design, so nothing carries over: the coder keeps one and loses a little.
  combine: (own, other, draw) => {
    const [design = 0, polish = 0] = draw() < 0.5 ? own : other;
    return [design, polish * (0.8 + 0.2 * draw())];
  },
};

/**
 * Two ideas, each a gain alone and far more together. A coder whose program is built round one
 * rarely thinks of the other, and a rewrite keeps only one.
 */
const twoIdeas: Landscape = {
  start: [0, 0, 0],
  cost: ([first = 0, second = 0, polish = 0]) =>
    (1 - 0.2 * first - 0.15 * second - 0.3 * first * second) * (1 - 0.2 * polish),
  vary([first = 0, second = 0, polish = 0], strategy, draw) {
    if (strategy === "rethink") {
      const roll = draw();
      return [Number(roll < 0.2), Number(roll > 0.8), 0.3 * draw()];
    }
    const isInspired = strategy === "refine" && draw() < (first + second > 0 ? 0.01 : 0.1);
    if (!isInspired) return [first, second, polished(polish, strategy, draw)];
    return first + second > 0 ? [1, 1, polish] : draw() < 0.5 ? [1, 0, polish] : [0, 1, polish];
  },
  combine: ([a = 0, b = 0, polish = 0], [c = 0, d = 0], draw) => [
    Math.max(a, c),
    Math.max(b, d),
    polish * draw(),
  ],
};

export const landscapes = { smooth, deceptive, "two ideas": twoIdeas };
