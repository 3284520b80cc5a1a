/** The watchdog's rules on holders and sandboxes. Those on coders are in scheduler/stalls.ts. */
import type { LeaseView } from "../../shared/protocol/api.ts";

export function hasLapsed({ silentMs, leaseMs }: LeaseView): boolean {
  return silentMs > leaseMs;
}

/** Its holder has missed two heartbeats. */
export function isStale({ silentMs, heartbeatMs }: LeaseView): boolean {
  return silentMs > 2.5 * heartbeatMs;
}

/** A sandbox that names no run is taken to be of any. */
export function orphaned<Found extends { runId: string; attemptId: string }>(
  sandboxes: readonly Found[],
  leases: readonly LeaseView[],
): Found[] {
  const live = Map.groupBy(leases, ({ attemptId }) => attemptId);
  return sandboxes.filter(
    ({ runId, attemptId }) =>
      !live.get(attemptId)?.some((lease) => lease.runId === (runId || lease.runId)),
  );
}
