/** A step makes many launches, and would seldom finish if one broken sandbox started it over. */
import { errorMessage } from "../../shared/base/errors.ts";
import type { Launcher } from "../../shared/run/kind.ts";
import type { LauncherNeeds } from "./launcher.ts";

const TRIES = 3;

export function withRetries(
  launch: Launcher["launch"],
  { signal, note }: Pick<LauncherNeeds, "signal" | "note">,
): Launcher["launch"] {
  return async (spec) => {
    // A command on the host may spend a ration, or do what cannot be undone.
    if (spec.isOnHost) return launch(spec);
    for (let count = 1; ; count++) {
      // The recipe counts what is printed, so it must see nothing of a launch that broke.
      const chunks: Buffer[] = [];
      const onStdout = spec.onStdout && ((chunk: Buffer): void => void chunks.push(chunk));
      try {
        const ran = await launch({ ...spec, onStdout });
        for (const chunk of chunks) spec.onStdout?.(chunk);
        return ran;
      } catch (error) {
        if (signal.aborted || count === TRIES) throw error;
        note(`a sandbox failed, and its launch is made again: ${errorMessage(error)}`);
      }
    }
  };
}
