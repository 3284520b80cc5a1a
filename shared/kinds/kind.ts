/** A kind of run: its schemas, and these functions. None of them does I/O of its own. */
import type { Files, Keep, ReadBlob } from "../files.ts";
import type { Html } from "../html.ts";
import type { Lane } from "../lanes.ts";
import type { Ending, Event, Iteration } from "../ledger/events.ts";
import type { TreeLimit } from "../limits.ts";
import type { Node, RunState } from "../run/state.ts";

import type { ExecResult, SandboxSpec } from "../sandbox/sandbox.ts";
import type { Scope } from "../scope.ts";
import type { Brief } from "./optimize/brief.ts";
import type { Problem } from "./optimize/problem.ts";
import type { Hardware, Outcome, Step, StepResult, Verdict } from "./optimize/schemas.ts";

export interface Kind<Standing = unknown> {
  start(): Standing;
  /** Updates `run.standing`, after the engine has folded the same event. */
  fold(run: RunState<Standing>, event: Event): void;

  /** The nodes that the user brought. They go through the gate like any other. */
  seed(problem: Problem): string[];
  /** The node that is most worth building on, or undefined while coders must wait. */
  front(run: RunState<Standing>): Node | undefined;
  /** The approaches that the planner hands out unless the user names others, each with its words. */
  strategies: Readonly<Record<string, string>>;
  /** The one of them that starts afresh, with which an island is founded. */
  foundingStrategy: string;
  /** The kind's part of a pack. The engine adds what it knows: see run/briefing.ts. */
  pack(
    run: RunState<Standing>,
    start: Pick<Iteration, "from" | "with"> & { coderId?: string },
    read: ReadBlob,
  ): Pack;
  /** Why these files cannot be a node, if they cannot. `seed` is the user's own. */
  refuse(problem: Problem, files: Files, seed: Files): string | undefined;

  /** The next move for an unsettled node that has no step in progress. */
  gate(run: RunState<Standing>, node: Node): Move;
  /** A step that is wanted on a node that is already settled. */
  errand(run: RunState<Standing>): Step | undefined;
  /** A step that must come after all others, and the wall time to keep back for such steps. */
  close(run: RunState<Standing>): Step | undefined;
  closingMs(run: RunState<Standing>): number;
  /** What is wanted now that is rationed, or that needs the operator's approval. */
  checkpoint(run: RunState<Standing>, nowMs: number): Checkpoint | undefined;
  /** Which evaluators may take the step. */
  laneOf(problem: Problem, step: Step): Lane;
  brief(run: RunState<Standing>, step: Step, leftMs: number | undefined): Brief;
  /** The recipe for a step: which launches to make, and what they show. */
  execute(brief: Brief, rig: Rig): Promise<StepResult>;
  /** A reason to end the run before its coders have finished. */
  halt(run: RunState<Standing>): Ending | undefined;
  /** What a settled node means to the search, the dead ends and the director. */
  assess(run: RunState<Standing>, node: Node): Assessment;
  hasReached(run: RunState<Standing>, target: number): boolean;
  /** The run's result so far. */
  select(run: RunState<Standing>): Node | undefined;

  /** The programs that the sandbox must provide, each with the entrypoint that starts it. */
  programs(problem: Problem): [entrypoint: string, program: string][];
  /** A node's verdict as a coder may read it. */
  tell(run: RunState<Standing>, node: Node): string;
  /** The same in one line, for the operator. */
  progress(run: RunState<Standing>, node: Node): string;
  warning(run: RunState<Standing>, outcome: Outcome): string | undefined;
  /** The kind's keys in the public summary, and the same for people. */
  summary(run: RunState<Standing>): Record<string, unknown>;
  facts(run: RunState<Standing>): [name: string, value: string][];
  /** What a run with no iterations has shown about the user's evaluator. */
  appraisal(run: RunState<Standing>): { json: Record<string, unknown>; facts: [string, string][] };
  render(run: RunState<Standing>, read: ReadBlob): Html;
}

export interface Assessment {
  /**
   * A `gain` is confirmed. A `step` beats only its own starting point. A `failure` never got as far
   * as a score, and so says less than a `loss`.
   */
  bearing: "gain" | "step" | "loss" | "failure" | "none";
  /** Higher is better, and equal steps are worth about the same. It guides the search and is never
   * reported. A node without one is not built on. */
  merit?: number | undefined;
}

/** To hold a node is to leave it, with this evidence, for a person to approve or reject. */
export type Move = { step: Step } | { verdict: Verdict } | { hold: string[] };

export type Checkpoint = { step: Step } | { ask: Node; question: string } | { revoke: Node };

export interface Resources
  extends Pick<SandboxSpec, "image" | "memoryMb" | "processCount" | "mounts"> {
  timing?: Problem["sandbox"]["timing"];
}

/** An attempt's whole context. */
export interface Pack {
  system: string;
  /** The first part is the same for every coder and iteration, so that vendors can cache it. */
  prompt: [stable: string, changing: string];
  /** The worktree: what the coder may read, the node that it starts from, and what set-up made. */
  trees: { visible: string; from: string; setup: string | undefined };
  scope: Scope;
  resources: Resources;
}

/** What an evaluator lends to a recipe. */
export interface Rig {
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
export interface Sign {
  key: string;
  evidence: string;
}

export interface Launched extends ExecResult {
  kept: Files;
  /** Set, with nothing kept, if the files to keep were past their limit. */
  excess?: string;
  signs: Sign[];
  /** The whole launch, with the opening of its sandbox. */
  costMs: number;
}
