/**
 * One lane for each kind of consumer, so that none can starve another. `seat` is for outside agents,
 * `remote` for commands that run outside any sandbox, and `review` for a worker's part in the gate,
 * which coders wait on. A task that needs a vendor's key has that key's lane, so only a worker that
 * holds the key sees it.
 */
export type Lane =
  "cpu" | "timed" | "seat" | "remote" | `gpu-${string}` | Pool | `${Pool}-${string}`;

/** A worker has seats for each. */
export type Pool = "agent" | "review";

export function workerLane(pool: Pool, keyVariable: string | undefined): Lane {
  return keyVariable ? `${pool}-${keyVariable}` : pool;
}

/** Undefined if the lane is not a worker's. */
export function parseWorkerLane(lane: string): { keyVariable: string | undefined } | undefined {
  const match = /^(?:agent|review)(?:-(.+))?$/.exec(lane);
  return match ? { keyVariable: match[1] } : undefined;
}
