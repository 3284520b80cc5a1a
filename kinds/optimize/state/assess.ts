/** Verdicts in the terms that the engine's search, dead ends and director work in. */

import { found } from "../../../shared/events/steps.ts";
import type { Assessment } from "../../../shared/run/kind.ts";
import { must, type Node } from "../../../shared/run/state.ts";
import { mean } from "../statistics/evidence.ts";
import { baselineNode, findChampion, type Run, rulingOn } from "./state.ts";

const outcomes = {
  baseline: "none",
  better: "gain",
  worse: "loss",
  equivalent: "loss",
  inconclusive: "none",
  failed: "failure",
} as const;

/** Scores under this share of the baseline's count as near zero. */
const SMALLEST_SHARE = 1e-4;

export function assess(run: Run, node: Node): Assessment {
  const { work } = node;
  const verdict = rulingOn(node);
  if (!verdict) return { outcome: "none" };
  if (run.kindState.deposed.has(node.id)) return { outcome: "failure" };
  const score = estimate(run, node);
  if (score === undefined) return { outcome: outcomes[verdict.kind] };
  // Where its parent was its rival too, the verdict has said all that can be said of the two.
  const hasOtherParent = work && "rival" in verdict && verdict.rival !== work.from;
  const parent = hasOtherParent ? estimate(run, must(run.nodes, work.from)) : undefined;
  const isStep = parent !== undefined && signed(run, score) > signed(run, parent);
  const outcome = outcomes[verdict.kind];
  return {
    outcome: outcome === "loss" && isStep ? "step" : outcome,
    fitness: scoreToFitness(run, score),
  };
}

export function hasReached(run: Run, target: number): boolean {
  const { problem, kindState } = run;
  const score = problem.remote?.authority
    ? kindState.tiers.best?.score
    : findChampion(run)?.figures.score;
  return score !== undefined && signed(run, score) >= signed(run, target);
}

/** Like a logarithm, since halving a time is worth the same at any size, but defined through zero. */
function scoreToFitness(run: Run, score: number): number {
  const size = Math.abs(estimate(run, baselineNode(run)) ?? 0);
  return Math.asinh(signed(run, score) / (size > 0 ? size * SMALLEST_SHARE : 1));
}

function signed({ problem }: Run, score: number): number {
  return problem.score.direction === "maximize" ? score : -score;
}

/** Machines drift, so a noisy score is placed by how it stood to its rival's in the same minute. */
function estimate(run: Run, node: Node): number | undefined {
  const verdict = rulingOn(node);
  if (!verdict || verdict.kind === "failed") return undefined;
  const duel = found(node, "dueled");
  if (!duel || duel.pairs.length === 0) return verdict.score;
  const rival = estimate(run, must(run.nodes, duel.rival));
  const own = mean(duel.pairs.map((pair) => pair.challenger));
  const theirs = mean(duel.pairs.map((pair) => pair.champion));
  if (rival === undefined) return own;
  return Math.min(own, theirs, rival) > 0 ? (rival * own) / theirs : rival + own - theirs;
}
