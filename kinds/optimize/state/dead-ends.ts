/**
 * A dead end says that an approach has lost from certain starting points. Its
 * evidence is verdicts, never an agent's word, and those starting points are its whole scope.
 */

import { comparisonKey, fenced, listed } from "../../../shared/base/text.ts";
import type { DraftOf, Event, Iteration } from "../../../shared/events/events.ts";
import { must } from "../../../shared/run/state.ts";
import { type Attempt, attemptIteration } from "../../../shared/run/work.ts";
import { assess } from "./assess.ts";
import type { Appeal, DeadEnd, DeadEnds, Node, Run } from "./state.ts";

/** The weight of losses at which a declared approach is a dead end without anybody's report. */
const RIPE_WEIGHT = 3;

export function startDeadEnds(): DeadEnds {
  return {
    byId: new Map(),
    active: new Map(),
    losses: new Map(),
    ripe: undefined,
    trials: new Map(),
    rulings: [],
    appeals: new Map(),
  };
}

/** The dead end that blocks this approach from this starting point, if one does. */
export function findBlocker(run: Run, approach: string, from: string): DeadEnd | undefined {
  const deadEnd = run.kindState.deadEnds.active.get(comparisonKey(approach));
  return deadEnd?.scope.has(from) ? deadEnd : undefined;
}

export function findAppeal({ kindState }: Run, { id }: Attempt): Appeal {
  return kindState.deadEnds.appeals.get(id) ?? { challenged: new Set() };
}

/** Whether the coder has a trial, granted and unused, for the approach that it has declared. */
export function hasTrial({ blockedBy, challenging }: Appeal): boolean {
  return challenging !== undefined && challenging === blockedBy;
}

export function listLosses(run: Run, approach: string, from: string): Node[] {
  return run.kindState.deadEnds.losses.get(`${from} ${comparisonKey(approach)}`) ?? [];
}

/**
 * Beating its own starting point is a win for an approach, even where the run has done better. That
 * may be noise, so the same code does not get a second draw at it.
 */
export function isWin(run: Run, node: Node): boolean {
  const { outcome } = assess(run, node);
  return outcome === "gain" || (outcome === "step" && !node.twin && !node.isReopened);
}

/** How much a node tells against its approach. A failure may be a slip, and not the idea's fault. */
export function lossWeight(run: Run, node: Node): number {
  // A twin would count the loss of the node that it copies a second time.
  if (node.twin) return 0;
  const { outcome } = assess(run, node);
  return outcome === "loss" ? 1 : outcome === "failure" ? 0.5 : 0;
}

/** Each loss halves the doubt. */
export function evidenceConfidence(run: Run, evidence: Iterable<Node>): number {
  return 1 - 0.5 ** [...evidence].reduce((sum, node) => sum + lossWeight(run, node), 0);
}

/** One line. Its approach and summary are an agent's words. */
export function describeDeadEnd(run: Run, deadEnd: DeadEnd): string {
  const { id, approach, summary, evidence, scope, overturnedBy } = deadEnd;
  const names = (nodes: Node[]): string =>
    listed(nodes.map(({ number }) => `#${number}`).reverse(), 5);
  const starts = names([...scope].map((from) => must(run.nodes, from)));
  const status = overturnedBy
    ? `overturned by #${overturnedBy.number}`
    : `confidence ${evidenceConfidence(run, evidence).toFixed(2)}`;
  return `${id} ${approach} (from ${starts}; evidence ${names([...evidence])}; ${status}): ${summary}`;
}

export function foldDeadEnds(run: Run, event: Event, attempt: Attempt | undefined): void {
  if (event.type === "node.settled") weigh(run, must(run.nodes, event.nodeId));
  if (event.type === "node.reopened") withdraw(run, must(run.nodes, event.nodeId));
  if (event.type === "finding.recorded") record(run, event);
  if (event.type === "finding.judged") judge(run, event);
  const work = attemptIteration(attempt);
  if (attempt && work) foldAppeal(run, event, attempt, work);
}

function foldAppeal(run: Run, event: Event, attempt: Attempt, work: Iteration): void {
  const { byId, appeals, trials } = run.kindState.deadEnds;
  switch (event.type) {
    case "approach.declared": {
      // Work that is under way is not stopped by a dead end that is found meanwhile.
      const blockedBy = findBlocker(run, event.approach, work.from);
      appeals.set(attempt.id, { ...findAppeal(run, attempt), blockedBy });
      break;
    }
    case "finding.recorded":
      if (comparisonKey(attempt.approach ?? "") === comparisonKey(event.approach))
        attempt.approach = undefined;
      break;
    case "finding.challenged": {
      const deadEnd = must(byId, event.findingId);
      deadEnd.hypotheses.add(comparisonKey(event.hypothesis));
      attempt.approach = deadEnd.approach;
      const challenged = findAppeal(run, attempt).challenged.add(deadEnd);
      appeals.set(attempt.id, { blockedBy: deadEnd, challenging: deadEnd, challenged });
      break;
    }
    case "node.proposed": {
      const appeal = appeals.get(attempt.id);
      if (!appeal?.challenging || !hasTrial(appeal)) break;
      trials.set(must(run.nodes, event.nodeId), appeal.challenging);
      appeal.challenging = undefined;
      break;
    }
    case "attempt.ended":
      appeals.delete(attempt.id);
  }
}

/** Its second verdict takes the place of its first. */
function withdraw({ kindState: { deadEnds } }: Run, node: Node): void {
  const key = `${node.work?.from} ${comparisonKey(node.approach ?? "")}`;
  const others = deadEnds.losses.get(key)?.filter((each) => each !== node);
  if (others) deadEnds.losses.set(key, others);
}

function weigh(run: Run, node: Node): void {
  const { deadEnds } = run.kindState;
  const { work, approach } = node;
  if (!work || approach === undefined) return;
  const weight = lossWeight(run, node);
  const hasWon = isWin(run, node);
  const key = `${work.from} ${comparisonKey(approach)}`;
  const losses = deadEnds.losses.get(key) ?? [];
  if (weight > 0) losses.push(node);
  deadEnds.losses.set(key, hasWon ? [] : losses);

  const blocker = findBlocker(run, approach, work.from);
  const tried = deadEnds.trials.get(node) ?? (hasWon ? blocker : undefined);
  if (tried && !tried.overturnedBy) {
    const ruling = hasWon ? "overturned" : weight > 0 ? "upheld" : "undecided";
    deadEnds.rulings.push({
      type: "finding.judged",
      findingId: tried.id,
      nodeId: node.id,
      ruling,
      isSecond: node.isReopened || undefined,
    });
  }
  // The planner's strategies are too broad to be ruled out by a few losses.
  const isDeclared = approach !== work.strategy;
  if (
    isDeclared &&
    weight > 0 &&
    !blocker &&
    evidenceConfidence(run, losses) >= 1 - 0.5 ** RIPE_WEIGHT
  )
    deadEnds.ripe = [...losses];
}

function record(run: Run, event: DraftOf<"finding.recorded">): void {
  const { deadEnds } = run.kindState;
  const { findingId: id, approach, summary } = event;
  const deadEnd = deadEnds.byId.get(id) ?? {
    ...{ id, approach, summary, overturnedBy: undefined },
    ...{ evidence: new Set<Node>(), scope: new Set<string>(), hypotheses: new Set<string>() },
  };
  if (event.attemptId) deadEnd.summary = summary;
  for (const node of event.evidence.map((nodeId) => must(run.nodes, nodeId))) {
    deadEnd.evidence.add(node);
    if (node.work) deadEnd.scope.add(node.work.from);
  }
  deadEnds.byId.set(id, deadEnd);
  deadEnds.active.set(comparisonKey(approach), deadEnd);
  deadEnds.ripe = undefined;
}

function judge({ kindState: { deadEnds }, nodes }: Run, event: DraftOf<"finding.judged">): void {
  const [deadEnd, node] = [must(deadEnds.byId, event.findingId), must(nodes, event.nodeId)];
  deadEnds.rulings.shift();
  deadEnds.trials.delete(node);
  if (event.ruling === "upheld") deadEnd.evidence.add(node);
  if (event.ruling !== "overturned") return;
  deadEnd.overturnedBy = node;
  deadEnds.active.delete(comparisonKey(deadEnd.approach));
}

/** More evidence against an approach joins the dead end that it already has. */
export function findingIdFor({ kindState: { deadEnds } }: Run, approach: string): string {
  return deadEnds.active.get(comparisonKey(approach))?.id ?? `D${deadEnds.byId.size + 1}`;
}

/** What the latest verdict has made due. */
export function dueFinding(run: Run): DraftOf<"finding.judged" | "finding.recorded"> | undefined {
  const { rulings, ripe } = run.kindState.deadEnds;
  const approach = ripe?.at(-1)?.approach;
  if (rulings[0] || !ripe || approach === undefined) return rulings[0];
  return {
    type: "finding.recorded",
    findingId: findingIdFor(run, approach),
    approach,
    summary: `it lost ${ripe.length} times in a row`,
    evidence: ripe.map(({ id }) => id),
  };
}

export function describeBlockage(run: Run, deadEnd: DeadEnd): string {
  return `this approach is a dead end from your starting point. Name another with declare_approach, or say with challenge_deadend what the earlier tries missed.\n${fenced(describeDeadEnd(run, deadEnd))}`;
}
