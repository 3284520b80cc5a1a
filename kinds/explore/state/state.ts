/** The designs and their states: the kind's part of the fold. */

import { sha256 } from "../../../shared/base/files.ts";
import type { DraftOf, Event, Iteration, Override } from "../../../shared/events/events.ts";
import { withOperatorReason } from "../../../shared/run/approvals.ts";
import type { RunState, Subject } from "../../../shared/run/kind.ts";
import { must } from "../../../shared/run/state.ts";
import { sendBack } from "../../../shared/run/transitions.ts";
import type * as engine from "../../../shared/run/work.ts";
import { attemptIteration, gatedBy } from "../../../shared/run/work.ts";
import type { Content, Feedback, Outcome, Problem, StepName, Verdict } from "../schemas/records.ts";
import { type Accounts, foldAccounts, startAccounts } from "./accounts.ts";
import {
  apply,
  isActive,
  type Machine,
  mayMove,
  type State,
  startMachine,
  type Transition,
} from "./machine.ts";

export interface Design {
  id: string;
  branch: string;
  /** The snapshots that it was made from. */
  parents: Node[];
  depth: number;
  /** Its snapshots: the first, and perhaps a revision. */
  nodes: Node[];
  /** Its iterations that ended with nothing, and the one that has submitted. */
  misses: number;
  submittedIn: Iteration | undefined;
  /** Why it is where it is, in Pawl's words. */
  reason: string;
  isWithdrawn: boolean;
  createdAt: string;
  updatedAt: string;
}

export interface ExploreState {
  designs: Map<string, Design>;
  machine: Machine;
  runLog: Transition<string>[];
  /** What the run has fetched, by URL. */
  pages: Map<string, string>;
  /** What people have said of its designs. */
  records: Omit<Override, "ticket">[];
  accounts: Accounts;
}

export interface Types {
  problem: Problem;
  content: Content;
  stepName: StepName;
  outcome: Outcome;
  verdict: Verdict;
  feedback: Feedback;
  state: ExploreState;
}

export type Run = RunState<Types>;
export type Node = engine.Node<Types>;

export function startState(): ExploreState {
  return {
    ...{ designs: new Map(), machine: startMachine(), runLog: [] },
    ...{ pages: new Map(), records: [], accounts: startAccounts() },
  };
}

export function findSnapshot(node: Node | undefined): (Content & { kind: "design" }) | undefined {
  const content = node?.content;
  return content?.kind === "design" ? content : undefined;
}

export function findDesign({ kindState }: Run, node: Node | undefined): Design | undefined {
  return kindState.designs.get(node?.content?.design ?? "");
}

export function designState({ kindState }: Run, { id }: Design): State {
  return must(kindState.machine.states, id);
}

export function configurationHash({ method }: Problem): string {
  return sha256(JSON.stringify(method));
}

/** A parent is stale once it has been revised or withdrawn. */
export function isStale(run: Run, parent: Node): boolean {
  const design = findDesign(run, parent);
  return !design || design.isWithdrawn || design.nodes.at(-1) !== parent;
}

/** It has all five reviews, meets the thresholds and has no veto, but its reviewers are too far apart. */
export function isDisputed(run: Run, design: Design): boolean {
  return isUnresolved(run, design) && isScored(design);
}

/** It has no veto, but a reviewer gave nothing in any of its tries. */
export function lacksReview(run: Run, design: Design): boolean {
  return isUnresolved(run, design) && !isScored(design) && run.problem.method.hasReviewers;
}

function isUnresolved(run: Run, design: Design): boolean {
  return designState(run, design) === "UNRESOLVED" && !design.isWithdrawn;
}

function isScored({ nodes }: Design): boolean {
  const verdict = nodes.at(-1)?.verdict;
  return verdict?.kind === "evaluated" && verdict.aggregate !== undefined;
}

type Move = (
  design: Design | undefined,
  to: State,
  type: string,
  actor: string,
  reason?: string,
) => void;

export function foldState(run: Run, event: Event, { attempt, task }: Subject<Types>): void {
  const { kindState, nodes } = run;
  const move = mover(run, event);
  const work = event.type === "task.planned" ? event.work : task?.work;
  const node = nodes.get(("nodeId" in event ? event.nodeId : work && gatedBy(work)) ?? "");
  const design =
    work?.kind === "iteration"
      ? kindState.designs.get(work.packet?.[0] ?? "")
      : findDesign(run, node);
  foldRunLog(run, event);
  foldAccounts(kindState.accounts, event, design?.id, work?.kind === "review");

  const iteration = attemptIteration(attempt);
  switch (event.type) {
    case "task.planned":
      if (event.work.kind === "iteration") plan(run, event.work, event.at, move);
      if (event.work.kind === "review") move(design, "VIRTUAL-REVIEW", "validated", "validator");
      break;
    case "attempt.started":
      if (work?.kind === "iteration") move(design, "EXPLORING", "started", work.coderId);
      break;
    case "source.fetched":
      if (event.content && event.status === 200) kindState.pages.set(event.url, event.content);
      break;
    case "node.proposed":
      if (design && node && iteration) propose(design, node, iteration, move);
      break;
    case "node.settled":
      if (design) settle(design, node?.verdict, move);
      break;
    case "attempt.ended":
      if (design && iteration && ["done", "killed"].includes(event.outcome.kind))
        finish(run, design, iteration, move);
      break;
    case "task.abandoned":
      if (work?.kind === "iteration" && design?.submittedIn !== work)
        move(design, "BLOCKED", "crashed", "supervisor", "its branch crashed twice");
      break;
    case "coder.retired": {
      const last = run.coderStates.get(event.coderId)?.work;
      const own = kindState.designs.get(last?.packet?.[0] ?? "");
      if (event.cause === "budget" && own?.submittedIn !== last)
        move(
          own,
          "PRUNED",
          "exhausted",
          "supervisor",
          "the budget ran out before it was submitted",
        );
      break;
    }
    case "approval.closed":
      if (design && event.decision) decide(run, design, event, move);
      break;
    case "operator.overrode":
      override(run, event, move);
  }
}

/** What the engine does to a design that has left the race, as one that a person pruned has, moves nothing. */
function mover({ kindState, problem, runId }: Run, event: Event): Move {
  return (design, to, type, actor, reason) => {
    if (!design || !mayMove(kindState.machine, design.id, to, type)) return;
    const { proposal } = findSnapshot(design.nodes.at(-1)) ?? {};
    apply(kindState.machine, {
      event_id: `${runId}:${event.seq}:${design.id}:${to}`,
      event_type: type,
      entity_id: design.id,
      previous_state: kindState.machine.states.get(design.id) ?? null,
      next_state: to,
      timestamp: event.at,
      actor,
      configuration_hash: configurationHash(problem),
      payload_hash: design.nodes.at(-1)?.id ?? event.hash,
      evidence: [
        ...new Set(
          [...(proposal?.support ?? []), ...(proposal?.against ?? [])].flatMap(
            ({ source }) => source ?? [],
          ),
        ),
      ],
    });
    design.updatedAt = event.at;
    design.reason = reason ?? design.reason;
  };
}

function foldRunLog({ kindState: { runLog }, problem, runId }: Run, event: Event): void {
  if (runLog.length > 0 && event.type !== "run.resumed" && event.type !== "run.ended") return;
  runLog.push({
    event_id: `${runId}:${event.seq}`,
    event_type: runLog.length === 0 ? "run.started" : event.type,
    entity_id: runId,
    previous_state: runLog.at(-1)?.next_state ?? null,
    next_state: event.type === "run.ended" ? event.status : "running",
    timestamp: event.at,
    actor: "supervisor",
    configuration_hash: configurationHash(problem),
    payload_hash: event.hash,
    evidence: [problem.sourceNode],
  });
}

function plan(run: Run, { packet = [] }: Iteration, at: string, move: Move): void {
  const [id = "", branch = "", ...parentIds] = packet;
  const parents = parentIds.map((parent) => must(run.nodes, parent));
  const depth = 1 + Math.max(0, ...parents.map((parent) => findDesign(run, parent)?.depth ?? 0));
  const design = run.kindState.designs.get(id) ?? {
    ...{ id, branch, parents, depth, nodes: [], misses: 0, submittedIn: undefined },
    ...{ reason: "", isWithdrawn: false, createdAt: at, updatedAt: at },
  };
  run.kindState.designs.set(id, Object.assign(design, { parents, depth }));
  move(design, "QUEUED", "queued", "planner");
}

function propose(design: Design, node: Node, work: Iteration, move: Move): void {
  design.submittedIn = work;
  if (!findSnapshot(node)) return;
  design.nodes.push(node);
  move(design, "PROPOSING", "proposed", work.coderId);
  move(design, "VALIDATING", "submitted", work.coderId);
}

function settle(design: Design, verdict: Verdict | undefined, move: Move): void {
  if (verdict?.kind === "blocked")
    move(
      design,
      "BLOCKED",
      "blocked",
      "supervisor",
      "a dependency that it declared is unavailable",
    );
  if (verdict?.kind === "invalid") move(design, "PRUNED", "invalid", "validator", verdict.reason);
  if (verdict?.kind !== "evaluated") return;
  const { recommendation, reason } = verdict;
  move(design, "VIRTUAL-REVIEW", "validated", "validator");
  move(design, "EVALUATED", "aggregated", "aggregator", reason);
  if (recommendation === "revise") move(design, "PROPOSING", "revision", "aggregator");
  if (recommendation === "prune") move(design, "PRUNED", "pruned", "aggregator");
  if (recommendation === "unresolved") move(design, "UNRESOLVED", "unresolved", "aggregator");
}

/** A branch that ends with nothing is started once more. A stale parent is not its fault. */
function finish(run: Run, design: Design, work: Iteration, move: Move): void {
  if (design.submittedIn === work || design.parents.some((parent) => isStale(run, parent))) return;
  design.misses += 1;
  if (design.misses > 1)
    move(design, "PRUNED", "exhausted", "supervisor", "its branch twice ended with no design");
}

function decide(
  run: Run,
  design: Design,
  { decision, reason = "" }: DraftOf<"approval.closed">,
  move: Move,
): void {
  if (decision === "rejected") {
    run.kindState.records.push({ subject: design.id, status: "declined", reason });
    move(
      design,
      "PRUNED",
      "declined",
      "operator",
      withOperatorReason("the operator declined it", reason),
    );
    return;
  }
  if (!mayMove(run.kindState.machine, design.id, "PROMOTED", "promoted"))
    throw new Error(`${design.id} cannot be promoted`);
  move(design, "PROMOTED", "promoted", "promotion-gate", "the operator approved it");
  for (const other of run.kindState.designs.values()) {
    if (isActive(designState(run, other)))
      move(other, "PRUNED", "passed-over", "promotion-gate", `${design.id} was promoted instead`);
  }
}

function override(run: Run, { subject, status, reason }: Override, move: Move): void {
  const design = must(run.kindState.designs, subject);
  run.kindState.records.push({ subject, status, reason });
  // An override waits for a resume, which may be the one that records a promotion.
  if (status === "unblocked" && !run.approvals.enacted && !design.isWithdrawn) {
    design.misses = 0;
    move(design, "EXPLORING", "unblocked", "operator", "the operator unblocked it");
  }
  if (status === "resolved" && !run.approvals.enacted && isDisputed(run, design)) {
    const why =
      "it meets the thresholds, and the operator has resolved its reviewers' disagreement";
    move(design, "EVALUATED", "resolved", "operator", why);
  }
  const node = design.nodes.at(-1);
  if (status === "reopened" && !run.approvals.enacted && node && lacksReview(run, design)) {
    sendBack(run, node);
    move(
      design,
      "VIRTUAL-REVIEW",
      "reopened",
      "operator",
      "the operator asked for its missing reviews",
    );
  }
  if (status === "pruned" && designState(run, design) !== "PROMOTED") {
    design.isWithdrawn = true;
    move(design, "PRUNED", "withdrawn", "operator", "the operator pruned it");
  }
}
