/** All that is known about a run. It is a fold of the ledger: see transitions.ts. */

import type { Bandit } from "../../kinds/optimize/state/bandit.ts";
import type { DeadEnd, Knowledge } from "../../kinds/optimize/state/dead-ends.ts";
import type { Islands } from "../../kinds/optimize/state/islands.ts";
import { limits } from "../base/limits.ts";
import type {
  CoderStop,
  Decision,
  Draft,
  DraftOf,
  Ending,
  Iteration,
  Report,
  Work,
} from "../events/events.ts";
import type { Content, Problem, StepResult, Verdict } from "../events/records.ts";
import { type Coder, iterationLimit } from "../events/settings.ts";
import type { Approvals } from "./approvals.ts";
import type { Watch } from "./conduct.ts";
import type { News } from "./news.ts";
import type { Rounds } from "./rounds.ts";
import type { Spend } from "./spend.ts";
import type { Stopping } from "./stopping.ts";
import type { UnusableCoders } from "./unusable.ts";

export interface Task {
  id: string;
  work: Work;
  /** Attempts started so far. */
  attemptCount: number;
  isLeased: boolean;
  /** What went wrong with this epoch's attempts. */
  faults: string[];
  expiries: number;
}

export interface Attempt {
  id: string;
  task: Task;
  holder: string;
  /** The nodes that it proposed, repeats included. */
  proposals: string[];
  /** What each of its calls to propose was answered, by the call's name. */
  answers: Map<string, { nodeId: string; isRepeat: boolean }>;
  /** Its notices, messages, declarations and fetches so far, which are numbered together. */
  entryCount: number;
  steering: number | undefined;
  /** The blob that holds its context. A gate step has none. */
  contextBlob: string | undefined;
  /** What its coder has declared, the dead end that then stood in its way, and an unused appeal. */
  approach?: string | undefined;
  blockedBy?: DeadEnd | undefined;
  challenging?: DeadEnd | undefined;
  /** Where an external coder's session is open. */
  socket?: string;
  /** What its reviewer has said. */
  report?: Report;
}

export interface Node {
  id: string;
  /** Its place in the order of proposal. The user's own node is 0. */
  number: number;
  author: { coderId: string; iteration: number } | undefined;
  /** The iteration that it came from, with the approach and the steering that were then in force. */
  work: Iteration | undefined;
  approach: string | undefined;
  steering: number | undefined;
  /** The first node from which it differs only in comments and layout. */
  twin: Node | undefined;
  /** What its kind read in it. */
  content: Content | undefined;
  /** What the gate's steps have found so far. */
  results: StepResult[];
  /** `reviewer` is a model's name, or "scripted". One that gave no report has none. */
  reviews: { role: string; reviewer: string; report: Report | undefined }[];
  hasStepOpen: boolean;
  /** Why it was held, if it was. */
  evidence: string[];
  /** The operator's word, once it has been held. */
  decision: Decision | undefined;
  decisionReason?: string | undefined;
  verdict: Verdict | undefined;
  /** It has been sent through the gate a second time, which happens only once. */
  isReopened: boolean;
}

export interface CoderState {
  iterations: number;
  hasTaskOpen: boolean;
  /** Its latest iteration, and the latest steering that it has been shown. */
  work: Iteration | undefined;
  steering: number;
  droppedModels: string[];
  stop: CoderStop | undefined;
}

export interface RunState<Standing = unknown, Frozen extends Problem = Problem>
  extends Omit<DraftOf<"run.started">, "type"> {
  problem: Frozen;
  epoch: number;
  isPausing: boolean;
  stopping: Stopping | undefined;
  /** How the run will end, once its closing steps are done. */
  closing: Ending | undefined;
  ending: Ending | undefined;
  /** Wall time used by earlier epochs, when this one began, and when it last wrote. */
  clock: { earlierMs: number; sinceMs: number; latestMs: number };
  steering: { version: number; operator: string; director: string };
  taskCount: number;
  /** Only tasks that are open, and attempts that are live. */
  tasks: Map<string, Task>;
  attempts: Map<string, Attempt>;
  coderStates: Map<string, CoderState>;
  nodes: Map<string, Node>;
  /** The first node with each hash of syntax trees. */
  shapes: Map<string, Node>;
  unsettled: Set<Node>;
  /** Out of the gate until the operator has decided. */
  held: Set<Node>;
  /** In the order of their verdicts. */
  settled: Node[];
  /** The tickets of the operator's overrides. */
  overrides: Set<string>;
  spend: Spend;
  /** Vendors that are out of credit or refuse the key, each with what it said. */
  suspended: Map<string, string>;
  /** Each of these has a fold of its own. */
  approvals: Approvals;
  watch: Watch;
  unusable: UnusableCoders;
  knowledge: Knowledge;
  islands: Islands;
  bandit: Bandit;
  rounds: Rounds;
  untold: News[];
  /** The kind's own part of the fold. */
  kindState: Standing;
}

export function nextAttemptId(task: Task): string {
  return `${task.id}.${task.attemptCount + 1}`;
}

/** The first of the nodes that the user brought. */
export function seedNode({ nodes }: RunState): Node {
  const [seed] = nodes.values();
  if (!seed) throw new Error("the run has no node yet");
  return seed;
}

/** The node that the work is a part of the gate for, if it is. */
export function gatedBy(work: Work): string | undefined {
  if (work.kind === "step") return work.step.nodeId;
  return "nodeId" in work ? work.nodeId : undefined;
}

/** Its attempt has spent a ration or an approval, so a run that is closing waits for it. */
export function isUnrepeatable({ work, isLeased }: Task): boolean {
  return isLeased && work.kind === "step" && work.step.once !== undefined;
}

/** Why the task should have no more attempts, if it should not. */
export function whySpent({ faults, expiries }: Task): string | undefined {
  if (expiries >= limits.expiriesPerTask)
    return `${expiries} holders in turn stopped sending heartbeats`;
  return faults.length >= limits.faultsPerTask ? faults.at(-1) : undefined;
}

export function attemptTaskId(attemptId: string): string {
  return attemptId.slice(0, attemptId.indexOf("."));
}

export function coderState(state: RunState, coderId: string): CoderState {
  return (
    state.coderStates.get(coderId) ?? {
      iterations: 0,
      hasTaskOpen: false,
      work: undefined,
      steering: 0,
      droppedModels: [],
      stop: undefined,
    }
  );
}

/** Whether the coder can be given an iteration now. */
export function isFree(state: RunState, coder: Coder): boolean {
  const { hasTaskOpen, stop: coderStop, iterations } = coderState(state, coder.id);
  return !hasTaskOpen && !coderStop && iterations < iterationLimit(state.settings, coder);
}

/** The iteration that an attempt is making, if it is making one. */
export function attemptIteration(attempt: Attempt | undefined): Iteration | undefined {
  return attempt?.task.work.kind === "iteration" ? attempt.task.work : undefined;
}

export function findCoderAttempt(state: RunState, coderId: string): Attempt | undefined {
  return state.attempts.values().find((attempt) => attemptIteration(attempt)?.coderId === coderId);
}

/** The wall time that the run has left, if it has a limit. */
export function wallTimeLeftMs({ clock, settings }: RunState, nowMs: number): number | undefined {
  const { wallMs } = settings.budgets;
  return wallMs && wallMs - clock.earlierMs - (nowMs - clock.sinceMs);
}

export function must<T>(map: ReadonlyMap<string, T>, id: string): T {
  const value = map.get(id);
  if (value === undefined) throw new Error(`${id} is not in the run's state`);
  return value;
}

/** `ahead` counts those that are planned before it in the same breath. */
export function nextTask({ taskCount }: RunState, work: Work, ahead = 0): Draft {
  return { type: "task.planned", taskId: `t${taskCount + ahead + 1}`, work };
}
