/** Who is champion, and what the run has learnt about its evaluator: the kind's part of the fold. */
import type { Event } from "../../ledger/events.ts";
import { must, type Node, type RunState, taskIdOf } from "../../run/state.ts";
import { found } from "../steps.ts";
import { jitterOf } from "./duel.ts";
import type { Problem } from "./problem.ts";
import type { Failure, Figures, StepResult, Verdict } from "./schemas.ts";
import { learnFromAuthority, spendRation, startTiers, type Tiers } from "./tiers.ts";

export interface Crown {
  node: Node;
  figures: Figures;
}

export interface Standing {
  /** The baseline, then each crowning that still stands. The last is the champion. */
  crowns: Crown[];
  crownings: number;
  /** Champions that failed when they were launched again. */
  deposed: Map<string, Failure>;
  /** Looks better than the champion, but too little to prove. Coders build on it. */
  lead: { node: Node; lean: number } | undefined;
  /** Duels begun. Each one, finished or not, spends a share of the error allowance. */
  duels: number;
  jitter: number[];
  /** Some score that was expected to repeat has not. */
  hasVaried: boolean;
  launches: number;
  tiers: Tiers;
}

export type Run = RunState<Standing, Problem>;

/** Noise is pooled over the run's recent duels. */
const JITTER_SAMPLES = 200;

export function startStanding(): Standing {
  return {
    crowns: [],
    crownings: 0,
    deposed: new Map(),
    lead: undefined,
    duels: 0,
    jitter: [],
    hasVaried: false,
    launches: 0,
    tiers: startTiers(),
  };
}

export function foldStanding(run: Run, event: Event): void {
  if (event.type === "attempt.started") {
    const { work } = must(run.tasks, taskIdOf(event.attemptId));
    if (work.kind === "step" && work.step.name === "duel") run.standing.duels += 1;
    if (work.kind === "step" && work.step.name === "consult")
      spendRation(run, work.step.nodeId, Date.parse(event.at));
  }
  if (event.type === "attempt.ended" && event.outcome.kind === "done" && event.outcome.result) {
    const result = event.outcome.result as StepResult;
    learn(run, result);
    if (result.outcome.kind === "consulted") learnFromAuthority(run, result.outcome);
  }
  if (event.type === "node.settled") rank(run, must(run.nodes, event.nodeId));
}

function learn({ standing, problem }: Run, { launches, outcome }: StepResult): void {
  standing.launches += launches;
  if (outcome.kind === "calibrated") standing.jitter = outcome.jitter;
  if (outcome.kind === "dueled") {
    const jitter = jitterOf(outcome.pairs, problem.score.direction);
    standing.jitter = [...standing.jitter, ...jitter].slice(-JITTER_SAMPLES);
    standing.hasVaried ||= outcome.varied !== undefined;
    const rival = standing.crowns.find(({ node }) => node.id === outcome.rival);
    if (rival && outcome.varied === "champion")
      rival.figures = { ...rival.figures, isExact: false };
  }
  if (outcome.kind === "refuted") {
    standing.deposed.set(outcome.nodeId, outcome.failure);
    standing.crowns = standing.crowns.filter(({ node }) => node.id !== outcome.nodeId);
    standing.lead = undefined;
  }
}

function rank(run: Run, node: Node): void {
  const { standing } = run;
  const verdict = rulingOn(node);
  if (!verdict || verdict.kind === "failed") return;
  const isAgainstChampion =
    ("rival" in verdict ? verdict.rival : undefined) === championOf(run)?.node.id;
  if (verdict.kind === "baseline" || verdict.kind === "better") {
    const figures = (found(node, "dueled") ?? found(node, "calibrated"))?.figures;
    // Crowning is compare-and-set: only a win over the reigning champion counts.
    if (!isAgainstChampion || !figures)
      throw new Error(`node ${node.id} did not beat the champion`);
    standing.crowns.push({ node, figures });
    standing.crownings += verdict.kind === "better" ? 1 : 0;
    standing.lead = undefined;
    return;
  }
  // A lead's own lean was lucky as often as not, so its child need only stay ahead of the champion.
  const toBeat = node.work?.from === standing.lead?.node.id ? 0 : (standing.lead?.lean ?? 0);
  if (isAgainstChampion && (verdict.lean ?? 0) > toBeat)
    standing.lead = { node, lean: verdict.lean ?? 0 };
}

/** The run's result. With two tiers that is what the authority has confirmed, and not the gate's champion. */
export function resultOf(run: Run): Crown | undefined {
  const { crowns, tiers } = run.standing;
  if (!run.problem.remote?.authority) return championOf(run);
  const confirmed = tiers.readings.filter(
    ({ ruling }) => ruling === "first" || ruling === "better",
  );
  return crowns.findLast((crown) => confirmed.some(({ node }) => node === crown.node)) ?? crowns[0];
}

export function championOf(run: Run): Crown | undefined {
  return run.standing.crowns.at(-1);
}

export function baselineOf(run: Run): Node {
  return must(run.nodes, run.problem.trees.baseline);
}

/** The ledger's types span every kind, and a run holds only its own. */
export function rulingOn(node: Node): Verdict | undefined {
  return node.verdict as Verdict | undefined;
}
