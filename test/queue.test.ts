/** The queue contract, over both implementations. */
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { pino } from "pino";
import { expect, onTestFinished, test } from "vitest";
import { bullQueue } from "../shared/queue/bullmq.ts";
import { inProcessQueue } from "../shared/queue/in-process.ts";
import { queues, redisUrl, suite } from "./support/components.ts";

const job = (number) => ({ runId: "run", attemptId: `t${number}.1` });

for (const { queue: name, needs } of queues) {
  async function open() {
    const queue =
      name === "BullMQ"
        ? await bullQueue(redisUrl, randomUUID(), pino({ enabled: false }), () => {})
        : inProcessQueue();
    const stack = new AsyncDisposableStack();
    stack.use(queue);
    onTestFinished(() => stack.disposeAsync());
    const seen = [];
    const consume = (lane, concurrency, handle = () => {}) =>
      stack.use(
        queue.consume(lane, concurrency, async (job, signal) => {
          seen.push(job.attemptId);
          await handle(job, signal);
        }),
      );
    return { queue, seen, consume };
  }

  suite(`${name} queue`, needs, () => {
    test("delivers jobs that were added before any consumer, oldest first", async () => {
      const { queue, seen, consume } = await open();
      for (const number of [3, 1, 2]) await queue.add("cpu", job(number));
      consume("cpu", 1);
      await expect.poll(() => seen).toEqual(["t3.1", "t1.1", "t2.1"]);
    });

    test("gives each job to exactly one of several consumers", async () => {
      const { queue, seen, consume } = await open();
      for (let count = 0; count < 3; count++) consume("cpu", 4);
      const jobs = Array.from({ length: 100 }, (_, index) => job(index));
      await Promise.all(jobs.map((each) => queue.add("cpu", each)));
      await expect.poll(() => seen.toSorted()).toEqual(jobs.map((each) => each.attemptId).sort());
    });

    test("ignores a job that is already waiting or running, and takes it again once it is done", async () => {
      const { queue, seen, consume } = await open();
      const release = Promise.withResolvers();
      await queue.add("cpu", job(1));
      await queue.add("cpu", job(1));
      consume("cpu", 1, () => release.promise);
      await expect.poll(() => seen).toEqual(["t1.1"]);
      await queue.add("cpu", job(1));
      await queue.add("cpu", job(2));
      release.resolve();
      await expect.poll(() => seen).toEqual(["t1.1", "t2.1"]);
      await queue.add("cpu", job(1));
      await expect.poll(() => seen).toEqual(["t1.1", "t2.1", "t1.1"]);
    });

    test("a full lane holds its own jobs back, and no other lane's", async () => {
      const { queue, seen, consume } = await open();
      consume("agent", 2, (_, signal) => once(signal, "abort"));
      consume("cpu", 1);
      for (const number of [1, 2, 3]) await queue.add("agent", job(number));
      await expect.poll(() => seen).toHaveLength(2);
      await queue.add("cpu", job(9));
      await expect.poll(() => seen).toEqual(["t1.1", "t2.1", "t9.1"]);
    });

    test("closing a consumer aborts its handlers, waits for them, and leaves the rest to another", async () => {
      const { queue, seen, consume } = await open();
      const first = consume("cpu", 1, async (_, signal) => {
        await once(signal, "abort");
        await new Promise(setImmediate);
        seen.push("cleaned up");
      });
      await queue.add("cpu", job(1));
      await queue.add("cpu", job(2));
      await expect.poll(() => seen).toEqual(["t1.1"]);
      await first[Symbol.asyncDispose]();
      expect(seen).toEqual(["t1.1", "cleaned up"]);
      consume("cpu", 1);
      await expect.poll(() => seen).toEqual(["t1.1", "cleaned up", "t2.1"]);
    });
  });
}
