import { say } from "./output.ts";

/** The first signal stops the run in order. A second ends the process, which a resume survives. */
export function stopOnSignal(): Disposable & { signal: AbortSignal } {
  const names = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
  const stop = new AbortController();
  const forget = (): void => {
    for (const name of names) process.off(name, onSignal);
  };
  const onSignal = (): void => {
    say("\nstopping; Ctrl-C again ends the process at once");
    forget();
    stop.abort();
  };
  for (const name of names) process.on(name, onSignal);
  return { signal: stop.signal, [Symbol.dispose]: forget };
}
