/** Who is champion: the kind's part of the fold. */
import type { Event } from "../../ledger/events.ts";
import { must, type Node, type RunState } from "../../run/state.ts";

export interface Crown {
  node: Node;
  score: number;
}

export interface Standing {
  /** The baseline, then each crowning. The last is the champion. */
  crowns: Crown[];
  launches: number;
}

export type Run = RunState<Standing>;

export function foldStanding({ standing, nodes }: Run, event: Event): void {
  if (event.type === "attempt.ended" && event.outcome.kind === "done") {
    standing.launches += event.outcome.result?.launches ?? 0;
  }
  if (event.type !== "node.settled") return;
  const { verdict } = event;
  if (verdict.kind !== "baseline" && verdict.kind !== "better") return;
  // Crowning is compare-and-set: only a win over the reigning champion counts.
  const rival = verdict.kind === "better" ? verdict.rival : undefined;
  if (rival !== standing.crowns.at(-1)?.node.id) {
    throw new Error(`node ${event.nodeId} was crowned over one that is not the champion`);
  }
  standing.crowns.push({ node: must(nodes, event.nodeId), score: verdict.score });
}

export function championOf(run: Run): Crown | undefined {
  return run.standing.crowns.at(-1);
}
