/** A step makes many launches, and would seldom finish if one broken sandbox started it over. */

import pRetry from "p-retry";
import type { Launcher } from "../../shared/run/launch.ts";
import type { LauncherNeeds } from "./launcher.ts";

export function withRetries(
  launch: Launcher["launch"],
  { signal, note }: Pick<LauncherNeeds, "signal" | "note">,
): Launcher["launch"] {
  const launchOnce: Launcher["launch"] = async (spec) => {
    // The recipe counts what is printed, so it must see nothing of a launch that broke.
    const chunks: Buffer[] = [];
    const onStdout = spec.onStdout && ((chunk: Buffer): void => void chunks.push(chunk));
    const ran = await launch({ ...spec, onStdout });
    for (const chunk of chunks) spec.onStdout?.(chunk);
    return ran;
  };
  const shouldRetry = ({ error }: { error: Error }): boolean => {
    note(`a sandbox failed, and its launch is made again: ${error.message}`);
    return true;
  };
  // A command on the host may spend a ration, or do what cannot be undone.
  return (spec) =>
    spec.isOnHost
      ? launch(spec)
      : pRetry(() => launchOnce(spec), { retries: 2, minTimeout: 0, signal, shouldRetry });
}
