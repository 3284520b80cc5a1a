/** A run that was told to stop waits for the model calls that it has already paid for. */

import type { Event } from "../events/events.ts";
import type { RunState } from "./kind.ts";
import type { Stopping } from "./oversight.ts";
import { must } from "./state.ts";

/** How long an agent then has to submit the edits in its last reply. */
const HAND_IN_MS = 5_000;

export function foldStopping(state: RunState, event: Event): void {
  const settledAtMs = state.clock.latestMs;
  if (event.type === "run.resumed") state.stopping = undefined;
  if (event.type === "run.stopping") {
    const attemptIds = [...state.spend.open.values()].map(({ attemptId }) => attemptId);
    state.stopping = { attemptIds, settledAtMs };
  }
  if (state.stopping && event.type === "call.settled") state.stopping.settledAtMs = settledAtMs;
}

/** What was submitted stays in the ledger, and is judged after a resume. */
export function isReadyToStop(state: RunState, stopping: Stopping, nowMs: number): boolean {
  if (state.spend.open.size > 0) return false;
  const hasHandedIn = (attemptId: string): boolean =>
    state.attempts
      .get(attemptId)
      ?.proposals.some((id) => state.unsettled.has(must(state.nodes, id))) ?? true;
  return stopping.attemptIds.every(hasHandedIn) || nowMs - stopping.settledAtMs >= HAND_IN_MS;
}
