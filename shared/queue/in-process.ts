import { type Handler, type Job, keyOf, type Lane, type Queue } from "./queue.ts";

interface Consumer {
  concurrency: number;
  handle: Handler;
  running: Map<Promise<void>, AbortController>;
}

interface Line {
  waiting: Map<string, Job>;
  active: Set<string>;
  consumers: Set<Consumer>;
}

export function inProcessQueue(): Queue {
  const lines = new Map<Lane, Line>();
  const lineOf = (lane: Lane): Line => {
    const line = lines.get(lane) ?? { waiting: new Map(), active: new Set(), consumers: new Set() };
    lines.set(lane, line);
    return line;
  };
  return {
    async add(lane, job) {
      const line = lineOf(lane);
      if (!line.active.has(keyOf(job))) line.waiting.set(keyOf(job), job);
      deliverSoon(line);
    },
    consume(lane, concurrency, handle) {
      const line = lineOf(lane);
      const consumer: Consumer = { concurrency, handle, running: new Map() };
      line.consumers.add(consumer);
      deliverSoon(line);
      return {
        async [Symbol.asyncDispose]() {
          line.consumers.delete(consumer);
          for (const closing of consumer.running.values()) closing.abort();
          await Promise.all(consumer.running.keys());
        },
      };
    },
    [Symbol.asyncDispose]: async () => lines.clear(),
  };
}

/** On a later turn of the event loop, so that a run of instant jobs cannot starve timers. */
function deliverSoon(line: Line): void {
  setImmediate(() => {
    for (const { concurrency, handle, running } of line.consumers) {
      for (const [key, job] of line.waiting) {
        if (running.size >= concurrency) break;
        line.waiting.delete(key);
        line.active.add(key);
        const closing = new AbortController();
        const handled: Promise<void> = handle(job, closing.signal).finally(() => {
          running.delete(handled);
          line.active.delete(key);
          deliverSoon(line);
        });
        running.set(handled, closing);
      }
    }
  });
}
