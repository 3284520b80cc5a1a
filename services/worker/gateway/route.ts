/** Whose money and time a caller's model calls spend. */
import { randomUUID } from "node:crypto";
import { callCost, priceFor } from "../../../shared/base/money.ts";
import { fitCall } from "../../../shared/budget/admission.ts";
import type { CoderStop } from "../../../shared/events/events.ts";
import type { MeteredModel } from "../../../shared/events/settings.ts";
import {
  type CallGrant,
  type CallReport,
  type CallRequest,
  RunStopping,
} from "../../../shared/protocol/api.ts";
import type { Holding } from "../../../shared/protocol/lease.ts";
import { Clock } from "../attempt/clock.ts";
import { InputCounts } from "./input-counts.ts";

export interface Route {
  model: MeteredModel;
  account: Account;
  counts: InputCounts;
  clock: Clock;
  signal: AbortSignal;
}

/** The budget, as one caller sees it. */
interface Account {
  reserve(call: Omit<CallRequest, "id">): Promise<{
    id: string;
    answer: { grant: CallGrant } | { refusal: CoderStop } | { first: "count" | "probe" };
  }>;
  settle(id: string, report: CallReport): Promise<void>;
}

/** For one attempt, whose calls are charged to the run. A call throws RunStopping once the run is. */
export function routeFor(model: MeteredModel, { api, job, signal }: Holding, clock: Clock): Route {
  let callCount = 0;
  const account: Account = {
    async reserve(call) {
      const id = `${job.attemptId}.${++callCount}`;
      const answer = await clock.pauseFor(api.reserve(job, { id, ...call }, signal));
      if (!("refusal" in answer)) return { id, answer };
      const { cause, refused: reason } = answer.refusal;
      if (cause === "stop") throw new RunStopping(reason);
      return { id, answer: { refusal: { cause, reason } } };
    },
    settle: (id, report) => api.settle(job, id, report),
  };
  return { model, signal, clock, account, counts: new InputCounts(model, job.runId) };
}

/** For one call at a time outside any run, under a cap of its own. */
export function cappedRoute(
  model: MeteredModel,
  cap: { nanoUsd: number; name: string; timeMs: number },
): Route & { spentNanoUsd(): number } {
  const { tariff } = model;
  const charges: number[] = [];
  const spentNanoUsd = (): number => charges.reduce((sum, charge) => sum + charge, 0);
  const account: Account = {
    async reserve(call) {
      const id = String(charges.length);
      const left = cap.nanoUsd - spentNanoUsd();
      const room = { unit: "nanoUsd", cap: cap.nanoUsd, name: cap.name, left } as const;
      const fit = fitCall([{ ...room, reserved: 0, keptBack: 0 }], tariff, call);
      if ("refused" in fit)
        return { id, answer: { refusal: { cause: "budget", reason: fit.refused } } };
      charges.push(fit.amount.nanoUsd);
      return { id, answer: { grant: fit } };
    },
    async settle(id, { usage, billedNanoUsd }) {
      if (usage)
        charges[Number(id)] = billedNanoUsd ?? callCost(usage, priceFor(tariff, usage, Date.now()));
    },
  };
  const { signal } = new AbortController();
  const counts = new InputCounts(model, randomUUID());
  return { model, signal, clock: new Clock(cap.timeMs), account, counts, spentNanoUsd };
}
