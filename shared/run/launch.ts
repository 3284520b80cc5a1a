/** How a step runs commands. A kind says what to launch, and the evaluator does it in a sandbox. */

import type { Files, Keep } from "../base/files.ts";
import type { TreeLimit } from "../base/limits.ts";
import type { Hardware } from "../devices/devices.ts";
import type { BaseProblem } from "../events/problem.ts";
import type { ExecResult, SandboxSpec } from "../sandbox/sandbox.ts";

/** What an evaluator lends to a step. */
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
  onStdout?: ((chunk: Buffer) => void) | undefined;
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

export interface Resources
  extends Pick<
    SandboxSpec,
    "image" | "packages" | "memoryMb" | "diskMb" | "processCount" | "usesSanitizer" | "mounts"
  > {
  env?: BaseProblem["sandbox"]["env"];
  timing?: BaseProblem["sandbox"]["timing"];
}
