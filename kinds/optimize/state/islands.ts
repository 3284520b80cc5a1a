/**
 * Islands: small populations that grow apart, so that one early success cannot take every try. Home
 * is the island that holds the best parent. Each of the others is founded by rewrites of the user's own
 * node, and judged by its own progress: see migration.ts.
 */

import type { Event } from "../../../shared/events/events.ts";
import {
  type Attempt,
  attemptIteration,
  must,
  type Node,
  type RunState,
  seedNode,
} from "../../../shared/run/state.ts";
import { kinds } from "../../index.ts";

export interface Member {
  node: Node;
  fitness: number;
  /** Iterations on this island that have started from it. */
  tries: number;
}

export interface Island {
  name: string;
  /** Best first. */
  members: Member[];
  /** Iterations finished on it since it was founded, or since its migrant came. */
  age: number;
  /** The fitness that its best has gained, with older gains fading. */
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

export function findIsland({ islands }: RunState, name: string): Island {
  return islands.byName.get(name) ?? { name, members: [], age: 0, pace: 0, pair: undefined };
}

export function homeIsland(state: RunState, bestParent: Node): Island {
  return findIsland(state, bestParent.work?.island ?? FIRST_ISLAND);
}

/** The other islands that are given iterations. Island 2 gives way to 2.1, and that to 2.2. */
export function awayFrom(state: RunState, home: Island): Island[] {
  return Array.from({ length: state.settings.search.islandCount }, (_, index) => `${index + 1}`)
    .map((place) => findIsland(state, state.islands.successors.get(place) ?? place))
    .filter(({ name }) => name !== home.name);
}

/** A node may lose its fitness after it has joined, as a champion that is deposed does. */
export function fitMembers(state: RunState, island: Island): Member[] {
  return island.members.filter(({ node }) => nodeFitness(state, node) !== undefined);
}

/** Its fitness over that of the user's own node. */
export function fitnessGain(state: RunState, node: Node): number {
  return (nodeFitness(state, node) ?? 0) - (nodeFitness(state, seedNode(state)) ?? 0);
}

export function successorName({ name }: Island): string {
  const [place, generation = 0] = name.split(".");
  return `${place}.${Number(generation) + 1}`;
}

function nodeFitness(state: RunState, node: Node): number | undefined {
  return kinds[state.kind].assess(state, node).fitness;
}

export function foldIslands(state: RunState, event: Event, attempt: Attempt | undefined): void {
  const { islands } = state;
  const open = (name: string): Island => {
    islands.byName.set(name, findIsland(state, name));
    return must(islands.byName, name);
  };
  const work = attemptIteration(attempt);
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
    // It joins again at its second verdict, with the fitness that it has then.
    const node = must(state.nodes, event.nodeId);
    const island = open(node.work?.island ?? FIRST_ISLAND);
    island.members = island.members.filter((member) => member.node !== node);
  }
  if (event.type === "island.migrated") {
    const island = open(event.island);
    const node = must(state.nodes, event.nodeId);
    const migrant = { node, fitness: nodeFitness(state, node) ?? 0, tries: 0 };
    island.pair = [migrant, ...island.members.slice(0, 1)];
    island.members = [migrant, ...island.members];
    island.age = 0;
  }
  if (event.type === "island.founded") {
    islands.successors.set(event.island.replace(/\..*/, ""), event.island);
  }
}

function admit(state: RunState, island: Island, node: Node): void {
  const fitness = nodeFitness(state, node);
  if (fitness === undefined || island.members.some((member) => member.node === node)) return;
  island.pace += Math.max(0, fitness - (island.members[0]?.fitness ?? fitness));
  island.members = [...island.members, { node, fitness, tries: 0 }]
    .toSorted((a, b) => b.fitness - a.fitness)
    .slice(0, MEMBERS);
}
