import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Queue as BullQueue, Worker } from "bullmq";
import type { Redis } from "ioredis";
import type { Logger } from "pino";
import type { QueueName } from "./names.ts";
import { Job, jobKey, type Queue } from "./queue.ts";
import { Slots } from "./slots.ts";

/** A lock covers only the moment between taking a job and finding it a slot. */
const LOCK_MS = 2_000;
/** A consumer that has missed its wake-up looks for itself this often. */
const BLOCK_SECONDS = 1;
const MOST_AT_ONCE = 32;
const RETRY_MS = 250;
const CLOSE_MS = 2_000;

/** The queue takes the connection over. A namespace that is not `shared` is emptied on closing. */
export function bullQueue(
  connection: Redis,
  namespace: string,
  log: Logger,
  { isShared = false } = {},
): Queue {
  const warn = (error: unknown): void => log.debug({ err: error }, "the queue had an error");
  const options = { connection, prefix: `pawl:${namespace}` };
  const queues = new Map<QueueName, BullQueue>();
  const queueOf = (queueName: QueueName): BullQueue => {
    const queue = queues.get(queueName) ?? new BullQueue(queueName, options).on("error", warn);
    queues.set(queueName, queue);
    return queue;
  };
  return {
    async add(queueName, job) {
      // Commands would pile up during an outage. The scheduler offers the job again instead.
      if (["reconnecting", "close", "end"].includes(connection.status))
        throw new Error("Redis is not answering");
      await queueOf(queueName).add(queueName, job, {
        jobId: jobKey(job),
        removeOnComplete: true,
        removeOnFail: true,
      });
    },
    consume(intake, handle) {
      const slots = new Slots(intake, handle);
      const timing = {
        lockDuration: LOCK_MS,
        stalledInterval: LOCK_MS,
        drainDelay: BLOCK_SECONDS,
        runRetryDelay: RETRY_MS,
      };
      const workers = intake.queueNames.map((queueName) =>
        new Worker(queueName, null, { ...options, ...timing }).on("error", warn),
      );
      for (const queueName of intake.queueNames) queueOf(queueName);
      for (const worker of workers) void pull(worker, slots, warn);
      return {
        async [Symbol.asyncDispose]() {
          await Promise.all([
            slots[Symbol.asyncDispose](),
            briefly(workers.map((worker) => worker.close(true))),
          ]);
        },
      };
    },
    async [Symbol.asyncDispose]() {
      if (!isShared)
        await briefly([...queues.values()].map((queue) => queue.obliterate({ force: true })));
      await briefly([...queues.values()].map((queue) => queue.close()));
      connection.disconnect();
    },
  };
}

/**
 * Jobs are fetched by hand, so that several queues can share one set of slots. A job leaves Redis as
 * soon as it has a slot. From then on the scheduler's lease says who holds it, so work in progress
 * outlives a Redis that is emptied or restarted.
 */
async function pull(worker: Worker, slots: Slots, warn: (error: unknown) => void): Promise<void> {
  worker.startStalledCheckTimer().catch(warn);
  const fetchOne = async (block: boolean): Promise<boolean> => {
    const token = randomUUID();
    const job = await worker.getNextJob(token, { block });
    if (!job) return false;
    if (slots.room === 0) await job.moveToWait(token);
    else {
      void slots.take(Job.parse(job.data));
      await job.moveToCompleted(null, token, false);
    }
    return true;
  };
  // While jobs keep coming, ever more of them share a round trip.
  for (let wanted = 1; !slots.isClosing; ) {
    const length = Math.min(wanted, slots.room, MOST_AT_ONCE);
    if (length === 0) {
      await slots.vacancy;
      continue;
    }
    try {
      const found = await Promise.all(Array.from({ length }, () => fetchOne(length === 1)));
      wanted = Math.max(1, 2 * found.filter(Boolean).length);
    } catch (error) {
      warn(error);
      await sleep(RETRY_MS, undefined, { ref: false });
    }
  }
}

/** Closing must not wait for a Redis that has gone. */
async function briefly(work: Promise<unknown>[]): Promise<void> {
  await Promise.race([Promise.allSettled(work), sleep(CLOSE_MS, undefined, { ref: false })]);
}
