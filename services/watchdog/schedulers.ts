/** The schedulers of a fleet, as its watchdog knows them. */

import type { Roster } from "../../shared/fleet/roster.ts";
import type { WatchApi } from "../../shared/protocol/api.ts";

/** By then its holders have given up on it, so their sandboxes are orphans indeed. */
const FORGET_MS = 90_000;
/** Every member announces itself more often than this. */
const SETTLE_MS = 2_000;

/**
 * A scheduler is remembered while it is restarting, or while Redis is down or has been emptied, so
 * that its attempts are still watched and their sandboxes are not taken for orphans.
 */
export function knownSchedulers(
  roster: Roster,
  connect: (url: string) => WatchApi,
): () => Promise<WatchApi[]> {
  const known = new Map<string, { api: WatchApi; seenAtMs: number }>();
  let firstReadMs: number | undefined;
  return async () => {
    const members = await roster.members().catch(() => undefined);
    const nowMs = performance.now();
    if (members) firstReadMs ??= nowMs;
    for (const url of members?.flatMap((member) => member.url ?? []) ?? [])
      known.set(url, { api: known.get(url)?.api ?? connect(url), seenAtMs: nowMs });
    for (const [url, { seenAtMs }] of known)
      if (members && nowMs - seenAtMs > FORGET_MS) known.delete(url);
    if (nowMs - (firstReadMs ?? nowMs) < SETTLE_MS || known.size === 0)
      throw new Error("the fleet's schedulers are not yet known");
    return [...known.values()].map(({ api }) => api);
  };
}
