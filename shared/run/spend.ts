/** What a run has spent and reserved, and whether one more call fits. */
import type { Event } from "../ledger/events.ts";
import { formatUsd, type Price } from "../money.ts";
import type { Settings } from "./settings.ts";

export interface Call {
  attemptId: string;
  role: string;
  price: Price;
  reservedNanoUsd: number;
}

export interface Spend {
  /** Charges so far, by role. */
  charged: Map<string, number>;
  open: Map<string, Call>;
  /** Charged in full for want of usage, which may yet arrive. */
  forfeited: Map<string, Call>;
}

export function emptySpend(): Spend {
  return { charged: new Map(), open: new Map(), forfeited: new Map() };
}

export function foldSpend(spend: Spend, event: Event): void {
  if (event.type === "call.reserved") {
    const { attemptId, role, price, nanoUsd } = event;
    spend.open.set(event.callId, { attemptId, role, price, reservedNanoUsd: nanoUsd });
  }
  if (event.type !== "call.forfeited" && event.type !== "call.settled") return;
  const call = spend.open.get(event.callId) ?? spend.forfeited.get(event.callId);
  if (!call) throw new Error(`call ${event.callId} was never reserved`);
  const paid = spend.forfeited.delete(event.callId) ? call.reservedNanoUsd : 0;
  const owed = event.type === "call.settled" ? event.nanoUsd : call.reservedNanoUsd;
  spend.charged.set(call.role, (spend.charged.get(call.role) ?? 0) + owed - paid);
  spend.open.delete(event.callId);
  if (event.type === "call.forfeited") spend.forfeited.set(event.callId, call);
}

export function totalCharged(spend: Spend): number {
  return sum(spend.charged.values());
}

export type Admission = { kind: "fits" } | { kind: "wait" } | { kind: "refused"; reason: string };

/** A call waits while only open reservations are in its way, since most of those comes back. */
export function admit(
  spend: Spend,
  budgets: Settings["budgets"],
  role: string,
  nanoUsd: number,
): Admission {
  const open = [...spend.open.values()];
  const caps = [
    { name: "the run's", cap: budgets.totalNanoUsd, charged: totalCharged(spend), open },
    {
      name: `the ${role} role's`,
      cap: budgets.roleNanoUsd[role] ?? Number.POSITIVE_INFINITY,
      charged: spend.charged.get(role) ?? 0,
      open: open.filter((call) => call.role === role),
    },
  ];
  const spent = caps.find(({ cap, charged }) => charged + nanoUsd > cap);
  if (spent) {
    const left = `${formatUsd(Math.max(0, spent.cap - spent.charged))} is left`;
    const reason = `the next call could cost ${formatUsd(nanoUsd)}, and ${left} of ${spent.name} ${formatUsd(spent.cap)}`;
    return { kind: "refused", reason };
  }
  const fits = caps.every(
    ({ cap, charged, open }) =>
      charged + sum(open.map((call) => call.reservedNanoUsd)) + nanoUsd <= cap,
  );
  return { kind: fits ? "fits" : "wait" };
}

function sum(amounts: Iterable<number>): number {
  return [...amounts].reduce((total, amount) => total + amount, 0);
}
