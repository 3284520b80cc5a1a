/**
 * How an island ends. One that will not catch up is sent the run's best parent, and has a few
 * iterations to combine it with its own best. A fresh island then takes its place.
 */

import type { Draft } from "../../../shared/events/events.ts";
import {
  awayFrom,
  fitMembers,
  fitnessGain,
  homeIsland,
  SLOW_SHARE,
  successorName,
} from "../state/islands.ts";
import type { Island, Node, Run } from "../state/state.ts";

/** Iterations before an island is judged, and that it then has for crossovers. */
const YOUTH = 5;
const CROSSINGS = 3;
/** An island lives while this many times its recent gains would close its gap to the best parent. */
const HOPE = 4;

export function dueMigration(run: Run, bestParent: Node): Draft | undefined {
  if (run.settings.search.policy !== "islands") return undefined;
  for (const island of awayFrom(run, homeIsland(run, bestParent))) {
    const { name, age, pace, pair } = island;
    if (age < (pair ? CROSSINGS : YOUTH)) continue;
    const gained = bestGain(run, island);
    const goal = fitnessGain(run, bestParent);
    const isCatchingUp = HOPE * pace > goal - gained && pace > SLOW_SHARE * goal;
    if (isCatchingUp && !pair) continue;
    // One that never beat the user's own node has nothing to bring to a crossover.
    return pair || gained <= 0
      ? { type: "island.founded", island: successorName(island) }
      : { type: "island.migrated", nodeId: bestParent.id, island: name };
  }
  return undefined;
}

/** For the director, which gives up the island whose best is worst. */
export function freshIsland(run: Run, bestParent: Node): Draft {
  const home = homeIsland(run, bestParent);
  const [weakest = home] = awayFrom(run, home).toSorted(
    (a, b) => bestGain(run, a) - bestGain(run, b),
  );
  return { type: "island.founded", island: successorName(weakest) };
}

function bestGain(run: Run, island: Island): number {
  const [best] = fitMembers(run, island);
  return best ? fitnessGain(run, best.node) : 0;
}
