/**
 * Chooses strategies and models by what they have gained for what they have cost. Each arm's gains
 * per dollar have a Gamma posterior, and the arm with the highest draw from it is played. Arms are
 * known by name, so a run that is resumed with other coders keeps what it has learnt.
 */

import { normal } from "../../../shared/base/random.ts";
import type { Event, Iteration } from "../../../shared/events/events.ts";
import { attemptIteration, must, type RunState } from "../../../shared/run/state.ts";
import { kinds } from "../../index.ts";

export interface Arm {
  /** Every iteration that it has had. The figures below fade, so that old luck is forgotten. */
  plays: number;
  weight: number;
  gains: number;
  nanoUsd: number;
}

export type Arms = Map<string, Arm>;

export interface Bandit {
  strategies: Arms;
  models: Arms;
  /** The iteration that each open call is for. */
  calls: Map<string, { work: Iteration; nanoUsd: number }>;
}

/** What is left of a result after one more play. */
const FADE = 0.99;
/** An iteration takes time even if its model is free, so none counts as cheaper than this share of the dearest. */
const LEAST_SHARE = 0.25;
const LEAST_NANO_USD = 1;
/** A node that only beats its own parent counts for this much of a confirmed gain. */
const STEP_GAIN = 0.3;

export function startBandit(): Bandit {
  return { strategies: new Map(), models: new Map(), calls: new Map() };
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

export function foldBandit(state: RunState, event: Event): void {
  const { bandit } = state;
  if (event.type === "task.planned" && event.work.kind === "iteration") {
    addPlay(bandit.strategies, event.work.strategy);
    if (event.work.model) addPlay(bandit.models, event.work.model);
  }
  if (event.type === "call.reserved") {
    const work = attemptIteration(state.attempts.get(event.attemptId));
    if (work) bandit.calls.set(event.callId, { work, nanoUsd: event.nanoUsd });
  }
  if (event.type === "call.settled" || event.type === "call.forfeited") {
    const call = bandit.calls.get(event.callId);
    bandit.calls.delete(event.callId);
    for (const arm of playedArms(bandit, call?.work))
      arm.nanoUsd += event.type === "call.settled" ? event.nanoUsd : (call?.nanoUsd ?? 0);
  }
  if (event.type === "node.settled") {
    const node = must(state.nodes, event.nodeId);
    const { outcome } = kinds[state.kind].assess(state, node);
    for (const arm of playedArms(bandit, node.work))
      arm.gains += outcome === "gain" ? 1 : outcome === "step" && !node.isReopened ? STEP_GAIN : 0;
  }
}

function playedArms({ strategies, models }: Bandit, work: Iteration | undefined): Arm[] {
  const arms = [work && strategies.get(work.strategy), models.get(work?.model ?? "")];
  return arms.filter((arm) => arm !== undefined);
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
