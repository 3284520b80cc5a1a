/** Where a new design comes from. Another planner is one more entry here, and changes no design's contract. */
import type { Method } from "../schemas/records.ts";

/** A design that is past the gate with no veto, and is shallow enough to build on. */
export interface Parent {
  id: string;
  branch: string;
  sources: ReadonlySet<string>;
}

export interface Field {
  method: Method;
  /** Designs started so far, and how many of them are still under way. */
  started: number;
  active: number;
  /** The best first. */
  pool: Parent[];
  /** The newest last. */
  order: string[];
}

/** Undefined to wait for those that are under way. */
export type Planner = (field: Field) => { branch: string; parents: Parent[] } | undefined;

export const planners: Record<Method["planner"], Planner> = { "fixed-v1": diverseParents, serial };

/** Each branch starts with a root. Then come a crossing, a child and a new root, in turn. */
function diverseParents({
  method: { branches },
  started,
  active,
  pool,
}: Field): ReturnType<Planner> {
  const root = { branch: branches[started % branches.length] ?? "", parents: [] };
  const turn = started - branches.length;
  if (turn < 0) return root;
  if (turn === 0 && active > 0) return undefined;
  const [best] = pool;
  if (!best || turn % 3 === 2) return root;
  const rival = pool.find(({ branch }) => branch !== best.branch);
  if (turn % 3 === 0) return { branch: best.branch, parents: rival ? [best, rival] : [best] };
  const kept = [best, ...(rival ? [rival] : [])];
  const apart = ({ sources }: Parent): number =>
    Math.min(...kept.map((other) => 1 - overlap(sources, other.sources)));
  const [diverse = rival ?? best] = pool
    .filter((each) => !kept.includes(each))
    .toSorted((a, b) => apart(b) - apart(a));
  return { branch: diverse.branch, parents: [diverse] };
}

/** One chain: each design builds on the last that can be built on. */
function serial({ method, active, pool, order }: Field): ReturnType<Planner> {
  if (active > 0) return undefined;
  const [last] = pool.toSorted((a, b) => order.indexOf(b.id) - order.indexOf(a.id));
  return { branch: method.branches[0] ?? "", parents: last ? [last] : [] };
}

/** Jaccard's index. */
export function overlap(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  return a.intersection(b).size / Math.max(1, a.union(b).size);
}
