import { setTimeout as sleep } from "node:timers/promises";
import { Queue as BullQueue, Worker } from "bullmq";
import { Redis } from "ioredis";
import type { Logger } from "pino";
import { InputError, messageOf } from "../errors.ts";
import { type Handler, Job, keyOf, Lane, type Queue } from "./queue.ts";

/** A lock covers only the moment between BullMQ's claim and the scheduler's lease. */
const LOCK_MS = 10_000;
const CLOSE_MS = 2_000;

/** Connects, or says why this Redis will not do. Resolves with the server's version. */
export async function checkRedis(url: string): Promise<string> {
  const address = URL.parse(url);
  if (!address || !["redis:", "rediss:"].includes(address.protocol)) {
    throw new InputError("--redis takes a URL such as redis://127.0.0.1:6379");
  }
  const client = new Redis(url, { lazyConnect: true, retryStrategy: null, commandTimeout: 5_000 });
  let cause: unknown;
  client.on("error", (error) => {
    cause ??= error;
  });
  const info = await client
    .connect()
    .then(() => client.info())
    .catch((error: unknown) => {
      const fix = "Start it or correct the URL; without --redis no server is needed.";
      throw new InputError(`Redis at ${address.host}: ${messageOf(cause ?? error)}. ${fix}`);
    })
    .finally(() => client.disconnect());
  const policy = /^maxmemory_policy:(\S+)/m.exec(info)?.[1] ?? "noeviction";
  if (policy !== "noeviction") {
    const fix = "Run: redis-cli config set maxmemory-policy noeviction";
    throw new InputError(`Redis at ${address.host} may evict jobs (policy ${policy}). ${fix}`);
  }
  return /^redis_version:(\S+)/m.exec(info)?.[1] ?? "unknown";
}

/** The caller is the namespace's only user: it is emptied on opening and on closing. */
export async function bullQueue(
  url: string,
  namespace: string,
  log: Logger,
  say: (line: string) => void,
): Promise<Queue> {
  const warn = (error: Error): void => log.warn({ err: error }, "Redis is not answering");
  const connection = new Redis(url, {
    maxRetriesPerRequest: null,
    retryStrategy: (tries) => Math.min(tries * 100, 1_000),
  }).on("error", warn);
  const announceOutage = (): void => {
    say("! Redis is not answering; the run waits for it");
    connection.once("ready", () => {
      say("  Redis is back");
      connection.once("reconnecting", announceOutage);
    });
  };
  connection.once("reconnecting", announceOutage);
  const options = { connection, prefix: `pawl:${namespace}` };
  const open = (lane: Lane): BullQueue => new BullQueue(lane, options).on("error", warn);
  const queues = new Map(Lane.options.map((lane) => [lane, open(lane)]));
  const empty = (): Promise<unknown> =>
    Promise.all([...queues.values()].map((queue) => queue.obliterate({ force: true })));
  await empty();

  return {
    async add(lane, job) {
      // Commands would pile up during an outage. The scheduler offers the job again instead.
      if (connection.status !== "ready") throw new Error("Redis is not answering");
      const once = { jobId: keyOf(job), removeOnComplete: true, removeOnFail: true };
      await queues.get(lane)?.add(lane, job, once);
    },
    consume: (lane, concurrency, handle) =>
      consume(lane, { ...options, concurrency }, handle, warn),
    async [Symbol.asyncDispose]() {
      await briefly(empty());
      await briefly(Promise.all([...queues.values()].map((queue) => queue.close())));
      connection.disconnect();
    },
  };
}

/**
 * A lost lock does not abort the handler. The scheduler's lease decides who holds an attempt, so
 * work in progress outlives a Redis that was emptied, and a second delivery is refused.
 */
function consume(
  lane: Lane,
  options: { connection: Redis; prefix: string; concurrency: number },
  handle: Handler,
  warn: (error: Error) => void,
): AsyncDisposable {
  const closing = new AbortController();
  const running = new Set<Promise<void>>();
  const worker = new Worker(
    lane,
    async ({ data }) => {
      if (closing.signal.aborted) return;
      const handled = handle(Job.parse(data), closing.signal);
      running.add(handled);
      await handled.finally(() => running.delete(handled));
    },
    { ...options, lockDuration: LOCK_MS, stalledInterval: LOCK_MS / 2, runRetryDelay: 500 },
  ).on("error", warn);
  return {
    async [Symbol.asyncDispose]() {
      const closed = worker.close(options.connection.status !== "ready");
      closing.abort();
      await Promise.all(running);
      await briefly(closed);
    },
  };
}

/** Closing must not wait for a Redis that has gone. */
async function briefly(work: Promise<unknown>): Promise<void> {
  await Promise.race([work.catch(() => {}), sleep(CLOSE_MS, undefined, { ref: false })]);
}
