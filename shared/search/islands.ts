/**
 * Islands: small populations that grow apart, so that one early success cannot take every try. Home
 * is the island that holds the front. Each of the others is founded by rewrites of the user's own
 * node, and judged by its own progress: see migration.ts.
 */
import { kinds } from "../kinds/kinds.ts";
import type { Event } from "../ledger/events.ts";
import { type Attempt, iterationOf, must, type Node, type RunState, seedOf } from "../run/state.ts";

export interface Member {
  node: Node;
  merit: number;
  /** Iterations on this island that have started from it. */
  tries: number;
}

export interface Island {
  name: string;
  /** Best first. */
  members: Member[];
  /** Iterations finished on it since it was founded, or since its migrant came. */
  age: number;
  /** The merit that its best has gained, with older gains fading. */
  pace: number;
  /** Its migrant and its own best, once a migrant has come. From then on it only crosses the two. */
  pair: Member[] | undefined;
}

export interface Islands {
  byName: Map<string, Island>;
  /** The latest islands to be founded, each under the name of the first that stood in its place. */
  successors: Map<string, string>;
}

export const FIRST_ISLAND = "1";
/** An island is slow when its recent gains are this share of all that the run has gained. */
export const SLOW_SHARE = 0.02;
const MEMBERS = 8;
/** What is left of a gain after one more iteration. */
const FADE = 0.92;

export function startIslands(): Islands {
  return { byName: new Map(), successors: new Map() };
}

export function islandOf({ islands }: RunState, name: string): Island {
  return islands.byName.get(name) ?? { name, members: [], age: 0, pace: 0, pair: undefined };
}

export function homeOf(state: RunState, front: Node): Island {
  return islandOf(state, front.work?.island ?? FIRST_ISLAND);
}

/** The other islands that are given iterations. Island 2 gives way to 2.1, and that to 2.2. */
export function awayFrom(state: RunState, home: Island): Island[] {
  return Array.from({ length: state.settings.search.islandCount }, (_, index) => `${index + 1}`)
    .map((place) => islandOf(state, state.islands.successors.get(place) ?? place))
    .filter(({ name }) => name !== home.name);
}

/** A node may lose its merit after it has joined, as a champion that is deposed does. */
export function membersOf(state: RunState, island: Island): Member[] {
  return island.members.filter(({ node }) => meritOf(state, node) !== undefined);
}

/** Its merit over that of the user's own node. */
export function gainOf(state: RunState, node: Node): number {
  return (meritOf(state, node) ?? 0) - (meritOf(state, seedOf(state)) ?? 0);
}

export function successorOf({ name }: Island): string {
  const [place, generation = 0] = name.split(".");
  return `${place}.${Number(generation) + 1}`;
}

function meritOf(state: RunState, node: Node): number | undefined {
  return kinds[state.kind].assess(state, node).merit;
}

export function foldIslands(state: RunState, event: Event, attempt: Attempt | undefined): void {
  const { islands } = state;
  const open = (name: string): Island => {
    islands.byName.set(name, islandOf(state, name));
    return must(islands.byName, name);
  };
  const work = iterationOf(attempt);
  if (event.type === "task.planned" && event.work.kind === "iteration") {
    const { from, island } = event.work;
    const parent = open(island).members.find(({ node }) => node.id === from);
    if (parent) parent.tries += 1;
  }
  if (event.type === "attempt.ended" && work && ["done", "killed"].includes(event.outcome.kind)) {
    open(work.island).age += 1;
    open(work.island).pace *= FADE;
  }
  if (event.type === "node.settled") {
    // The user's own node, and an earlier run's result, have no iteration behind them.
    const node = must(state.nodes, event.nodeId);
    admit(state, open(node.work?.island ?? FIRST_ISLAND), node);
  }
  if (event.type === "node.reopened") {
    // It joins again at its second verdict, with the merit that it has then.
    const node = must(state.nodes, event.nodeId);
    const island = open(node.work?.island ?? FIRST_ISLAND);
    island.members = island.members.filter((member) => member.node !== node);
  }
  if (event.type === "island.migrated") {
    const island = open(event.island);
    const node = must(state.nodes, event.nodeId);
    const migrant = { node, merit: meritOf(state, node) ?? 0, tries: 0 };
    island.pair = [migrant, ...island.members.slice(0, 1)];
    island.members = [migrant, ...island.members];
    island.age = 0;
  }
  if (event.type === "island.founded") {
    islands.successors.set(event.island.replace(/\..*/, ""), event.island);
  }
}

function admit(state: RunState, island: Island, node: Node): void {
  const merit = meritOf(state, node);
  if (merit === undefined || island.members.some((member) => member.node === node)) return;
  island.pace += Math.max(0, merit - (island.members[0]?.merit ?? merit));
  island.members = [...island.members, { node, merit, tries: 0 }]
    .toSorted((a, b) => b.merit - a.merit)
    .slice(0, MEMBERS);
}
