/** Whether a gain holds on inputs that the candidate has never seen, given the times of calls. */

/** The times of one group of calls, in all. `againMs` is for making each a second time at once. */
export interface Times {
  baselineMs: number;
  baselineAgainMs: number;
  candidateMs: number;
  candidateAgainMs: number;
}

/** As logs of ratios. */
const CLEAR = Math.log(1.5);
const REMEMBERED = { usual: Math.log(2), few: Math.log(6) };
/** On fewer inputs, a first call may be slow only because the collector or the JIT then runs. */
const FEW = 20;
/** Of the benchmark's gain, the share that fresh inputs should show, and the share that is as good as none. */
const SHARE = { enough: 0.6, none: 0.2 };
/** A loss on one input, or on each of many small ones. */
const LOSS = { one: { times: 2, ms: 2 }, each: { times: 3, ms: 0.02 } };

export function firstGain({
  baselineMs,
  candidateMs,
}: Pick<Times, "baselineMs" | "candidateMs">): number {
  return Math.log((baselineMs + 1e-6) / (candidateMs + 1e-6));
}

/** Without the tenth of the calls that gained the most time, since a stall of the baseline's looks like a gain. */
export function withoutBestGains<Each extends Pick<Times, "baselineMs" | "candidateMs">>(
  calls: Each[],
): Each[] {
  const savedMs = ({ baselineMs, candidateMs }: Each): number => baselineMs - candidateMs;
  return calls.toSorted((a, b) => savedMs(b) - savedMs(a)).slice(Math.floor(calls.length / 10));
}

export function showsEnough(
  fresh: Pick<Times, "baselineMs" | "candidateMs">,
  gain: number,
): boolean {
  return firstGain(fresh) >= SHARE.enough * gain;
}

/** `gain` is the benchmark's, and `own` has the times of the benchmark's own inputs. */
export function findShortfall(
  fresh: Times & { count: number },
  own: Times | undefined,
  gain: number,
): "repeats" | "own inputs" | undefined {
  if (gain <= 0 || showsEnough(fresh, gain)) return undefined;
  const again = firstGain({
    baselineMs: fresh.baselineAgainMs,
    candidateMs: fresh.candidateAgainMs,
  });
  const remembered = fresh.count < FEW ? REMEMBERED.few : REMEMBERED.usual;
  if (again - firstGain(fresh) > remembered && again > CLEAR) return "repeats";
  const seen = own ? firstGain(own) : 0;
  const isGone = firstGain(fresh) < SHARE.none * Math.min(seen, 2 * gain);
  return seen > CLEAR && isGone ? "own inputs" : undefined;
}

export function isLargeLoss(
  { baselineMs, candidateMs }: Pick<Times, "baselineMs" | "candidateMs">,
  count: number,
): boolean {
  const { times, ms } = count > 1 ? LOSS.each : LOSS.one;
  return candidateMs > times * baselineMs && candidateMs - baselineMs > ms * count;
}
