/** A run's state from its events. Each part of the state has its own fold, and this is their order. */
import { kinds } from "../../kinds/index.ts";
import { foldBandit, startBandit } from "../../kinds/optimize/state/bandit.ts";
import { foldKnowledge, startKnowledge } from "../../kinds/optimize/state/dead-ends.ts";
import { foldIslands, startIslands } from "../../kinds/optimize/state/islands.ts";
import type { Event } from "../events/events.ts";
import { foldApprovals, startApprovals } from "./approvals.ts";
import { foldConduct, startWatch } from "./conduct.ts";
import { foldNews } from "./news.ts";
import { foldRounds, startRounds } from "./rounds.ts";
import { emptySpend } from "./spend.ts";
import { attemptTaskId, type RunState } from "./state.ts";
import { foldStopping } from "./stopping.ts";
import { foldEngine } from "./transitions.ts";
import { foldUnusable } from "./unusable.ts";

/** The first event makes the state; later ones update it in place. */
export function fold(state: RunState | undefined, event: Event): RunState {
  if (event.type === "run.started") return start(event);
  if (!state) throw new Error("the ledger does not open with run.started");
  // The engine forgets an attempt or a task when it ends, and the folds that follow still need it.
  const attempt = "attemptId" in event ? state.attempts.get(event.attemptId ?? "") : undefined;
  const task = attempt?.task ?? state.tasks.get(taskNamedBy(event));
  foldEngine(state, event);
  kinds[state.kind].fold(state, event, attempt, task);
  foldStopping(state, event);
  foldUnusable(state, event, attempt);
  foldApprovals(state, event);
  foldConduct(state, event, attempt);
  foldKnowledge(state, event, attempt);
  foldBandit(state, event);
  foldIslands(state, event, attempt);
  foldRounds(state, event, attempt);
  foldNews(state, event);
  return state;
}

function taskNamedBy(event: Event): string {
  if (event.type === "attempt.started") return attemptTaskId(event.attemptId);
  return "taskId" in event ? event.taskId : "";
}

export function replay(events: Iterable<Event>): RunState {
  let state: RunState | undefined;
  for (const event of events) state = fold(state, event);
  if (!state) throw new Error("the ledger is empty");
  return state;
}

function start(event: Event & { type: "run.started" }): RunState {
  const { format, runId, kind, problem, settings, sandbox, legacies, origin } = event;
  const atMs = Date.parse(event.at);
  return {
    ...{ format, runId, kind, problem, settings, sandbox, legacies, origin },
    epoch: 0,
    isPausing: false,
    stopping: undefined,
    closing: undefined,
    ending: undefined,
    clock: { earlierMs: 0, sinceMs: atMs, latestMs: atMs },
    steering: { version: 0, operator: "", director: "" },
    taskCount: 0,
    tasks: new Map(),
    attempts: new Map(),
    coderStates: new Map(),
    nodes: new Map(),
    shapes: new Map(),
    unsettled: new Set(),
    held: new Set(),
    settled: [],
    overrides: new Set(),
    spend: emptySpend(),
    suspended: new Map(),
    approvals: startApprovals(),
    watch: startWatch(),
    unusable: new Map(),
    knowledge: startKnowledge(),
    islands: startIslands(),
    bandit: startBandit(),
    rounds: startRounds(),
    untold: [],
    kindState: kinds[kind].start(),
  };
}
