/**
 * Dead ends and notes. A dead end says that an approach has lost from certain starting points. Its
 * evidence is verdicts, never an agent's word, and those starting points are its whole scope.
 */

import { comparisonKey, listed } from "../../../shared/base/text.ts";
import type { DraftOf, Event } from "../../../shared/events/events.ts";
import {
  type Attempt,
  attemptIteration,
  must,
  type Node,
  type RunState,
} from "../../../shared/run/state.ts";
import { kinds } from "../../index.ts";

export interface DeadEnd {
  id: string;
  approach: string;
  summary: string;
  evidence: Set<Node>;
  scope: Set<string>;
  /** The challenges made so far, each as `keyOf` gives it. */
  hypotheses: Set<string>;
  overturnedBy: Node | undefined;
}

export interface Knowledge {
  deadEnds: Map<string, DeadEnd>;
  /** Those that have not been overturned, by the key of their approach. */
  active: Map<string, DeadEnd>;
  /** Each approach's losses from each starting point, since it last won from there. */
  losses: Map<string, Node[]>;
  /** Losses that have just come to enough for a dead end. */
  ripe: Node[] | undefined;
  /** The nodes that challenges have bought, and the rulings that verdicts have made due. */
  trials: Map<Node, DeadEnd>;
  rulings: DraftOf<"finding.judged">[];
  notes: { author: string; text: string }[];
}

/** The weight of losses at which a declared approach is a dead end without anybody's report. */
const RIPE_WEIGHT = 3;

export function startKnowledge(): Knowledge {
  return {
    deadEnds: new Map(),
    active: new Map(),
    losses: new Map(),
    ripe: undefined,
    trials: new Map(),
    rulings: [],
    notes: [],
  };
}

/** The dead end that blocks this approach from this starting point, if one does. */
export function findBlocker(state: RunState, approach: string, from: string): DeadEnd | undefined {
  const deadEnd = state.knowledge.active.get(comparisonKey(approach));
  return deadEnd?.scope.has(from) ? deadEnd : undefined;
}

/** Whether its coder has an appeal, granted and unused, for the approach that it has declared. */
export function hasTrial({ blockedBy, challenging }: Attempt): boolean {
  return challenging !== undefined && challenging === blockedBy;
}

export function listLosses(state: RunState, approach: string, from: string): Node[] {
  return state.knowledge.losses.get(`${from} ${comparisonKey(approach)}`) ?? [];
}

/**
 * Beating its own starting point is a win for an approach, even where the run has done better. That
 * may be noise, so the same code does not get a second draw at it.
 */
export function isWin(state: RunState, node: Node): boolean {
  const { outcome } = kinds[state.kind].assess(state, node);
  return outcome === "gain" || (outcome === "step" && !node.twin && !node.isReopened);
}

/** How much a node tells against its approach. A failure may be a slip, and not the idea's fault. */
export function lossWeight(state: RunState, node: Node): number {
  // A twin would count the loss of the node that it copies a second time.
  if (node.twin) return 0;
  const { outcome } = kinds[state.kind].assess(state, node);
  return outcome === "loss" ? 1 : outcome === "failure" ? 0.5 : 0;
}

/** Each loss halves the doubt. */
export function evidenceConfidence(state: RunState, evidence: Iterable<Node>): number {
  return 1 - 0.5 ** [...evidence].reduce((sum, node) => sum + lossWeight(state, node), 0);
}

/** One line. Its approach and summary are an agent's words. */
export function describeDeadEnd(state: RunState, deadEnd: DeadEnd): string {
  const { id, approach, summary, evidence, scope, overturnedBy } = deadEnd;
  const names = (nodes: Node[]): string =>
    listed(nodes.map(({ number }) => `#${number}`).reverse(), 5);
  const starts = names([...scope].map((from) => must(state.nodes, from)));
  const status = overturnedBy
    ? `overturned by #${overturnedBy.number}`
    : `confidence ${evidenceConfidence(state, evidence).toFixed(2)}`;
  return `${id} ${approach} (from ${starts}; evidence ${names([...evidence])}; ${status}): ${summary}`;
}

export function foldKnowledge(state: RunState, event: Event, attempt: Attempt | undefined): void {
  const { knowledge } = state;
  if (event.type === "node.settled") weigh(state, must(state.nodes, event.nodeId));
  if (event.type === "node.reopened") withdraw(state, must(state.nodes, event.nodeId));
  if (event.type === "finding.recorded") record(state, event);
  if (event.type === "finding.judged") judge(state, event);
  if (!attempt) return;

  const work = attemptIteration(attempt);
  if (event.type === "note.recorded")
    knowledge.notes.push({ author: work?.coderId ?? "director", text: event.text });
  // Work that is under way is not stopped by a dead end that is found meanwhile.
  if (event.type === "approach.declared" && work) {
    attempt.approach = event.approach;
    attempt.blockedBy = findBlocker(state, event.approach, work.from);
  }
  if (
    event.type === "finding.recorded" &&
    comparisonKey(attempt.approach ?? "") === comparisonKey(event.approach)
  )
    attempt.approach = undefined;
  if (event.type === "finding.challenged") {
    const deadEnd = must(knowledge.deadEnds, event.findingId);
    deadEnd.hypotheses.add(comparisonKey(event.hypothesis));
    Object.assign(attempt, {
      approach: deadEnd.approach,
      blockedBy: deadEnd,
      challenging: deadEnd,
    });
  }
  if (event.type === "node.proposed" && attempt.challenging && hasTrial(attempt)) {
    knowledge.trials.set(must(state.nodes, event.nodeId), attempt.challenging);
    attempt.challenging = undefined;
  }
}

/** Its second verdict takes the place of its first. */
function withdraw({ knowledge }: RunState, node: Node): void {
  const key = `${node.work?.from} ${comparisonKey(node.approach ?? "")}`;
  const others = knowledge.losses.get(key)?.filter((each) => each !== node);
  if (others) knowledge.losses.set(key, others);
}

function weigh(state: RunState, node: Node): void {
  const { knowledge } = state;
  const { work, approach } = node;
  if (!work || approach === undefined) return;
  const weight = lossWeight(state, node);
  const hasWon = isWin(state, node);
  const key = `${work.from} ${comparisonKey(approach)}`;
  const losses = knowledge.losses.get(key) ?? [];
  if (weight > 0) losses.push(node);
  knowledge.losses.set(key, hasWon ? [] : losses);

  const blocker = findBlocker(state, approach, work.from);
  const tried = knowledge.trials.get(node) ?? (hasWon ? blocker : undefined);
  if (tried && !tried.overturnedBy) {
    const ruling = hasWon ? "overturned" : weight > 0 ? "upheld" : "undecided";
    knowledge.rulings.push({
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
    evidenceConfidence(state, losses) >= 1 - 0.5 ** RIPE_WEIGHT
  )
    knowledge.ripe = [...losses];
}

function record(state: RunState, event: DraftOf<"finding.recorded">): void {
  const { knowledge } = state;
  const { findingId: id, approach, summary } = event;
  const deadEnd = knowledge.deadEnds.get(id) ?? {
    ...{ id, approach, summary, overturnedBy: undefined },
    ...{ evidence: new Set<Node>(), scope: new Set<string>(), hypotheses: new Set<string>() },
  };
  if (event.attemptId) deadEnd.summary = summary;
  for (const node of event.evidence.map((nodeId) => must(state.nodes, nodeId))) {
    deadEnd.evidence.add(node);
    if (node.work) deadEnd.scope.add(node.work.from);
  }
  knowledge.deadEnds.set(id, deadEnd);
  knowledge.active.set(comparisonKey(approach), deadEnd);
  knowledge.ripe = undefined;
}

function judge({ knowledge, nodes }: RunState, event: DraftOf<"finding.judged">): void {
  const [deadEnd, node] = [must(knowledge.deadEnds, event.findingId), must(nodes, event.nodeId)];
  knowledge.rulings.shift();
  knowledge.trials.delete(node);
  if (event.ruling === "upheld") deadEnd.evidence.add(node);
  if (event.ruling !== "overturned") return;
  deadEnd.overturnedBy = node;
  knowledge.active.delete(comparisonKey(deadEnd.approach));
}

/** More evidence against an approach joins the dead end that it already has. */
export function findingIdFor({ knowledge }: RunState, approach: string): string {
  return knowledge.active.get(comparisonKey(approach))?.id ?? `D${knowledge.deadEnds.size + 1}`;
}

/** What the latest verdict has made due. */
export function dueFinding(
  state: RunState,
): DraftOf<"finding.judged" | "finding.recorded"> | undefined {
  const { rulings, ripe } = state.knowledge;
  const approach = ripe?.at(-1)?.approach;
  if (rulings[0] || !ripe || approach === undefined) return rulings[0];
  return {
    type: "finding.recorded",
    findingId: findingIdFor(state, approach),
    approach,
    summary: `it lost ${ripe.length} times in a row`,
    evidence: ripe.map(({ id }) => id),
  };
}
