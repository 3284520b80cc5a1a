import type { Parts } from "../../shared/service.ts";
import { reap, watch } from "./watchdog.ts";

/** Resolves once whatever a crash left running has gone, so that it cannot disturb a timing. */
export async function startWatchdog(wiring: Parts): Promise<AsyncDisposable> {
  const parts = { ...wiring, log: wiring.log.child({ service: "watchdog" }) };
  await reap(parts);
  const closing = new AbortController();
  const watching = watch(parts, closing.signal);
  return {
    async [Symbol.asyncDispose]() {
      closing.abort();
      await watching;
    },
  };
}
