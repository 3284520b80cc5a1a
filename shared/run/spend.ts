/** What a run has spent and reserved, and whether one more call fits. */
import type { Event } from "../ledger/events.ts";
import { formatUsd, inputTokensOf, type Tariff } from "../money.ts";
import { type Cap, coderOf, type Settings } from "./settings.ts";

export interface Amount {
  nanoUsd: number;
  tokens: number;
}

/** Whose accounts a call is charged to. */
export interface Payer {
  role: string;
  coderId?: string | undefined;
  vendor: string;
  model: string;
}

export interface Call extends Payer {
  attemptId: string;
  tariff: Tariff;
  atMs: number;
  reserved: Amount;
}

export interface Spend {
  /** Charges so far, by account: `run`, `role:NAME`, `coder:ID` or `model:VENDOR/NAME`. */
  charged: Map<string, Amount>;
  open: Map<string, Call>;
  /** Charged in full for want of usage, which may yet arrive. */
  forfeited: Map<string, Call>;
  /** The models that have answered, by name. A later silence from one is taken for an outage. */
  answered: Set<string>;
}

const NOTHING: Amount = { nanoUsd: 0, tokens: 0 };

export function emptySpend(): Spend {
  return { charged: new Map(), open: new Map(), forfeited: new Map(), answered: new Set() };
}

function accountsOf({ role, coderId, vendor, model }: Payer): string[] {
  const own = coderId === undefined ? [] : [`coder:${coderId}`];
  return ["run", `role:${role}`, ...own, `model:${vendor}/${model}`];
}

export function foldSpend(spend: Spend, event: Event): void {
  if (event.type === "call.reserved") {
    const { attemptId, role, coderId, vendor, model, tariff, nanoUsd, tokens } = event;
    const call = { attemptId, role, coderId, vendor, model, tariff, atMs: Date.parse(event.at) };
    spend.open.set(event.callId, { ...call, reserved: { nanoUsd, tokens } });
  }
  if (event.type !== "call.forfeited" && event.type !== "call.settled") return;
  const call = spend.open.get(event.callId) ?? spend.forfeited.get(event.callId);
  if (!call) throw new Error(`call ${event.callId} was never reserved`);
  const paid = spend.forfeited.delete(event.callId) ? call.reserved : NOTHING;
  const owed =
    event.type === "call.settled"
      ? { nanoUsd: event.nanoUsd, tokens: inputTokensOf(event.usage) + event.usage.output }
      : call.reserved;
  for (const account of accountsOf(call)) {
    spend.charged.set(
      account,
      sum([chargedTo(spend, account), owed, { nanoUsd: -paid.nanoUsd, tokens: -paid.tokens }]),
    );
  }
  spend.open.delete(event.callId);
  if (event.type === "call.settled" && event.usage.output > 0)
    spend.answered.add(`${call.vendor}/${call.model}`);
  if (event.type === "call.forfeited") spend.forfeited.set(event.callId, call);
}

export function chargedTo(spend: Spend, account: string): Amount {
  return spend.charged.get(account) ?? NOTHING;
}

export function totalCharged(spend: Spend): number {
  return chargedTo(spend, "run").nanoUsd;
}

export function chargedBy(spend: Spend, group: "role" | "coder" | "model"): [string, Amount][] {
  return [...spend.charged].flatMap(([account, amount]): [string, Amount][] =>
    account.startsWith(`${group}:`) ? [[account.slice(group.length + 1), amount]] : [],
  );
}

export type Admission = { kind: "fits" } | { kind: "wait" } | { kind: "refused"; reason: string };

/**
 * A call waits while only open reservations are in its way, since most of those comes back, and
 * while all the `slots` that its vendor has are taken. It may not touch what is `keptBack` of the run's cap.
 */
export function admit(
  spend: Spend,
  settings: Settings,
  payer: Payer,
  amount: Amount,
  slots = Number.POSITIVE_INFINITY,
  keptBack = NOTHING,
): Admission {
  const { role, coderId } = payer;
  const { budgets } = settings;
  const open = [...spend.open.values()];
  const caps: [account: string, name: string, cap: Cap | undefined, calls: Call[]][] = [
    ["run", "the run's", budgets.run, open],
    [
      `role:${role}`,
      `the ${role} role's`,
      budgets.roles[role],
      open.filter((call) => call.role === role),
    ],
    [
      `coder:${coderId}`,
      `${coderId}'s own`,
      coderOf(settings, coderId)?.cap,
      open.filter((call) => call.coderId === coderId),
    ],
  ];
  let mustWait = open.filter(({ vendor }) => vendor === payer.vendor).length >= slots;
  for (const [account, name, cap, calls] of caps) {
    const charged = chargedTo(spend, account);
    const reserved = sum(calls.map((call) => call.reserved));
    for (const unit of ["nanoUsd", "tokens"] as const) {
      const left =
        (cap?.[unit] ?? Number.POSITIVE_INFINITY) -
        charged[unit] -
        (account === "run" ? keptBack[unit] : 0);
      mustWait ||= reserved[unit] + amount[unit] > left;
      if (amount[unit] <= left) continue;
      const show = (value: number): string =>
        unit === "tokens" ? `${value} tokens` : formatUsd(value);
      const reason = `the next call could cost ${show(amount[unit])}, and ${show(Math.max(0, left))} is left of ${name} ${show(cap?.[unit] ?? 0)}${account === "run" && keptBack[unit] > 0 ? `, beside ${show(keptBack[unit])} for reviews` : ""}`;
      return { kind: "refused", reason };
    }
  }
  return { kind: mustWait ? "wait" : "fits" };
}

function sum(amounts: Amount[]): Amount {
  return amounts.reduce(
    (a, b) => ({ nanoUsd: a.nanoUsd + b.nanoUsd, tokens: a.tokens + b.tokens }),
    NOTHING,
  );
}
