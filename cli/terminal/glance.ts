/** The few figures that say how a run of any kind is going. */

import { promotedOf } from "../../shared/kinds/explore/assign.ts";
import type { Run as ExploreRun } from "../../shared/kinds/explore/standing.ts";
import { summary } from "../../shared/kinds/optimize/result.ts";
import { found, type Run as OptimizeRun, resultOf } from "../../shared/kinds/optimize/standing.ts";
import { formatGain } from "../../shared/kinds/optimize/wording.ts";
import type { Run as VerifyRun } from "../../shared/kinds/verify/standing.ts";
import { surveyOf } from "../../shared/kinds/verify/survey.ts";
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
  if (state.kind === "verify") return claimsOf(state as VerifyRun);
  return state.kind === "explore" ? designsOf(state as ExploreRun) : scoresOf(state as OptimizeRun);
}

function claimsOf({ standing }: VerifyRun): string {
  const counts = Object.entries(surveyOf(standing).counts).filter(([, count]) => count > 0);
  return counts.map(([status, count]) => `${count} ${status}`).join(", ") || "no claims yet";
}

function designsOf(run: ExploreRun): string {
  const promoted = promotedOf(run);
  return (
    plural(run.standing.designs.size, "design") + (promoted ? `, ${promoted.id} promoted` : "")
  );
}

function scoresOf(run: OptimizeRun): string {
  const { metric, direction } = run.problem.score;
  const { baseline_score: from, champion_score: to } = summary(run);
  if (typeof from !== "number" || typeof to !== "number") return "no score yet";
  if (from === to) return `${metric} ${short(from)}`;
  // Once there is a certificate its gain is shown, so that the bar and the summary agree.
  const champion = resultOf(run);
  const certified = champion && found(champion.node, "certified")?.gain;
  const rough = direction === "minimize" ? from / to : to / from;
  const ratio = certified?.scale === "ratio" ? certified.mid : rough;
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
