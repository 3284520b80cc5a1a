/** The queue contract, over both implementations. */

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { pino } from "pino";
import { expect, onTestFinished, test } from "vitest";
import { queues, redisUrl, suite } from "../../test/support/components.ts";
import { bullQueue } from "./bullmq.ts";
import { inProcessQueue } from "./in-process.ts";
import { connectRedis } from "./redis.ts";

const job = (number) => ({ runId: "run", attemptId: `t${number}.1` });

for (const { queue: name, needs } of queues) {
  async function open() {
    const queue =
      name === "BullMQ"
        ? bullQueue(
            connectRedis(redisUrl, () => {}),
            randomUUID(),
            pino({ enabled: false }),
          )
        : inProcessQueue();
    const stack = new AsyncDisposableStack();
    stack.use(queue);
    onTestFinished(() => stack.disposeAsync());
    const seen = [];
    const consume = (queueNames, slots, handle = () => {}, graceMs = 0) =>
      stack.use(
        queue.consume({ queueNames: [queueNames].flat(), slots, graceMs }, async (job, signal) => {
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

    test("ignores a job that is already waiting, and takes it again once it has been delivered", async () => {
      const { queue, seen, consume } = await open();
      for (const number of [1, 1, 2]) await queue.add("cpu", job(number));
      consume("cpu", 1);
      await expect.poll(() => seen).toEqual(["t1.1", "t2.1"]);
      await queue.add("cpu", job(1));
      await expect.poll(() => seen).toEqual(["t1.1", "t2.1", "t1.1"]);
    });

    test("a consumer's queues share its seats, and what it has no seat for goes to another", async () => {
      const { queue, seen, consume } = await open();
      const queueNames = ["agent", "agent-A_KEY", "agent-B_KEY"];
      for (const [index, queueName] of queueNames.entries()) await queue.add(queueName, job(index));
      consume(queueNames, 1, (_, signal) => once(signal, "abort"));
      await expect.poll(() => seen).toHaveLength(1);
      const others = [];
      consume(queueNames, 5, ({ attemptId }) => others.push(attemptId));
      await expect.poll(() => others).toHaveLength(2);
    });

    test("work that ends within the grace is not aborted", async () => {
      const { queue, seen, consume } = await open();
      const release = Promise.withResolvers();
      const consumer = consume(
        "cpu",
        1,
        (_, signal) => release.promise.then(() => seen.push(signal.aborted)),
        600_000,
      );
      await queue.add("cpu", job(1));
      await expect.poll(() => seen).toHaveLength(1);
      const closed = consumer[Symbol.asyncDispose]();
      await queue.add("cpu", job(2));
      release.resolve();
      await closed;
      expect(seen).toEqual(["t1.1", false]);
    });

    test("a full queue holds its own jobs back, and no other queue's", async () => {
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
