/** How an island ends. One that will not catch up takes in the front, to cross with, and then gives way. */
import type { Draft } from "../ledger/events.ts";
import type { Node, RunState } from "../run/state.ts";
import {
  awayFrom,
  gainOf,
  homeOf,
  type Island,
  membersOf,
  SLOW_SHARE,
  successorOf,
} from "./islands.ts";

/** Iterations before an island is judged, and that it then has for crossovers. */
const YOUTH = 5;
const CROSSINGS = 3;
/** An island lives while this many times its recent gains would close its gap to the front. */
const HOPE = 4;

export function dueMigration(state: RunState, front: Node): Draft | undefined {
  if (state.settings.search.policy !== "islands") return undefined;
  for (const island of awayFrom(state, homeOf(state, front))) {
    const { name, age, pace, pair } = island;
    if (age < (pair ? CROSSINGS : YOUTH)) continue;
    const gained = bestGainOf(state, island);
    const goal = gainOf(state, front);
    const isCatchingUp = HOPE * pace > goal - gained && pace > SLOW_SHARE * goal;
    if (isCatchingUp && !pair) continue;
    // One that never beat the user's own node has nothing to bring to a crossover.
    return pair || gained <= 0
      ? { type: "island.founded", island: successorOf(island) }
      : { type: "island.migrated", nodeId: front.id, island: name };
  }
  return undefined;
}

/** For the director, which gives up the island whose best is worst. */
export function freshIsland(state: RunState, front: Node): Draft {
  const home = homeOf(state, front);
  const [weakest = home] = awayFrom(state, home).toSorted(
    (a, b) => bestGainOf(state, a) - bestGainOf(state, b),
  );
  return { type: "island.founded", island: successorOf(weakest) };
}

function bestGainOf(state: RunState, island: Island): number {
  const [best] = membersOf(state, island);
  return best ? gainOf(state, best.node) : 0;
}
