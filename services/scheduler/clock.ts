/**
 * The clock that leases run on. It stands still while this process does, as through a suspend or a
 * long pause, since a holder's heartbeats could not have been heard then.
 */
const TICK_MS = 250;
const LONGEST_STEP_MS = 1_000;

export function wakefulClock(now: () => number = () => performance.now()): () => number {
  let [lastMs, awakeMs] = [now(), 0];
  return () => {
    const nowMs = now();
    awakeMs += Math.min(nowMs - lastMs, LONGEST_STEP_MS);
    lastMs = nowMs;
    return awakeMs;
  };
}

export const leaseClock: () => number = wakefulClock();
setInterval(leaseClock, TICK_MS).unref();
