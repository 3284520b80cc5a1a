/**
 * One lane for each kind of consumer, so that none can starve another. `seat` is for outside agents,
 * and `remote` for commands that run outside any sandbox.
 * A task that needs a vendor's key has that key's lane, so only a worker that holds the key sees it.
 */
export type Lane =
  "cpu" | "timed" | "seat" | "remote" | `gpu-${string}` | "agent" | `agent-${string}`;

export function agentLane(keyVariable: string | undefined): Lane {
  return keyVariable ? `agent-${keyVariable}` : "agent";
}
