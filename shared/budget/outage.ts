/**
 * What may be sent to a model whose calls are failing with no word of what they cost. Each such call
 * is charged in full, so the calls are repeated only while the loss is small. After that, tiny probes
 * find out when the model is back. Pure.
 */

import { formatUsd } from "../base/money.ts";
import type { CallRequest } from "../protocol/api.ts";
import { type Amount, type Call, type Outage, sum } from "../run/spend.ts";
import { type Room, shareOfCaps } from "./admission.ts";

/** The shares of a cap that one outage may take. Together they come to 5%. */
const SHARE_FOR_CALLS = 0.04;
const SHARE_FOR_PROBES = 0.01;
/** Even a very small budget gets this many probes. */
const FEWEST_PROBES = 7;
const PROBE_GAP_MS = { first: 500, usual: 60_000, last: 1_800_000 };

export type OutageMove =
  | { kind: "send" }
  | { kind: "probe" }
  | { kind: "wait"; untilMs?: number }
  | { kind: "give up"; reason: string };

/** `open` is the model's calls that are in flight. Any of them may yet end the outage. */
export function moveInOutage(
  outage: Outage,
  { purpose }: CallRequest,
  amount: Amount,
  { rooms, open, nowMs }: { rooms: Room[]; open: Call[]; nowMs: number },
): OutageMove {
  const { calls, probes, probeCount, hasFailedAfterProbe } = outage;
  const atRisk = sum([calls, amount, ...open.map(({ reserved }) => reserved)]);
  if (!purpose && shareOfCaps(rooms, atRisk) <= SHARE_FOR_CALLS) return { kind: "send" };
  if (open.length > 0) return { kind: "wait" };

  const lost = `${formatUsd(calls.nanoUsd + probes.nanoUsd)} is charged for calls that may not have been billed`;
  if (hasFailedAfterProbe) {
    const fix = "If a gateway cuts long calls off, raise its timeout or lower max_output_tokens";
    return {
      kind: "give up",
      reason: `it answers short calls, but real ones fail, and ${lost}. ${fix}`,
    };
  }
  if (purpose === "after probe") return { kind: "send" };
  if (!purpose) return { kind: "probe" };

  const usedWith = (more: Amount[]): number =>
    Math.min(
      shareOfCaps(rooms, sum([probes, ...more])) / SHARE_FOR_PROBES,
      (probeCount + more.length) / FEWEST_PROBES,
    );
  if (usedWith([amount]) > 1)
    return { kind: "give up", reason: `it is still down, and ${lost}. Resume when it is back` };
  // The gap widens as the probes' share runs out, so that the share lasts through a long outage.
  const gapMs = Math.max(
    Math.min(PROBE_GAP_MS.usual, PROBE_GAP_MS.first * 2 ** probeCount),
    PROBE_GAP_MS.last * usedWith([]) ** 4,
  );
  const untilMs = outage.latestMs + gapMs;
  return nowMs < untilMs ? { kind: "wait", untilMs } : { kind: "send" };
}
