/** A problem, as it is frozen when its run starts. */
import { z } from "zod";
import { GpuNeed } from "../../devices/devices.ts";
import { Hash } from "../../files.ts";
import { Scope } from "../../scope.ts";

export const PROBLEM_FILE = "problem.yaml";

const Command = z.array(z.string());

export const Entrypoint = z.enum([
  "setup",
  "build",
  "correctness",
  "benchmark",
  "generate",
  "solve",
  "judge",
  "profile",
]);
export type Entrypoint = z.infer<typeof Entrypoint>;

/** Bounds on a secondary metric. The percentages are of the baseline's figure. */
export const Constraint = z.object({
  metric: z.string(),
  min: z.number().optional(),
  max: z.number().optional(),
  maxIncreasePct: z.number().optional(),
  maxDecreasePct: z.number().optional(),
});
export type Constraint = z.infer<typeof Constraint>;

export const Problem = z.object({
  name: z.string(),
  description: z.string(),
  /** What coders may change. */
  scope: Scope,
  /** What the set-up makes under these files, folders and globs is hidden too. */
  hidden: z.array(z.string()),
  /** `evaluator` is every file outside the candidate, and `visible` the part that coders see. */
  trees: z.object({ baseline: Hash, evaluator: Hash, visible: Hash }),
  /** Too large to freeze, so mounted from the host. */
  data: z.array(z.object({ path: z.string(), source: z.string(), isVisible: z.boolean() })),
  /** Where the files came from, if from git. `prefix` is their folder within it. */
  repository: z
    .object({
      root: z.string(),
      prefix: z.string(),
      commit: z.string(),
      uncommitted: z.array(z.string()),
    })
    .optional(),
  entrypoints: z.partialRecord(Entrypoint, Command),
  /** Cheap tests that a candidate must pass, in order, before it is measured. */
  stages: z.array(
    z.object({ name: z.string(), command: Command, threshold: z.number().optional() }),
  ),
  seeds: z.array(z.string()),
  score: z.object({
    metric: z.string(),
    direction: z.enum(["minimize", "maximize"]),
    source: z.enum(["judge", "clock"]),
    /** Milliseconds in one unit of the score, if it is a duration. */
    unitMs: z.number().optional(),
    /** A noisy gain must be larger than this, as the log of a ratio. */
    margin: z.number(),
    constraints: z.array(Constraint),
  }),
  /** Commands that run outside any sandbox, and send the candidate elsewhere. */
  remote: z
    .object({
      benchmark: Command.optional(),
      timeoutMs: z.number(),
      authority: z
        .object({
          command: Command,
          name: z.string(),
          isIrreversible: z.boolean(),
          perWindow: z.int(),
          windowMs: z.number(),
          /** The standard deviation of one of its scores, as the log of a ratio. */
          noise: z.number(),
          currentBest: z.number().optional(),
        })
        .optional(),
    })
    .optional(),
  feedback: z.enum(["output", "verdict"]),
  timeoutMs: z.number(),
  setupTimeoutMs: z.number(),
  sandbox: z.object({
    image: z.string().optional(),
    memoryMb: z.int(),
    processCount: z.int(),
    gpu: GpuNeed.optional(),
    /** Present when the score depends on speed. */
    timing: z.object({ cores: z.int().optional() }).optional(),
  }),
});
export type Problem = z.infer<typeof Problem>;

export function isSealed(problem: Problem): boolean {
  return problem.entrypoints.solve !== undefined;
}

/** With no input and no clock, the judged output is itself the result. */
export function keepsOutput(problem: Problem): boolean {
  return isSealed(problem) && !problem.entrypoints.generate && problem.score.source === "judge";
}

export function assuranceOf(problem: Problem): "sealed" | "shared-process" {
  return isSealed(problem) ? "sealed" : "shared-process";
}
