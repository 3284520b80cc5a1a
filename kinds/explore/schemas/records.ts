/** An `explore` run as the ledger keeps it: its question, its designs, and what the gate makes of them. */
import { z } from "zod";
import { Hash } from "../../../shared/base/files.ts";
import { BaseProblem } from "../../../shared/events/problem.ts";
import type * as steps from "../../../shared/events/steps.ts";
import { Naming } from "../conventions/naming.ts";
import { Note } from "../notes/note.ts";

const is = z.literal;

export const Role = z.enum(["evidence", "architecture", "novelty", "feasibility", "adversarial"]);
export type Role = z.infer<typeof Role>;

export const Category = z.enum([
  "evidence_quality",
  "architecture_fit",
  "novelty",
  "feasibility",
  "testability",
  "expected_leverage",
  "scope_discipline",
]);
export type Category = z.infer<typeof Category>;

export const VetoCode = z.enum([
  "invented_citation",
  "unsupported_claim",
  "decision_conflict",
  "undisclosed_dependency",
  "unbounded",
  "canonical_write",
  "second_active_design",
  "unmitigated_risk",
  "test_not_run",
]);
export type VetoCode = z.infer<typeof VetoCode>;

/** `by` is a reviewer's role, or else the part of the gate that raised it. */
export const Veto = z.object({ code: VetoCode, by: z.string(), reason: z.string() });
export type Veto = z.infer<typeof Veto>;

/** `source` is a note's id, `repo/PATH:LINE`, or a URL that the run has fetched. */
export const Evidence = z.object({
  claim: z.string(),
  source: z.string().optional(),
  quote: z.string().optional(),
  isInference: z.boolean(),
});
export type Evidence = z.infer<typeof Evidence>;

export const Proposal = z.object({
  title: z.string(),
  problem: z.string(),
  hypothesis: z.string(),
  prediction: z.string(),
  falsifier: z.string(),
  /** Exits 0 if the hypothesis survives. */
  falsifierCommand: z.string().optional(),
  support: z.array(Evidence),
  against: z.array(Evidence),
  sketch: z.string(),
  criteria: z.array(z.object({ criterion: z.string(), measure: z.string() })),
  cost: z.object({ hours: z.number().optional(), other: z.string().optional() }),
  /** Commands that it says pass. */
  tests: z.array(z.string()),
  dependencies: z.array(z.string()),
  conflicts: z.array(z.string()),
  supersedes: z.array(z.string()),
  alongside: z.array(z.string()),
  /** Text for the folder's own headings, by heading. */
  sections: z.record(z.string(), z.string()).optional(),
});
export type Proposal = z.infer<typeof Proposal>;

export const Finding = z.object({ check: z.string(), fault: z.string() });
export type Finding = z.infer<typeof Finding>;

export const Content = z.discriminatedUnion("kind", [
  /** `findings` are the validator's. If it could not run, it has a `crash` instead, and the run stops. */
  z.object({
    kind: is("design"),
    design: z.string(),
    proposal: Proposal,
    findings: z.array(Finding),
    vetoes: z.array(Veto),
    crash: z.string().optional(),
  }),
  z.object({ kind: is("blockage"), design: z.string(), dependency: z.string() }),
]);
export type Content = z.infer<typeof Content>;

/** A design that an earlier run on these notes turned down. */
export const Rejection = z.object({
  id: z.string(),
  title: z.string(),
  hypothesis: z.string(),
  evidence: z.array(Evidence),
  why: z.string(),
});
export type Rejection = z.infer<typeof Rejection>;

export const Thresholds = z.object({
  medians: z.partialRecord(Category, z.number()),
  mean: z.number(),
  disagreement: z.number(),
});
export type Thresholds = z.infer<typeof Thresholds>;

const PlannerName = z.enum(["fixed-v1", "serial"]);

/** All that decides how designs are made and judged. Its hash is the run's configuration hash. */
export const Method = z.object({
  planner: PlannerName,
  branches: z.array(z.string()),
  maxCandidates: z.int(),
  maxActive: z.int(),
  maxDepth: z.int(),
  hasSiblingMemory: z.boolean(),
  hasReviewers: z.boolean(),
  thresholds: Thresholds,
});
export type Method = z.infer<typeof Method>;

export const Problem = BaseProblem.extend({
  project: z.string(),
  question: z.string(),
  sourceNode: z.string(),
  /** Only what is in scope, and neither private nor secret unless the run file permits that. */
  trees: z.object({ notes: Hash, repository: Hash.optional() }),
  commit: z.string().optional(),
  notes: z.array(Note),
  format: z.enum(["org", "markdown"]),
  brokenLinks: z.array(z.object({ path: z.string(), line: z.int(), target: z.string() })),
  permits: z.array(z.enum(["private", "secrets"])),
  /** Where a promoted design goes. `notesDir` is on the machine that started the run. */
  destination: z.object({
    notesDir: z.string(),
    isCopy: z.boolean(),
    designFolder: z.string(),
    index: z.string().optional(),
    /** It counts the notes that are out of view too. Without it, those in view decide. */
    naming: Naming.optional(),
  }),
  earlier: z.array(Rejection),
  method: Method,
  timeoutMs: z.number(),
});
export type Problem = z.infer<typeof Problem>;

export type StepName = "exercise";
export type Step = steps.Step<StepName>;

export const Exercise = z.object({
  role: z.enum(["test", "falsifier"]),
  command: z.string(),
  /** Absent if it had to be ended. */
  exitCode: z.int().optional(),
  output: z.string(),
});
export type Exercise = z.infer<typeof Exercise>;

export const Outcome = z.object({ kind: is("exercised"), exercises: z.array(Exercise) });
export type Outcome = z.infer<typeof Outcome>;
export type StepResult = steps.StepResult<Outcome>;

export const Aggregate = z.object({
  medians: z.record(Category, z.number()),
  /** The highest score less the lowest. */
  disagreement: z.record(Category, z.number()),
  trimmedMean: z.number(),
});
export type Aggregate = z.infer<typeof Aggregate>;

export const Evaluation = z.object({
  kind: is("evaluated"),
  recommendation: z.enum(["promote", "revise", "prune", "unresolved"]),
  /** In Pawl's own words. */
  reason: z.string(),
  vetoes: z.array(Veto),
  aggregate: Aggregate.optional(),
});
export type Evaluation = z.infer<typeof Evaluation>;

/** An `invalid` design never reached a reviewer. */
export const Verdict = z.discriminatedUnion("kind", [
  z.object({ kind: z.enum(["indexed", "blocked"]) }),
  z.object({ kind: is("invalid"), reason: z.string(), vetoes: z.array(Veto) }),
  Evaluation,
]);
export type Verdict = z.infer<typeof Verdict>;

/** A node's verdict, with all that is needed to put it into words. */
export interface Feedback {
  number: number;
  /** The design's id or, for the user's own node, how many notes it holds. */
  subject: string | { noteCount: number };
  verdict: Verdict | undefined;
  /** The design's hypothesis, or the dependency that blocked it. */
  claim: string | undefined;
  findings: Finding[];
  /** What the first of its own commands to fail printed. */
  output: string | undefined;
}
