/** The few figures that say how a run of any kind is going. */
import type { Run as ExploreRun } from "../../shared/kinds/explore/standing.ts";
import { kinds } from "../../shared/kinds/kinds.ts";
import type { Run as OptimizeRun } from "../../shared/kinds/optimize/standing.ts";
import { formatGain } from "../../shared/kinds/optimize/wording.ts";
import type { Run as VerifyRun } from "../../shared/kinds/verify/standing.ts";
import { tally } from "../../shared/kinds/verify/wording.ts";
import { undecided } from "../../shared/run/approvals.ts";
import { totalCharged } from "../../shared/run/spend.ts";
import { type Attempt, gatedBy, type RunState } from "../../shared/run/state.ts";
import { iterationsDone } from "../../shared/run/summary.ts";
import { plural } from "../../shared/text.ts";

export interface Glance {
  status: string;
  /** The result so far, in a few words. */
  headline: string;
  /** For the baseline and each champion since: how far it had come, from 0 to 1. */
  climb: number[];
  /** What each live attempt is doing. */
  activities: string[];
  iterations: number;
  spentNanoUsd: number;
  budgetNanoUsd: number;
  undecidedCount: number;
}

export function glanceAt(state: RunState, isLive: boolean): Glance {
  const going = state.isPausing ? "pausing" : "running";
  return {
    status: state.ending?.status.replace("_", " ") ?? (isLive ? going : "interrupted"),
    headline: headlineOf(state),
    climb: state.kind === "optimize" ? climbOf(state as OptimizeRun) : [],
    activities: isLive ? [...state.attempts.values()].map((each) => activityOf(state, each)) : [],
    iterations: iterationsDone(state),
    spentNanoUsd: totalCharged(state.spend),
    budgetNanoUsd: state.settings.budgets.run.nanoUsd,
    undecidedCount: undecided(state).length,
  };
}

function headlineOf(state: RunState): string {
  if (state.kind === "verify") return tally(state as VerifyRun);
  if (state.kind === "explore")
    return plural((state as ExploreRun).standing.designs.size, "design");
  const { metric, direction } = (state as OptimizeRun).problem.score;
  const { baseline_score: from, champion_score: to } = kinds[state.kind].summary(state);
  if (typeof from !== "number" || typeof to !== "number") return "no score yet";
  if (from === to) return `${metric} ${short(from)}`;
  const ratio = direction === "minimize" ? from / to : to / from;
  const gain = from > 0 && to > 0 && ratio > 1 ? ` (${formatGain(ratio, direction)})` : "";
  return `${metric} ${short(from)} → ${short(to)}${gain}`;
}

function short(score: number): number {
  return Number.isInteger(score) ? score : Number(score.toPrecision(4));
}

function climbOf({ standing }: OptimizeRun): number[] {
  const scores = standing.crowns.map(({ figures }) => figures.score);
  const [first = 0, last = 0] = [scores[0], scores.at(-1)];
  if (first === last) return [];
  return scores.map((score) => Math.min(1, Math.max(0, (score - first) / (last - first))));
}

function activityOf({ nodes }: RunState, { task: { work }, approach, proposals }: Attempt): string {
  if (work.kind === "iteration")
    return `${work.coderId}: ${approach ?? (proposals.length > 0 ? "has proposed" : "working")}`;
  if (work.kind === "counsel") return "director: thinking";
  const number = nodes.get(gatedBy(work) ?? "")?.number;
  const subject = number ? ` #${number}` : "";
  if (work.kind === "step") return `gate: ${work.step.name}${subject}`;
  return work.kind === "review" ? `${work.role}: reviewing${subject}` : `fetching${subject}`;
}
