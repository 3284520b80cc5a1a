/**
 * Chooses among options, such as a coder's models, by what they have gained for what they have cost.
 * Each option is an arm, whose gains per dollar have a Gamma posterior, and the arm with the highest
 * draw from it is played. Arms are known by name, so a run that is resumed with other coders keeps
 * what it has learnt.
 */

import { normal } from "../base/random.ts";
import { listed, oneLine, plural } from "../base/text.ts";
import type { Event } from "../events/events.ts";

export interface Arm {
  /** Every iteration that it has had. The figures below fade, so that old luck is forgotten. */
  plays: number;
  weight: number;
  gains: number;
  nanoUsd: number;
}

export type Arms = Map<string, Arm>;

export interface Bandit {
  arms: Arms;
  /** The arm that each open call is charged to, and what the call has reserved. */
  calls: Map<string, { name: string; nanoUsd: number }>;
}

/** What is left of a result after one more play. */
const FADE = 0.99;
/** An iteration takes time even if its model is free, so none counts as cheaper than this share of the dearest. */
const LEAST_SHARE = 0.25;
const LEAST_NANO_USD = 1;
const NAME_CHARS = 60;

export function startBandit(): Bandit {
  return { arms: new Map(), calls: new Map() };
}

/** Each name is played once, in order, before any is played again. */
export function play(arms: Arms, names: readonly string[], draw: () => number): string | undefined {
  const dearest = Math.max(LEAST_NANO_USD, ...names.map((name) => averagePrice(arms.get(name))));
  const scored = names.map((name) => {
    const arm = arms.get(name);
    return {
      name,
      rate: arm
        ? sampleGains(arm, draw) / Math.max(averagePrice(arm), LEAST_SHARE * dearest)
        : Number.MAX_VALUE,
    };
  });
  return scored.toSorted((a, b) => b.rate - a.rate)[0]?.name;
}

function averagePrice(arm: Arm | undefined): number {
  return arm ? arm.nanoUsd / arm.weight : 0;
}

/** The prior is one gain in two plays. The Gamma draw is Wilson and Hilferty's approximation. */
function sampleGains({ weight, gains }: Arm, draw: () => number): number {
  const shape = 1 + gains;
  const gamma =
    shape * Math.max(0, 1 - 1 / (9 * shape) + normal(draw) / (3 * Math.sqrt(shape))) ** 3;
  return gamma / (weight + 2);
}

/** `name` is the arm that the event's iteration played, and `gain` what a settled node was worth. */
export function foldBandit(
  { arms, calls }: Bandit,
  event: Event,
  name: string | undefined,
  gain: number,
): void {
  if (event.type === "call.settled" || event.type === "call.forfeited") {
    const call = calls.get(event.callId);
    const arm = call && arms.get(call.name);
    calls.delete(event.callId);
    if (arm) arm.nanoUsd += event.type === "call.settled" ? event.nanoUsd : call.nanoUsd;
  }
  if (name === undefined) return;
  if (event.type === "task.planned") addPlay(arms, name);
  if (event.type === "call.reserved") calls.set(event.callId, { name, nanoUsd: event.nanoUsd });
  const arm = arms.get(name);
  if (arm) arm.gains += gain;
}

/** How often each arm has been played, for people. */
export function describePlays({ arms }: Bandit): string {
  return listed(
    [...arms].map(
      ([name, arm]) => `${oneLine(name, NAME_CHARS)} (${plural(arm.plays, "iteration")})`,
    ),
  );
}

function addPlay(arms: Arms, name: string): void {
  for (const arm of arms.values()) {
    // An arm keeps at least one play's worth, and so its price.
    const fade = Math.max(FADE, 1 / arm.weight);
    arm.weight *= fade;
    arm.gains *= fade;
    arm.nanoUsd *= fade;
  }
  const arm = arms.get(name) ?? { plays: 0, weight: 0, gains: 0, nanoUsd: 0 };
  arms.set(name, { ...arm, plays: arm.plays + 1, weight: arm.weight + 1 });
}
