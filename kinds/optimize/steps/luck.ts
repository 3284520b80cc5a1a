import { type Pair, type Ruling, rule } from "../statistics/duel.ts";
import { advantage, estimateNoise, median } from "../statistics/evidence.ts";
import type { Contender, Trial } from "./trial.ts";
import { measureVariants } from "./variants.ts";

/** A noisy win stands if this many pairs of variants are each within so many spreads of it. */
const GLANCE = { pairs: 2, spreads: 3 };
/** So many pairs of variants with the very same scores show that it was only their size that counted. */
const ALIKE_PAIRS = 4;
/** After so many failures in a row, the two are taken to have no variants that run. */
const MOST_FAILURES = 3;

/**
 * The winner's duel again, with other seeds and harmless edits on both sides. Undefined if the win does not
 * depend on those, so that it stands as it is. `spread` is that of the first duel's pairs.
 */
export async function duelOnVariants(
  trial: Trial,
  challenger: Contender,
  champion: Contender,
  won: { pair: Pair; lean: number; spread: number },
): Promise<Ruling | undefined> {
  const { direction, margin } = trial.problem.score;
  const terms = { direction, margin, level: trial.level, noise: estimateNoise([]), earlier: [] };
  const distance = (pair: Pair): number =>
    Math.abs(advantage(pair.challenger, pair.champion, direction) - won.lean);
  const isAsBefore = (pair: Pair): boolean => distance(pair) <= GLANCE.spreads * won.spread;
  const pairs: Pair[] = [];
  for (let failures = 0; failures < MOST_FAILURES; ) {
    const measured = await measureVariants(trial, challenger, champion);
    if (measured?.areAlike) return "equivalent";
    if (!measured) {
      failures += 1;
      continue;
    }
    failures = 0;
    const pair = { challenger: measured.challenger.score, champion: measured.champion.score };
    pairs.push(pair);
    if (won.spread > 0 && pairs.length === GLANCE.pairs && pairs.every(isAsBefore))
      return undefined;
    const isAlike = ({ challenger: own, champion: rival }: Pair): boolean =>
      own === pair.challenger && rival === pair.champion;
    if (pairs.length === ALIKE_PAIRS && pairs.every(isAlike))
      return advantage(pair.challenger, pair.champion, direction) > 0 ? undefined : "equivalent";
    // The pair that won stands in for the screening pair, which is no evidence either.
    const ruling = rule([won.pair, ...pairs], terms);
    // It was only a stall that made the variants look different.
    if (ruling === "better" && median(pairs.map(distance)) < 2 * won.spread) return undefined;
    if (ruling) return ruling;
  }
  return pairs.length > GLANCE.pairs && !pairs.every(isAsBefore) ? "inconclusive" : undefined;
}
