/** The watchdog's rules on holders and sandboxes. Those on coders are in scheduler/stalls.ts. */
import type { LeaseView } from "../../shared/api.ts";

/**
 * Leases whose holders have gone silent. Silence counts only while the watchdog was there to hear:
 * after the whole machine has been frozen, every holder gets a full lease to speak again.
 */
export function lapsed(leases: readonly LeaseView[], listeningMs: number): LeaseView[] {
  return leases.filter(({ silentMs, leaseMs }) => Math.min(silentMs, listeningMs) > leaseMs);
}

/** Leases whose holders have missed two heartbeats. */
export function stale(leases: readonly LeaseView[], listeningMs: number): LeaseView[] {
  return leases.filter(
    ({ silentMs, heartbeatMs }) => Math.min(silentMs, listeningMs) > 2.5 * heartbeatMs,
  );
}

export function orphaned<Found extends { attemptId: string }>(
  sandboxes: readonly Found[],
  leases: readonly LeaseView[],
): Found[] {
  const live = new Set(leases.map((lease) => lease.attemptId));
  return sandboxes.filter((sandbox) => !live.has(sandbox.attemptId));
}
