/** The watchdog's loop: expire silent leases, and reap the sandboxes that nobody holds. */
import { setTimeout as sleep } from "node:timers/promises";
import type { Parts } from "../../shared/service.ts";
import { lapsed, orphaned, stale } from "./rules.ts";

const ROUND_MS = 250;
const REAP_MS = 10_000;
/** A round that starts this late means that the watchdog itself was not running. */
const FROZEN_MS = 1_000;

export async function watch(parts: Parts, closing: AbortSignal): Promise<void> {
  const { api, log } = parts;
  let listeningSinceMs = performance.now();
  let reapedAtMs = performance.now();
  while (!closing.aborted) {
    const sleptAtMs = performance.now();
    await sleep(ROUND_MS, undefined, { signal: closing }).catch(() => {});
    const nowMs = performance.now();
    if (nowMs - sleptAtMs > ROUND_MS + FROZEN_MS) listeningSinceMs = nowMs;
    try {
      const leases = await api.leases();
      for (const lease of stale(leases, nowMs - listeningSinceMs))
        await api.nudge(lease, lease.silentMs);
      const silent = lapsed(leases, nowMs - listeningSinceMs);
      for (const lease of silent) {
        log.warn(lease, "lease expired");
        await api.expire(lease, lease.silentMs);
      }
      if (silent.length === 0 && nowMs - reapedAtMs < REAP_MS) continue;
      reapedAtMs = nowMs;
      await reap(parts);
    } catch (error) {
      log.error({ err: error }, "round failed");
    }
  }
}

export async function reap({ api, sandboxes, log }: Parts): Promise<void> {
  // Sandboxes are listed first, so that each one's attempt is among the leases if it is still live.
  const found = await sandboxes.list();
  for (const orphan of orphaned(found, await api.leases())) {
    log.warn(orphan, "reaping an orphaned sandbox");
    await sandboxes.remove(orphan.id);
  }
}
