import type { Lane } from "../lanes.ts";
import { type Job, keyOf, type Queue } from "./queue.ts";
import { Seats } from "./seats.ts";

export function inProcessQueue(): Queue {
  const waiting = new Map<string, { lane: Lane; job: Job }>();
  const consumers = new Map<Seats, Lane[]>();
  const deliver = (): void => {
    for (const [key, { lane, job }] of waiting) {
      const [seats] =
        [...consumers].find(([each, lanes]) => each.room > 0 && lanes.includes(lane)) ?? [];
      if (!seats) continue;
      waiting.delete(key);
      void seats.take(job).then(deliverSoon);
    }
  };
  // On a later turn of the event loop, so that a run of instant jobs cannot starve timers.
  const deliverSoon = (): void => void setImmediate(deliver);
  return {
    async add(lane, job) {
      waiting.set(keyOf(job), { lane, job });
      deliverSoon();
    },
    consume(intake, handle) {
      const seats = new Seats(intake, handle);
      consumers.set(seats, intake.lanes);
      deliverSoon();
      return seats;
    },
    [Symbol.asyncDispose]: async () => waiting.clear(),
  };
}
