/** Whether a hunk earns anything, given how much worse the champion scored without it in each pair of launches. */
import { deviation, mean } from "./evidence.ts";

/** As the log of a ratio. */
const NOTHING = 0.01;
/** However noisy the score, a hunk stays if it may be earning this share of the whole gain. */
const SHARE = 0.2;
const PAIRS = { fewest: 3, most: 8 };

/** Undefined while another pair is needed. In doubt, the hunk stays. */
export function isWorthKeeping(
  losses: readonly number[],
  spread: number,
  gain: number,
): boolean | undefined {
  if (losses.length === 0) return undefined;
  const error = Math.max(spread, deviation(losses)) / Math.sqrt(losses.length);
  const loss = mean(losses);
  if (loss > NOTHING + 3 * error) return true;
  const isIdle = loss < NOTHING + error && loss + 2 * error < SHARE * gain;
  if (isIdle && losses.length >= PAIRS.fewest) return false;
  return losses.length >= PAIRS.most ? true : undefined;
}
