/** The watchdog's loops: expire silent leases, and reap the sandboxes that nobody holds. */
import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";
import type { WatchApi } from "../../shared/protocol/api.ts";
import type { Sandboxes } from "../../shared/sandbox/sandbox.ts";
import { hasLapsed, isStale, orphaned } from "./rules.ts";

export interface WatchParts {
  /** Every scheduler whose attempts may have sandboxes here. Rejects if that cannot be known. */
  schedulers(): Promise<WatchApi[]>;
  sandboxes: Sandboxes;
  log: Logger;
}

const ROUND_MS = 500;
const REAP_MS = 5_000;

export async function watch(parts: WatchParts, closing: AbortSignal): Promise<void> {
  const every = async (periodMs: number, act: () => Promise<unknown>): Promise<void> => {
    while (await sleep(periodMs, true, { signal: closing }).catch(() => false))
      await act().catch((error: unknown) => parts.log.debug({ err: error }, "round failed"));
  };
  // Each scheduler has its own turn, so that one that hangs holds up no other.
  const busy = new Set<WatchApi>();
  const patrolAll = async (): Promise<void> => {
    for (const api of new Set(await parts.schedulers()).difference(busy)) {
      busy.add(api);
      void patrol(api, parts.log)
        .catch((error: unknown) => parts.log.debug({ err: error }, "a scheduler did not answer"))
        .finally(() => busy.delete(api));
    }
  };
  await Promise.all([every(ROUND_MS, patrolAll), every(REAP_MS, () => reap(parts))]);
}

async function patrol(api: WatchApi, log: Logger): Promise<void> {
  for (const lease of (await api.leases()).filter(isStale)) {
    if (!hasLapsed(lease)) await api.nudge(lease, lease.silentMs);
    else {
      log.warn(lease, "lease expired");
      await api.expire(lease, lease.silentMs);
    }
  }
}

/** Nothing is removed unless every scheduler has answered. */
export async function reap({ schedulers, sandboxes, log }: WatchParts): Promise<void> {
  // Sandboxes are listed first, so that each one's attempt is among the leases if it is still live.
  const found = await sandboxes.list();
  if (found.length === 0) return;
  const leases = await Promise.all((await schedulers()).map((api) => api.leases()));
  for (const orphan of orphaned(found, leases.flat())) {
    log.warn(orphan, "reaping an orphaned sandbox");
    await sandboxes.remove(orphan.id);
  }
}
