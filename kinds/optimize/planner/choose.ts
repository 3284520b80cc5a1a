/**
 * Plans a coder's next iteration: where it starts, with what strategy, on which model. Each draw is
 * seeded by the run's seed and the number of tasks so far, so the ledger alone replays every choice.
 */

import { pick, random } from "../../../shared/base/random.ts";
import type { Iteration } from "../../../shared/events/events.ts";
import {
  type Coder,
  coderModels,
  type MeteredModel,
  modelName,
} from "../../../shared/events/settings.ts";
import { coderConduct } from "../../../shared/run/conduct.ts";
import type { Assignment } from "../../../shared/run/kind.ts";
import { coderState, type Node, type RunState, seedNode } from "../../../shared/run/state.ts";
import { kinds } from "../../index.ts";
import { play } from "../state/bandit.ts";
import { findBlocker } from "../state/dead-ends.ts";
import {
  awayFrom,
  FIRST_ISLAND,
  findIsland,
  fitMembers,
  fitnessGain,
  homeIsland,
  SLOW_SHARE,
} from "../state/islands.ts";

type Start = Pick<Iteration, "from" | "island" | "with">;
type Draw = () => number;

/** For a coder whose every strategy is a dead end from where it starts. Nothing blocks it. */
const OWN_CHOICE = "an approach of your own choosing";
/** Home has this many iterations to itself, and then at least a quarter of them. */
const LOYAL_ITERATIONS = 8;
const MOST_AWAY = 0.75;
/** The rewrites that an island starts with. One alone is too often botched. */
const FOUNDERS = 3;
/** A member is this many times as likely to be a parent as the next best, if tried as often. */
const RANK_ODDS = 3;

export function nextIteration(state: RunState, coder: Coder, bestParent: Node): Iteration {
  const draw = random(state.settings.search.seed, state.taskCount);
  const start = startFor(state, coder, bestParent, draw);
  const strategies = strategiesFor(state, coder, start, bestParent);
  return {
    kind: "iteration",
    coderId: coder.id,
    number: coderState(state, coder.id).iterations + 1,
    ...start,
    strategy: play(state.bandit.strategies, strategies, draw) ?? OWN_CHOICE,
    model: play(state.bandit.models, modelsFor(state, coder), draw),
  };
}

/** For a kind that hands out its own work, only the model is left to choose. */
export function assignedIteration(
  state: RunState,
  coder: Coder,
  assignment: Assignment,
): Iteration {
  const draw = random(state.settings.search.seed, state.taskCount);
  return {
    kind: "iteration",
    coderId: coder.id,
    number: coderState(state, coder.id).iterations + 1,
    from: seedNode(state).id,
    island: FIRST_ISLAND,
    ...assignment,
    model: play(state.bandit.models, modelsFor(state, coder), draw),
  };
}

function startFor(state: RunState, coder: Coder, bestParent: Node, draw: Draw): Start {
  const { policy } = state.settings.search;
  if (policy === "independent") {
    const [best] = [coder.id, FIRST_ISLAND]
      .flatMap((name) => fitMembers(state, findIsland(state, name)))
      .toSorted((a, b) => b.fitness - a.fitness);
    return { from: (best?.node ?? bestParent).id, island: coder.id };
  }
  const home = homeIsland(state, bestParent);
  // A script was written with the best version in mind.
  const mayRoam = policy === "islands" && coder.agent.adapter !== "scripted";
  if (!mayRoam || draw() >= MOST_AWAY * awayChance(state, bestParent))
    return { from: bestParent.id, island: home.name };

  const island = pick(awayFrom(state, home), () => 1, draw) ?? home;
  const members = island.pair ?? fitMembers(state, island);
  if (!island.pair && island.name !== FIRST_ISLAND && members.length < FOUNDERS)
    return { from: seedNode(state).id, island: island.name };
  const parent = pick(members, ({ tries }, rank) => RANK_ODDS ** -rank / (1 + tries), draw);
  const partner = island.pair?.find((member) => member !== parent);
  return { from: (parent?.node ?? bestParent).id, island: island.name, with: partner?.node.id };
}

/** From 0 while home is gaining, to 1 once it has stopped or the director has called for an island. */
function awayChance(state: RunState, bestParent: Node): number {
  const { age, pace } = homeIsland(state, bestParent);
  if (["island", "wait"].includes(state.rounds.last?.rung ?? "")) return 1;
  if (age < LOYAL_ITERATIONS) return 0;
  const gained = fitnessGain(state, bestParent);
  return gained > 0 ? 1 / (1 + (pace / (SLOW_SHARE * gained)) ** 4) : 1;
}

export function isFounding(state: RunState, { from, island }: Start): boolean {
  const isNew = state.settings.search.policy === "islands" && island !== FIRST_ISLAND;
  return isNew && from === seedNode(state).id;
}

function strategiesFor(state: RunState, coder: Coder, start: Start, bestParent: Node): string[] {
  const { strategies = {}, foundingStrategy } = kinds[state.kind].search ?? {};
  const isAway =
    state.settings.search.policy === "islands" &&
    start.island !== homeIsland(state, bestParent).name;
  // Rewrites found an island, and a later one would undo what the island is there to find out.
  const usual = Object.keys(strategies).filter(
    (name) => !isAway || (name === foundingStrategy) === isFounding(state, start),
  );
  const barred = barredWork(state, coder)?.strategy;
  return (coder.strategies.length > 0 ? coder.strategies : usual).filter(
    (name) => name !== barred && !findBlocker(state, name, start.from),
  );
}

/** The models that this coder can still call. For one round, the director may choose for it. */
function modelsFor(state: RunState, coder: Coder): string[] {
  const { droppedModels } = coderState(state, coder.id);
  const usable = (models: MeteredModel[]): string[] =>
    models.map(modelName).filter((name) => !droppedModels.includes(name));
  const isEscalated = state.rounds.last?.rung === "escalate";
  const stronger = usable(isEscalated && coder.strongerModel ? [coder.strongerModel] : []);
  const own = usable(coderModels(coder));
  const others = own.filter((name) => name !== barredWork(state, coder)?.model);
  return [stronger, others].find((names) => names.length > 0) ?? own;
}

/** What the watchdog has told the coder to drop. */
function barredWork(state: RunState, coder: Coder): Iteration | undefined {
  const { alarm } = coderConduct(state, coder.id);
  return alarm && alarm.action !== "nudge" ? coderState(state, coder.id).work : undefined;
}
