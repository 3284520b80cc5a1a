/**
 * Islands: small populations that grow apart, so that one early success cannot take every try. Home
 * is the island that holds the best parent. Each of the others is founded by rewrites of the user's own
 * node, and judged by its own progress: see migration.ts.
 */

import type { Event } from "../../../shared/events/events.ts";
import { FIRST_ISLAND } from "../../../shared/run/planning.ts";
import { must, seedNode } from "../../../shared/run/state.ts";
import { type Attempt, attemptIteration } from "../../../shared/run/work.ts";
import { assess } from "./assess.ts";
import type { Island, Islands, Member, Node, Run } from "./state.ts";

/** An island is slow when its recent gains are this share of all that the run has gained. */
export const SLOW_SHARE = 0.02;
const MEMBERS = 8;
/** What is left of a gain after one more iteration. */
const FADE = 0.92;

export function startIslands(): Islands {
  return { byName: new Map(), successors: new Map() };
}

export function findIsland({ kindState: { islands } }: Run, name: string): Island {
  return islands.byName.get(name) ?? { name, members: [], age: 0, pace: 0, pair: undefined };
}

export function homeIsland(run: Run, bestParent: Node): Island {
  return findIsland(run, bestParent.work?.island ?? FIRST_ISLAND);
}

/** The other islands that are given iterations. Island 2 gives way to 2.1, and that to 2.2. */
export function awayFrom(run: Run, home: Island): Island[] {
  return Array.from({ length: run.settings.search.islandCount }, (_, index) => `${index + 1}`)
    .map((place) => findIsland(run, run.kindState.islands.successors.get(place) ?? place))
    .filter(({ name }) => name !== home.name);
}

/** A node may lose its fitness after it has joined, as a champion that is deposed does. */
export function fitMembers(run: Run, island: Island): Member[] {
  return island.members.filter(({ node }) => nodeFitness(run, node) !== undefined);
}

/** Its fitness over that of the user's own node. */
export function fitnessGain(run: Run, node: Node): number {
  return (nodeFitness(run, node) ?? 0) - (nodeFitness(run, seedNode(run)) ?? 0);
}

export function successorName({ name }: Island): string {
  const [place, generation = 0] = name.split(".");
  return `${place}.${Number(generation) + 1}`;
}

function nodeFitness(run: Run, node: Node): number | undefined {
  return assess(run, node).fitness;
}

export function foldIslands(run: Run, event: Event, attempt: Attempt | undefined): void {
  const { islands } = run.kindState;
  const open = (name: string): Island => {
    islands.byName.set(name, findIsland(run, name));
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
    const node = must(run.nodes, event.nodeId);
    admit(run, open(node.work?.island ?? FIRST_ISLAND), node);
  }
  if (event.type === "node.reopened") {
    // It joins again at its second verdict, with the fitness that it has then.
    const node = must(run.nodes, event.nodeId);
    const island = open(node.work?.island ?? FIRST_ISLAND);
    island.members = island.members.filter((member) => member.node !== node);
  }
  if (event.type === "island.migrated") {
    const island = open(event.island);
    const node = must(run.nodes, event.nodeId);
    const migrant = { node, fitness: nodeFitness(run, node) ?? 0, tries: 0 };
    island.pair = [migrant, ...island.members.slice(0, 1)];
    island.members = [migrant, ...island.members];
    island.age = 0;
  }
  if (event.type === "island.founded") {
    islands.successors.set(event.island.replace(/\..*/, ""), event.island);
  }
}

function admit(run: Run, island: Island, node: Node): void {
  const fitness = nodeFitness(run, node);
  if (fitness === undefined || island.members.some((member) => member.node === node)) return;
  island.pace += Math.max(0, fitness - (island.members[0]?.fitness ?? fitness));
  island.members = [...island.members, { node, fitness, tries: 0 }]
    .toSorted((a, b) => b.fitness - a.fitness)
    .slice(0, MEMBERS);
}
