/** A kind of run: its schemas, and these functions. None of them does I/O of its own. */
import type { Files, ReadBlob } from "../files.ts";
import type { Html } from "../html.ts";
import type { Ending, Event, Iteration } from "../ledger/events.ts";
import type { TreeLimit } from "../limits.ts";
import type { Node, RunState } from "../run/state.ts";
import type { ExecResult, SandboxSpec } from "../sandbox/sandbox.ts";
import type { Problem, Step, StepResult, Verdict } from "./optimize/schemas.ts";

export interface Kind<Standing = unknown> {
  start(): Standing;
  /** Updates `run.standing`, after the engine has folded the same event. */
  fold(run: RunState<Standing>, event: Event): void;

  /** The nodes that the user brought. They go through the gate like any other. */
  seed(problem: Problem): string[];
  /** The node that a free coder should start from, or undefined if it must wait. */
  plan(run: RunState<Standing>, coderId: string): string | undefined;
  pack(run: RunState<Standing>, iteration: Iteration, read: ReadBlob): Pack;
  /** Why these files cannot be a node, if they cannot. */
  refuse(problem: Problem, files: Files): string | undefined;
  /** The next move for an unsettled node that has no step in progress. */
  gate(run: RunState<Standing>, node: Node): { step: Step } | { verdict: Verdict };
  /** The recipe for a step: which launches to make, and what they show. */
  execute(problem: Problem, step: Step, rig: Rig): Promise<StepResult>;
  /** A reason to end the run before its coders have finished. */
  halt(run: RunState<Standing>): Ending | undefined;
  /** The run's result so far. */
  select(run: RunState<Standing>): Node | undefined;

  /** The program that each entrypoint starts, where the sandbox must provide it. */
  programs(problem: Problem): Record<string, string>;
  /** A node's verdict as a coder may read it. */
  tell(run: RunState<Standing>, node: Node): string;
  /** The same in one line, for the operator. */
  progress(run: RunState<Standing>, node: Node): string;
  /** The kind's keys in the public summary, and the same for people. */
  summary(run: RunState<Standing>): Record<string, unknown>;
  facts(run: RunState<Standing>): [name: string, value: string][];
  render(run: RunState<Standing>, read: ReadBlob): Html;
}

export type Resources = Pick<SandboxSpec, "image" | "memoryMb" | "processCount">;

/** An attempt's whole context. */
export interface Pack {
  system: string;
  prompt: string;
  /** The worktree: what the coder may read, and the node that it starts from. */
  trees: { visible: string; from: string };
  /** The files, folders and globs that make up a proposal. */
  editable: string[];
  resources: Resources;
}

/** What an evaluator lends to a recipe. */
export interface Rig {
  files(tree: string): Promise<Files>;
  /** Runs one command in a fresh sandbox. Throws LimitError if what it keeps is too large. */
  launch(launch: Launch): Promise<ExecResult & { kept: Files }>;
  /** Stores files in the ledger with the step's result, and returns their tree. */
  store(files: Files): string;
}

export interface Launch {
  files: Files;
  argv: string[];
  timeoutMs: number;
  resources: Resources;
  /** The files to bring back out, if the command succeeds. */
  keep?: { paths: (path: string) => boolean; limit: TreeLimit };
}
