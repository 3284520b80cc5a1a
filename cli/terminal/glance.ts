/** The few figures that say how a run of any kind is going. */

import { undecided } from "../../shared/run/approvals.ts";
import type { Headline, RunState } from "../../shared/run/kind.ts";
import { totalCharged } from "../../shared/run/spend.ts";
import { iterationsDone } from "../../shared/run/summary.ts";
import { type Attempt, gatedBy } from "../../shared/run/work.ts";

export interface Glance extends Required<Headline> {
  status: string;
  /** What each live attempt is doing. */
  activities: string[];
  iterations: number;
  spentNanoUsd: number;
  budgetNanoUsd: number;
  undecidedCount: number;
}

export function glanceAt(state: RunState, isLive: boolean): Glance {
  const { headline, climb = [] } = state.kind.presenter.headline(state);
  const going = state.isPausing ? "pausing" : "running";
  return {
    status: state.ending?.status.replace("_", " ") ?? (isLive ? going : "interrupted"),
    headline,
    climb,
    activities: isLive
      ? [...state.attempts.values()].map((each) => describeActivity(state, each))
      : [],
    iterations: iterationsDone(state),
    spentNanoUsd: totalCharged(state.spend),
    budgetNanoUsd: state.settings.budgets.run.nanoUsd,
    undecidedCount: undecided(state).length,
  };
}

function describeActivity(
  { nodes }: RunState,
  { task: { work }, approach, proposals }: Attempt,
): string {
  if (work.kind === "iteration")
    return `${work.coderId}: ${approach ?? (proposals.length > 0 ? "has proposed" : "working")}`;
  if (work.kind === "counsel") return "director: thinking";
  const number = nodes.get(gatedBy(work) ?? "")?.number;
  const subject = number ? ` #${number}` : "";
  if (work.kind === "step") return `gate: ${work.step.name}${subject}`;
  return work.kind === "review" ? `${work.role}: reviewing${subject}` : `fetching${subject}`;
}
