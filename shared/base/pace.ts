import { setImmediate as nextTurn } from "node:timers/promises";

const SLICE_MS = 20;

/**
 * For long synchronous work, such as writing a large tree. Awaiting the result between items lets
 * heartbeats and other attempts have their turn.
 */
export function pacer(): () => Promise<void> | undefined {
  let dueAtMs = performance.now() + SLICE_MS;
  return () =>
    performance.now() < dueAtMs
      ? undefined
      : nextTurn().then(() => {
          dueAtMs = performance.now() + SLICE_MS;
        });
}
