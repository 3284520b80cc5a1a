/** What an `optimize` run keeps in its ledger. */
import { z } from "zod";
import { Hash } from "../../files.ts";

export const PROBLEM_FILE = "problem.yaml";

const Command = z.array(z.string());

/** A problem as it was frozen when the run started. */
export const Problem = z.object({
  name: z.string(),
  description: z.string(),
  /** The files, folders and globs that coders may change. */
  candidate: z.array(z.string()),
  /** `evaluator` is every file outside the candidate, and `visible` the part that coders see. */
  trees: z.object({ baseline: Hash, evaluator: Hash, visible: Hash }),
  entrypoints: z.object({ build: Command.optional(), correctness: Command, benchmark: Command }),
  seeds: z.array(z.string()),
  score: z.object({
    metric: z.string(),
    direction: z.enum(["minimize", "maximize"]),
    repeats: z.int(),
  }),
  feedback: z.enum(["output", "verdict"]),
  timeoutMs: z.number(),
  sandbox: z.object({ image: z.string().optional(), memoryMb: z.int(), processCount: z.int() }),
});
export type Problem = z.infer<typeof Problem>;

export const Stage = z.enum(["build", "correctness", "benchmark"]);
export type Stage = z.infer<typeof Stage>;

/** One evaluator job. `built` is the tree that the build step left. */
export const Step = z.object({ stage: Stage, nodeId: Hash, built: Hash.optional() });
export type Step = z.infer<typeof Step>;

export const Failure = z.object({
  kind: z.literal("failed"),
  stage: Stage,
  cause: z.enum(["exited", "timed-out", "flooded", "no-score", "too-large"]),
  /** In Pawl's words alone, so safe for any coder to read. */
  reason: z.string(),
  /** The launch's output as the operator sees it. */
  output: z.string(),
  /** The same, scrubbed for coders. Empty under `feedback: verdict`. */
  feedback: z.string(),
});
export type Failure = z.infer<typeof Failure>;

export const StepResult = z.object({
  /** Benchmark processes started. */
  launches: z.int(),
  outcome: z.discriminatedUnion("kind", [
    z.object({ kind: z.literal("built"), tree: Hash }),
    z.object({ kind: z.literal("correct") }),
    z.object({ kind: z.literal("measured"), samples: z.array(z.number()) }),
    Failure,
  ]),
});
export type StepResult = z.infer<typeof StepResult>;

export const Verdict = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("baseline"), score: z.number() }),
  z.object({ kind: z.enum(["better", "equivalent", "worse"]), score: z.number(), rival: Hash }),
  Failure.pick({ kind: true, stage: true, cause: true, reason: true }),
]);
export type Verdict = z.infer<typeof Verdict>;
