import type { QueueName } from "./names.ts";
import { type Job, jobKey, type Queue } from "./queue.ts";
import { Slots } from "./slots.ts";

export function inProcessQueue(): Queue {
  const waiting = new Map<string, { queueName: QueueName; job: Job }>();
  const consumers = new Map<Slots, QueueName[]>();
  const deliver = (): void => {
    for (const [key, { queueName, job }] of waiting) {
      const [slots] =
        [...consumers].find(
          ([each, queueNames]) => each.room > 0 && queueNames.includes(queueName),
        ) ?? [];
      if (!slots) continue;
      waiting.delete(key);
      void slots.take(job).then(deliverSoon);
    }
  };
  // On a later turn of the event loop, so that a run of instant jobs cannot starve timers.
  const deliverSoon = (): void => void setImmediate(deliver);
  return {
    async add(queueName, job) {
      waiting.set(jobKey(job), { queueName, job });
      deliverSoon();
    },
    consume(intake, handle) {
      const slots = new Slots(intake, handle);
      consumers.set(slots, intake.queueNames);
      deliverSoon();
      return slots;
    },
    [Symbol.asyncDispose]: async () => waiting.clear(),
  };
}
