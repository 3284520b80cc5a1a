import { reap, type WatchParts, watch } from "./watchdog.ts";

export { knownSchedulers } from "./schedulers.ts";

/** Resolves once whatever a crash left running has gone, so that it cannot disturb a timing. */
export async function startWatchdog(wiring: WatchParts): Promise<AsyncDisposable> {
  const parts = { ...wiring, log: wiring.log.child({ service: "watchdog" }) };
  await reap(parts).catch((error: unknown) =>
    parts.log.info({ err: error }, "nothing can be reaped yet"),
  );
  const closing = new AbortController();
  const watching = watch(parts, closing.signal);
  return {
    async [Symbol.asyncDispose]() {
      closing.abort();
      await watching;
    },
  };
}
