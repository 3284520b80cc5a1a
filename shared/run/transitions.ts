/** How each event changes the engine's part of a run's state. It is updated in place. */
import type { DraftOf, Event, Outcome, Work } from "../ledger/events.ts";
import { emptySpend, foldSpend } from "./spend.ts";
import {
  type Attempt,
  must,
  type Node,
  type RunState,
  type Seat,
  seatOf,
  taskIdOf,
} from "./state.ts";

export function initialState<S>(event: Event & { type: "run.started" }, standing: S): RunState<S> {
  const { format, runId, kind, problem, settings, sandbox, origin } = event;
  const atMs = Date.parse(event.at);
  return {
    ...{ format, runId, kind, problem, settings, sandbox, origin, standing },
    epoch: 0,
    closing: undefined,
    ending: undefined,
    clock: { earlierMs: 0, sinceMs: atMs, latestMs: atMs },
    steering: { version: 0, text: "" },
    taskCount: 0,
    tasks: new Map(),
    attempts: new Map(),
    seats: new Map(),
    nodes: new Map(),
    unsettled: new Set(),
    held: new Set(),
    settled: [],
    deadEnds: [],
    spend: emptySpend(),
    benched: new Map(),
    watchdogKills: 0,
  };
}

/** Throws if the event could not have followed from this state. */
export function foldEngine(state: RunState, event: Event): void {
  if (event.type === "run.resumed") resume(state, event);
  state.clock.latestMs = Date.parse(event.at);
  foldRun(state, event);
  foldWork(state, event);
  foldNodes(state, event);
  foldSpend(state.spend, event);
}

/** The run as a whole, its coders and its vendors. */
function foldRun(state: RunState, event: Event): void {
  switch (event.type) {
    case "run.closing":
      state.closing = { status: event.status, reason: event.reason };
      dropTasks(state, () => true);
      break;
    case "run.ended":
      state.ending = { status: event.status, reason: event.reason, blame: event.blame };
      break;
    case "steering.updated":
      state.steering = { version: event.version, text: event.text };
      break;
    case "coder.retired":
      retire(state, event);
      break;
    case "watchdog.tripped":
      state.watchdogKills += 1;
      updateSeat(state, event.coderId, {
        idleIterations: 0,
        trips: seatOf(state, event.coderId).trips + 1,
      });
      break;
    case "vendor.benched":
      state.benched.set(event.vendor, event.reason);
      break;
    case "finding.recorded":
      state.deadEnds.push({
        approach: event.approach,
        summary: event.summary,
        evidence: event.evidence,
      });
      break;
  }
}

/** Tasks and their attempts. */
function foldWork(state: RunState, event: Event): void {
  switch (event.type) {
    case "task.planned": {
      const { taskId: id, work } = event;
      state.taskCount += 1;
      state.tasks.set(id, { id, work, attemptCount: 0, isLeased: false, faults: [] });
      if (work.kind === "step") must(state.nodes, work.step.nodeId).hasStepOpen = true;
      else updateSeat(state, work.coderId, { hasTaskOpen: true });
      break;
    }
    case "attempt.started": {
      const task = must(state.tasks, taskIdOf(event.attemptId));
      if (task.isLeased) throw new Error(`task ${task.id} was leased twice`);
      task.attemptCount += 1;
      task.isLeased = true;
      state.attempts.set(event.attemptId, {
        id: event.attemptId,
        task,
        holder: event.holder,
        proposals: [],
        noteCount: 0,
        messageCount: 0,
      });
      break;
    }
    case "seat.opened":
      must(state.attempts, event.attemptId).socket = event.socket;
      break;
    case "message.recorded":
      must(state.attempts, event.attemptId).messageCount += 1;
      break;
    case "attempt.noted":
      must(state.attempts, event.attemptId).noteCount += 1;
      break;
    case "attempt.ended":
      endAttempt(state, must(state.attempts, event.attemptId), event.outcome);
      break;
  }
}

/** A node's way from proposal to verdict. */
function foldNodes(state: RunState, event: Event): void {
  switch (event.type) {
    case "node.proposed":
      addNode(state, event);
      break;
    case "node.repeated":
      must(state.attempts, event.attemptId).proposals.push(event.nodeId);
      break;
    case "node.held": {
      const node = must(state.nodes, event.nodeId);
      node.evidence = event.evidence;
      state.unsettled.delete(node);
      state.held.add(node);
      break;
    }
    case "node.decided": {
      const node = must(state.nodes, event.nodeId);
      if (!state.held.delete(node)) throw new Error(`node ${node.id} was not held`);
      node.decision = event.decision;
      state.unsettled.add(node);
      break;
    }
    case "node.settled": {
      const node = must(state.nodes, event.nodeId);
      if (!state.unsettled.delete(node)) throw new Error(`node ${node.id} was settled twice`);
      node.verdict = event.verdict;
      state.settled.push(node);
      break;
    }
  }
}

/** A resume forgives faults and recalls retired coders: what caused them may have been mended. */
function resume(state: RunState, event: Event & { type: "run.resumed" }): void {
  const { earlierMs, sinceMs, latestMs } = state.clock;
  state.clock = {
    earlierMs: earlierMs + latestMs - sinceMs,
    sinceMs: Date.parse(event.at),
    latestMs,
  };
  state.epoch = event.epoch;
  state.closing = undefined;
  state.benched.clear();
  state.ending = undefined;
  state.sandbox = event.sandbox;
  state.settings = event.settings ?? state.settings;
  for (const task of state.tasks.values()) task.faults = [];
  for (const id of state.seats.keys()) updateSeat(state, id, { retirement: undefined, trips: 0 });
}

function retire(state: RunState, { coderId, cause, reason }: DraftOf<"coder.retired">): void {
  updateSeat(state, coderId, { retirement: { cause, reason } });
  dropTasks(state, (work) => work.kind === "iteration" && work.coderId === coderId);
}

/** A dropped task is planned afresh if it is still wanted after a resume. */
function dropTasks(state: RunState, isDropped: (work: Work) => boolean): void {
  for (const { id, work } of state.tasks.values()) {
    if (!isDropped(work)) continue;
    state.tasks.delete(id);
    if (work.kind === "step") must(state.nodes, work.step.nodeId).hasStepOpen = false;
    else updateSeat(state, work.coderId, { hasTaskOpen: false });
  }
}

function endAttempt(state: RunState, { id, task, proposals }: Attempt, outcome: Outcome): void {
  state.attempts.delete(id);
  task.isLeased = false;
  if (outcome.kind === "fault") task.faults.push(outcome.error);
  if (outcome.kind === "expired") {
    state.watchdogKills += 1;
    task.faults.push("its holder stopped sending heartbeats");
  }
  if (outcome.kind !== "done") return;
  state.tasks.delete(task.id);
  if (task.work.kind === "iteration") {
    const { coderId, number } = task.work;
    const isNew = ({ author }: Node): boolean =>
      author?.coderId === coderId && author.iteration === number;
    const idle = proposals.some((nodeId) => isNew(must(state.nodes, nodeId)))
      ? { idleIterations: 0, trips: 0 }
      : { idleIterations: seatOf(state, coderId).idleIterations + 1 };
    updateSeat(state, coderId, { hasTaskOpen: false, iterations: number, ...idle });
    return;
  }
  if (!outcome.result) throw new Error(`step ${task.id} was done without a result`);
  const node = must(state.nodes, task.work.step.nodeId);
  node.results.push(outcome.result);
  node.hasStepOpen = false;
}

function addNode(state: RunState, { nodeId, attemptId }: DraftOf<"node.proposed">): void {
  const attempt = attemptId === undefined ? undefined : must(state.attempts, attemptId);
  const work = attempt?.task.work.kind === "iteration" ? attempt.task.work : undefined;
  attempt?.proposals.push(nodeId);
  const node: Node = {
    id: nodeId,
    number: state.nodes.size,
    author: work && { coderId: work.coderId, iteration: work.number },
    from: work?.from,
    results: [],
    hasStepOpen: false,
    evidence: [],
    decision: undefined,
    verdict: undefined,
  };
  state.nodes.set(nodeId, node);
  state.unsettled.add(node);
}

function updateSeat(state: RunState, coderId: string, change: Partial<Seat>): void {
  state.seats.set(coderId, { ...seatOf(state, coderId), ...change });
}
