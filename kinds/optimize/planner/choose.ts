/**
 * Plans a coder's next iteration: where it starts, with what strategy, on which model. Each draw is
 * seeded by the run's seed and the number of tasks so far, so the ledger alone replays every choice.
 */

import { pick } from "../../../shared/base/random.ts";
import type { Draft, Iteration } from "../../../shared/events/events.ts";
import type { Coder } from "../../../shared/events/settings.ts";
import { play } from "../../../shared/run/bandit.ts";
import {
  barredWork,
  chooseModel,
  drawsForNextTask,
  FIRST_ISLAND,
  nextIteration,
} from "../../../shared/run/planning.ts";
import { seedNode } from "../../../shared/run/state.ts";
import { findBlocker } from "../state/dead-ends.ts";
import {
  awayFrom,
  findIsland,
  fitMembers,
  fitnessGain,
  homeIsland,
  SLOW_SHARE,
} from "../state/islands.ts";
import type { Node, Run } from "../state/state.ts";

type Start = Pick<Iteration, "from" | "island" | "with">;
type Draw = () => number;

/** The approaches that the planner hands out unless the user names others, each with its words. */
export const strategies: Record<string, string> = {
  refine: "Keep the design. Find the part that holds the score back most, and improve that part.",
  rethink: "Replace the core algorithm or data representation with one of a different kind.",
  tune: "Keep the logic. Adjust its constants, sizes, thresholds and the order of its steps.",
};
/** The one of them that starts afresh, with which an island is founded. */
const FOUNDING_STRATEGY = "rethink";
/** For a coder whose every strategy is a dead end from where it starts. Nothing blocks it. */
const OWN_CHOICE = "an approach of your own choosing";
/** The best parent's island gets all of its first so many iterations, and then at least a quarter. */
const LOYAL_ITERATIONS = 8;
const MOST_AWAY = 0.75;
/** The rewrites that an island starts with. One alone is too often botched. */
const FOUNDERS = 3;
/** A member is this many times as likely to be a parent as the next best, if tried as often. */
const RANK_ODDS = 3;

export function chooseIteration(run: Run, coder: Coder, bestParent: Node): Draft {
  const draw = drawsForNextTask(run);
  const start = startFor(run, coder, bestParent, draw);
  const names = strategiesFor(run, coder, start, bestParent);
  const strategy = play(run.kindState.strategies.arms, names, draw) ?? OWN_CHOICE;
  // For one round, the director may choose the model.
  const isEscalated = run.rounds.last?.rung === "escalate";
  const preferred = isEscalated && coder.strongerModel ? [coder.strongerModel] : [];
  const model = chooseModel(run, coder, draw, preferred);
  return nextIteration(run, coder, { ...start, strategy, model });
}

function startFor(run: Run, coder: Coder, bestParent: Node, draw: Draw): Start {
  const { policy } = run.settings.search;
  if (policy === "independent") {
    const [best] = [coder.id, FIRST_ISLAND]
      .flatMap((name) => fitMembers(run, findIsland(run, name)))
      .toSorted((a, b) => b.fitness - a.fitness);
    return { from: (best?.node ?? bestParent).id, island: coder.id };
  }
  const home = homeIsland(run, bestParent);
  // A script was written with the best version in mind.
  const mayRoam = policy === "islands" && coder.agent.adapter !== "scripted";
  if (!mayRoam || draw() >= MOST_AWAY * awayChance(run, bestParent))
    return { from: bestParent.id, island: home.name };

  const island = pick(awayFrom(run, home), () => 1, draw) ?? home;
  const members = island.pair ?? fitMembers(run, island);
  if (!island.pair && island.name !== FIRST_ISLAND && members.length < FOUNDERS)
    return { from: seedNode(run).id, island: island.name };
  const parent = pick(members, ({ tries }, rank) => RANK_ODDS ** -rank / (1 + tries), draw);
  const partner = island.pair?.find((member) => member !== parent);
  return { from: (parent?.node ?? bestParent).id, island: island.name, with: partner?.node.id };
}

/** From 0 while home is gaining, to 1 once it has stopped or the director has called for an island. */
function awayChance(run: Run, bestParent: Node): number {
  const { age, pace } = homeIsland(run, bestParent);
  if (["island", "wait"].includes(run.rounds.last?.rung ?? "")) return 1;
  if (age < LOYAL_ITERATIONS) return 0;
  const gained = fitnessGain(run, bestParent);
  return gained > 0 ? 1 / (1 + (pace / (SLOW_SHARE * gained)) ** 4) : 1;
}

export function isFounding(run: Run, { from, island }: Start): boolean {
  const isNew = run.settings.search.policy === "islands" && island !== FIRST_ISLAND;
  return isNew && from === seedNode(run).id;
}

function strategiesFor(run: Run, coder: Coder, start: Start, bestParent: Node): string[] {
  const isAway =
    run.settings.search.policy === "islands" && start.island !== homeIsland(run, bestParent).name;
  // Rewrites found an island, and a later one would undo what the island is there to find out.
  const usual = Object.keys(strategies).filter(
    (name) => !isAway || (name === FOUNDING_STRATEGY) === isFounding(run, start),
  );
  const barred = barredWork(run, coder)?.strategy;
  return (coder.strategies.length > 0 ? coder.strategies : usual).filter(
    (name) => name !== barred && !findBlocker(run, name, start.from),
  );
}
