/** Who is champion, and what the run has learnt about its evaluator: the kind's part of the fold. */
import type { Event } from "../../../shared/events/events.ts";
import { found, type Tally } from "../../../shared/events/steps.ts";
import { attemptTaskId, must, type Node, type RunState } from "../../../shared/run/state.ts";
import type { Problem } from "../schemas/problem.ts";
import type { Failure, Figures, Outcome, StepResult, Verdict } from "../schemas/records.ts";
import { isFlaky, withTally } from "../statistics/chance.ts";
import { measureJitter } from "../statistics/duel.ts";
import { learnFromAuthority, spendRation, startTiers, type Tiers } from "./tiers.ts";

export interface Crown {
  node: Node;
  figures: Figures;
}

export interface OptimizeState {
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
  /** By node: how often its launches have failed. */
  tallies: Map<string, Tally[]>;
  /** The commands that are flaky with the baseline, each with the step's outcome that first showed it. */
  flaky: Map<string, Outcome>;
  tiers: Tiers;
}

export type Run = RunState<OptimizeState, Problem>;

/** Noise is pooled over the run's recent duels. */
const JITTER_SAMPLES = 200;

export function startState(): OptimizeState {
  return {
    crowns: [],
    crownings: 0,
    deposed: new Map(),
    lead: undefined,
    duels: 0,
    jitter: [],
    hasVaried: false,
    launches: 0,
    tallies: new Map(),
    flaky: new Map(),
    tiers: startTiers(),
  };
}

export function foldState(run: Run, event: Event): void {
  if (event.type === "attempt.started") {
    const { work } = must(run.tasks, attemptTaskId(event.attemptId));
    if (work.kind === "step" && work.step.name === "duel") run.kindState.duels += 1;
    if (work.kind === "step" && work.step.name === "consult")
      spendRation(run, work.step.nodeId, Date.parse(event.at));
  }
  if (event.type === "attempt.ended" && event.outcome.kind === "done" && event.outcome.result) {
    const result = event.outcome.result as StepResult;
    learn(run, result);
    countFailures(run, result);
    if (result.outcome.kind === "consulted") learnFromAuthority(run, result.outcome);
  }
  if (event.type === "node.reopened" && run.kindState.lead?.node.id === event.nodeId)
    run.kindState.lead = undefined;
  if (event.type === "node.settled") rank(run, must(run.nodes, event.nodeId));
}

function learn({ kindState, problem }: Run, { launches, outcome }: StepResult): void {
  kindState.launches += launches;
  if (outcome.kind === "calibrated") kindState.jitter = outcome.jitter;
  if (outcome.kind === "dueled") {
    const jitter = measureJitter(outcome.pairs, problem.score.direction);
    kindState.jitter = [...kindState.jitter, ...jitter].slice(-JITTER_SAMPLES);
    kindState.hasVaried ||= outcome.varied !== undefined;
    const rival = kindState.crowns.find(({ node }) => node.id === outcome.rival);
    if (rival && outcome.varied === "champion")
      rival.figures = { ...rival.figures, isExact: false };
  }
  if (outcome.kind === "refuted") {
    kindState.deposed.set(outcome.nodeId, outcome.failure);
    kindState.crowns = kindState.crowns.filter(({ node }) => node.id !== outcome.nodeId);
    kindState.lead = undefined;
  }
}

function countFailures({ kindState, problem }: Run, { tallies = [], outcome }: StepResult): void {
  for (const tally of tallies)
    kindState.tallies.set(
      tally.nodeId,
      withTally(kindState.tallies.get(tally.nodeId) ?? [], tally),
    );
  for (const tally of kindState.tallies.get(problem.trees.baseline) ?? []) {
    if (isFlaky(tally) && !kindState.flaky.has(tally.command))
      kindState.flaky.set(tally.command, outcome);
  }
}

function rank(run: Run, node: Node): void {
  const { kindState } = run;
  const verdict = rulingOn(node);
  if (!verdict || verdict.kind === "failed") return;
  const isAgainstChampion =
    ("rival" in verdict ? verdict.rival : undefined) === findChampion(run)?.node.id;
  if (verdict.kind === "baseline" || verdict.kind === "better") {
    const figures = (found(node, "dueled") ?? found(node, "calibrated"))?.figures;
    // Crowning is compare-and-set: only a win over the reigning champion counts.
    if (!isAgainstChampion || !figures)
      throw new Error(`node ${node.id} did not beat the champion`);
    kindState.crowns.push({ node, figures });
    kindState.crownings += verdict.kind === "better" ? 1 : 0;
    kindState.lead = undefined;
    return;
  }
  // A lead's own lean was lucky as often as not, so its child need only stay ahead of the champion.
  const toBeat = node.work?.from === kindState.lead?.node.id ? 0 : (kindState.lead?.lean ?? 0);
  if (isAgainstChampion && (verdict.lean ?? 0) > toBeat)
    kindState.lead = { node, lean: verdict.lean ?? 0 };
}

/** The run's result. With two tiers that is what the authority has confirmed, and not the gate's champion. */
export function findResult(run: Run): Crown | undefined {
  const { crowns, tiers } = run.kindState;
  if (!run.problem.remote?.authority) return findChampion(run);
  const confirmed = tiers.readings.filter(
    ({ ruling }) => ruling === "first" || ruling === "better",
  );
  return crowns.findLast((crown) => confirmed.some(({ node }) => node === crown.node)) ?? crowns[0];
}

export function findChampion(run: Run): Crown | undefined {
  return run.kindState.crowns.at(-1);
}

/** The commands with which the baseline has both passed and failed. */
export function listFlakes({ kindState, problem }: Run): Tally[] {
  return (kindState.tallies.get(problem.trees.baseline) ?? []).filter(isFlaky);
}

/** Every coder is a script. A run with no iterations is not one, but a validation. */
export function isRehearsal({ settings: { coders, policies } }: Run): boolean {
  return policies.maxIterations !== 0 && coders.every(({ agent }) => agent.adapter === "scripted");
}

export function baselineNode(run: Run): Node {
  return must(run.nodes, run.problem.trees.baseline);
}

/** The ledger's types span every kind, and a run holds only its own. */
export function rulingOn(node: Node): Verdict | undefined {
  return node.verdict as Verdict | undefined;
}
