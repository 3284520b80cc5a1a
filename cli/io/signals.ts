import { say } from "./output.ts";

const NAMES = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** The first signal stops the command in order. A second ends the process. */
export function stopOnSignal(): Disposable & { signal: AbortSignal } {
  const stop = new AbortController();
  return Object.assign(onSignals([[stop, "stopping; Ctrl-C again ends the process at once"]]), {
    signal: stop.signal,
  });
}

/** A third signal ends the process, which a resume survives. */
export function stopRunOnSignals(): Disposable & { stop: AbortSignal; stopNow: AbortSignal } {
  const [stop, stopNow] = [new AbortController(), new AbortController()];
  const listening = onSignals([
    [stop, "stopping; Ctrl-C again stops at once"],
    [stopNow, "stopping at once"],
  ]);
  return Object.assign(listening, { stop: stop.signal, stopNow: stopNow.signal });
}

/** Each signal takes the next step. After the last, signals have their usual effect. */
function onSignals(steps: [controller: AbortController, line: string][]): Disposable {
  const forget = (): void => {
    for (const name of NAMES) process.off(name, onSignal);
  };
  const onSignal = (): void => {
    const [controller, line] = steps.shift() ?? [];
    say(`\n${line}`);
    if (steps.length === 0) forget();
    controller?.abort();
  };
  for (const name of NAMES) process.on(name, onSignal);
  return { [Symbol.dispose]: forget };
}
