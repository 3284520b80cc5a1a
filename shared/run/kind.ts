/** A kind of run: its schemas, and these functions. None of them does I/O of its own. */
import type { Hardware } from "../devices/devices.ts";
import type { Files, Keep, ReadBlob } from "../base/files.ts";
import type { QueueName } from "../queue/names.ts";
import type {
  Ending,
  Event,
  Fetch,
  Iteration,
  Override,
  Report,
  Review,
  Work,
} from "../events/events.ts";
import type { TreeLimit } from "../base/limits.ts";
import type { Promotion } from "../../kinds/explore/notes/promote.ts";
import type { Coder, Settings } from "../events/settings.ts";
import type { Amount } from "./spend.ts";
import type { Attempt, Node, RunState, Task } from "./state.ts";
import type { ExecResult, SandboxSpec } from "../sandbox/sandbox.ts";
import type { Scope } from "../base/scope.ts";
import type { Content, Problem, Step, StepResult, Verdict } from "../events/records.ts";

/** What is optional is for the kinds that have a use for it. */
export interface Kind<Run extends RunState = RunState, Terms extends StepInput = StepInput> {
  start(): Run["kindState"];
  /** Updates `run.kindState`, after the engine has folded the same event. */
  fold(run: Run, event: Event, attempt: Attempt | undefined, task?: Task): void;
  /** The nodes that the user brought. They go through the gate like any other. */
  seed(problem: Run["problem"]): string[];

  /** A kind either searches, under the engine's islands and director, or assigns its own work. */
  search?: Search<Run>;
  assign?(run: Run, coder: Coder): Assignment | undefined;
  /** The kind's part of a context. The engine adds what it knows: see run/briefing.ts. */
  context(run: Run, start: Pick<Iteration, "from"> & Partial<Iteration>, read: ReadBlob): Context;
  /** The node that a coder's files make, or why they make none. */
  receive(run: Run, work: Iteration, files: Files, read: ReadBlob): Received | Refusal;

  /** The next move for an unsettled node that has no step in progress. */
  gate(run: Run, node: Node): Move;
  /** Whether its verdict may have been bad luck. If it is proposed again, it is then judged once more. */
  isInDoubt?(run: Run, node: Node): boolean;
  /** A step that is wanted on a node that is already settled. */
  followUpStep?(run: Run): Step | undefined;
  /** A step that must come after all others, and the wall time to keep back for such steps. */
  close?(run: Run): Step | undefined;
  closingMs?(run: Run): number;
  /** What is wanted now that is rationed, or that needs the operator's approval. */
  checkpoint?(run: Run, nowMs: number): Checkpoint | undefined;
  /** Which evaluators may take the step. */
  chooseQueue(problem: Run["problem"], step: Step): QueueName;
  stepInput(run: Run, step: Step, leftMs: number | undefined): Terms;
  /** The recipe for a step: which launches to make, and what they show. */
  execute(stepInput: Terms, launcher: Launcher): Promise<StepResult>;
  review?: Reviewing<Run>;
  /** Why the operator cannot say this, if they cannot. A kind without it takes no override. */
  refuseOverride?(run: Run, override: Override): string | undefined;

  /** The attempts that the work may lose before it is given up. Without this, the engine's limits hold. */
  triesFor?(work: Work): number | undefined;
  /** What coders must leave unspent, for the reviews that their work will need. */
  reserve?(run: Run): Amount;
  /** What is written to the user's own files before an approval of this node is recorded. */
  promotion?(run: Run, node: Node): Promotion;
  /** What earlier runs left, for the search. */
  recall?(run: Run): { title: string; text: string }[];

  /** A reason to end the run before its coders have finished. */
  halt(run: Run): Ending | undefined;
  /** How the run ends when there is no work left, if the kind has a view on that. */
  conclude?(run: Run): Ending | undefined;
  /** What a settled node means to the search, the dead ends and the director. */
  assess(run: Run, node: Node): Assessment;

  /** The programs that the sandbox must provide, each with the entrypoint that starts it. */
  programs(problem: Run["problem"]): [entrypoint: string, program: string][];
  /** A node's verdict as a coder may read it. */
  tell(run: Run, node: Node): string;
  /** The same in one line, for the operator. */
  progress(run: Run, node: Node): string;
  warning?(run: Run, outcome: StepResult["outcome"]): string | undefined;
  /** The problem in a line. */
  describe(problem: Run["problem"]): string;
  /** The kind's keys in the public summary, and the same for people. */
  summary(run: Run): Record<string, unknown>;
  facts(run: Run): Fact[];
  glance(run: Run): Headline;
  /** What a run with no iterations has shown about the user's files. */
  validationReport(run: Run): { json: Record<string, unknown>; facts: Fact[] };
  /** Files that are kept in the run's directory, and committed to its history after each round. */
  documents?(run: Run, read: ReadBlob): { subject: string; files: Files };
}

export interface Search<Run extends RunState = RunState> {
  /** The node that is most worth building on, or undefined while coders must wait. */
  bestParent(run: Run): Node | undefined;
  /** The approaches that the planner hands out unless the user names others, each with its words. */
  strategies: Readonly<Record<string, string>>;
  /** The one of them that starts afresh, with which an island is founded. */
  foundingStrategy: string;
  hasReached(run: Run, target: number): boolean;
  /** The run's result so far. */
  select(run: Run): Node | undefined;
}

export interface Reviewing<Run extends RunState> {
  context(run: Run, review: Review, read: ReadBlob): Context;
  /** The reviewer's form as it is to be kept, or what is wrong with it. */
  receive(review: Review, json: string, run: Run): { report: Report } | Refusal;
}

export type Fact = [name: string, value: string];

export interface Headline {
  /** The result so far, in a few words. */
  headline: string;
  /** For the baseline and each champion since: how far it had come, from 0 to 1. */
  climb?: number[];
}

export type Assignment = Pick<Iteration, "strategy" | "packet">;

export interface Received {
  files: Files;
  content?: Content;
}

export interface Refusal {
  refused: string;
  /** It answers a form that asked a question, and is no fault. */
  isAnswer?: boolean | undefined;
}

/** All that a step needs to know of its run. Each kind adds its own. */
export interface StepInput {
  problem: Problem;
  name: Step["name"];
  node: { nodeId: string };
}

export interface Assessment {
  /**
   * A `gain` is confirmed. A `step` beats only its own starting point. A `failure` never got as far
   * as a score, and so says less than a `loss`.
   */
  outcome: "gain" | "step" | "loss" | "failure" | "none";
  /** Higher is better, and equal steps are worth about the same. It guides the search and is never
   * reported. A node without one is not built on. */
  fitness?: number | undefined;
}

/** To hold a node is to leave it, with this evidence, for a person to approve or reject. */
export type Move =
  | { step: Step }
  | { work: Review | Fetch }
  | { reviews: Review[] }
  | { verdict: Verdict }
  | { hold: string[] };

/** An approval that `isFinal` is the act itself, and buys no step. */
export type Checkpoint =
  { step: Step } | { ask: Node; question: string; isFinal?: boolean } | { revoke: Node };

export interface Resources
  extends Pick<
    SandboxSpec,
    "image" | "packages" | "memoryMb" | "diskMb" | "processCount" | "mounts"
  > {
  timing?: Problem["sandbox"]["timing"];
}

/** An attempt's whole context. */
export interface Context {
  system: string;
  /** The first part is the same for every coder and iteration, so that vendors can cache it. */
  prompt: [stable: string, changing: string];
  /** The worktree: what the coder may read, the node that it starts from, and what set-up made. */
  trees: Partial<Record<"visible" | "from" | "setup", string | undefined>>;
  /** More that it may read: trees, each under a folder, and texts. */
  exhibits?: { trees: [folder: string, tree: string][]; texts: [path: string, text: string][] };
  scope: Scope;
  resources: Resources;
  /** With these, the agent submits by filling one in, and has no run_eval. */
  forms?: Form[];
  /** The work, piece by piece, as a script would name it. */
  cues?: string[];
  /** Where it may read on the web, and whether it is kept from what other agents have found. */
  research?: Settings["research"];
  isSolitary?: boolean;
}

/** A tool whose arguments go to the scheduler unread. A coder's go with its files, as FORM_FILE. */
export interface Form {
  name: string;
  description: string;
  /** A JSON Schema. */
  parameters: Record<string, unknown>;
  /** A tool that must have been used first. */
  after?: string;
}

export const FORM_FILE = ".pawl/form.json";

/** What an evaluator lends to a recipe. */
export interface Launcher {
  files(tree: string): Promise<Files>;
  /** Runs one command in a fresh sandbox. */
  launch(launch: Launch): Promise<Launched>;
  /** Stores files in the ledger with the step's result, and returns their tree. */
  store(files: Files): string;
  /** A fresh secret: a random integer below 2^31. */
  seed(): string;
  nowMs(): number;
  hardware(): Hardware;
}

export interface Launch {
  files: Files;
  argv: string[];
  timeoutMs: number;
  resources: Resources;
  /** It gets the timing cores, if the problem has any. */
  isTimed?: boolean;
  hasNetwork?: boolean;
  /** It gets the step's GPUs, if the step has any. */
  usesDevice?: boolean;
  /** It runs in no sandbox, with the operator's credentials. Never for code that an agent wrote. */
  isOnHost?: boolean;
  /** The files to bring back out, if the command succeeds. */
  keep?: { paths: Keep; limit: TreeLimit } | undefined;
  /** Watches for the candidate's files tampering with the evaluator's. */
  guard?: { candidate: string[]; evaluator: string[]; hidden: string[] };
  onStdout?: (chunk: Buffer) => void;
}

/** Something that looks like tampering. `key` is the same whenever the same thing is seen. */
export interface TamperSignal {
  key: string;
  evidence: string;
}

export interface Launched extends ExecResult {
  kept: Files;
  /** Set, with nothing kept, if the files to keep were past their limit. */
  excess?: string;
  tamperSignals: TamperSignal[];
  /** The whole launch, with the opening of its sandbox. */
  costMs: number;
}
