/** Chandra's evidence types, and which of them may settle what. */
import { z } from "zod";

export const EvidenceType = z.enum([
  "exact_proof",
  "symbolic_derivation",
  "controlled_approximation",
  "dimensional_consistency",
  "numerical_simulation",
  "empirical_measurement",
  "statistical_inference",
  "literature_grounding",
  "counterexample",
  "conjecture",
  "unchecked_external_step",
  "existence_only",
]);
export type EvidenceType = z.infer<typeof EvidenceType>;

/** Chandra's statuses for a result. */
export type ResultStatus =
  | "checked"
  | "tested"
  | "conditional"
  | "approximate"
  | "empirical"
  | "existence_only"
  | "conjectural"
  | "refuted"
  | "unchecked";

const EXACT: EvidenceType[] = ["exact_proof", "symbolic_derivation"];

/** For the type that a claim needs, those that may settle it. With none, it can only be assumed. */
export const settledBy: Record<EvidenceType, EvidenceType[]> = {
  exact_proof: ["exact_proof"],
  symbolic_derivation: EXACT,
  controlled_approximation: ["controlled_approximation", ...EXACT],
  dimensional_consistency: ["dimensional_consistency"],
  numerical_simulation: ["numerical_simulation", ...EXACT],
  statistical_inference: ["statistical_inference", ...EXACT],
  existence_only: ["existence_only", ...EXACT],
  counterexample: ["counterexample"],
  empirical_measurement: [],
  literature_grounding: [],
  conjecture: [],
  unchecked_external_step: [],
};

/** The most that evidence of each type can make of a claim. */
export const statusByEvidence: Record<EvidenceType, ResultStatus> = {
  exact_proof: "checked",
  symbolic_derivation: "checked",
  dimensional_consistency: "checked",
  counterexample: "checked",
  controlled_approximation: "approximate",
  numerical_simulation: "empirical",
  statistical_inference: "empirical",
  existence_only: "existence_only",
  conjecture: "conjectural",
  empirical_measurement: "unchecked",
  literature_grounding: "unchecked",
  unchecked_external_step: "unchecked",
};

/** Its check must state a tolerance and show convergence. No other check may. */
export function isNumerical(type: EvidenceType): boolean {
  return ["approximate", "empirical"].includes(statusByEvidence[type]);
}
