/** The watchdog's rules on holders and sandboxes. Those on coders are in scheduler/stalls.ts. */
import type { LeaseView } from "../../shared/api.ts";

export function hasLapsed({ silentMs, leaseMs }: LeaseView): boolean {
  return silentMs > leaseMs;
}

/** Its holder has missed two heartbeats. */
export function isStale({ silentMs, heartbeatMs }: LeaseView): boolean {
  return silentMs > 2.5 * heartbeatMs;
}

export function orphaned<Found extends { attemptId: string }>(
  sandboxes: readonly Found[],
  leases: readonly LeaseView[],
): Found[] {
  const live = new Set(leases.map(({ attemptId }) => attemptId));
  return sandboxes.filter((sandbox) => !live.has(sandbox.attemptId));
}
