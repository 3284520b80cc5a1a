/** STAR's five modes, and the measures by which they are compared. */

import type { Problem } from "../schemas/records.ts";
import type { Metrics } from "./record.ts";

export const MODES = ["serial", "branched", "memory", "reviewers", "full"] as const;
export type Mode = (typeof MODES)[number];

/** Whatever is approved in a comparison goes into a copy of the notes. */
export function inMode(problem: Problem, mode: Mode): Problem {
  const method = {
    ...problem.method,
    ...(mode === "serial"
      ? { planner: "serial" as const, maxActive: 1 }
      : { planner: "fixed-v1" as const }),
    hasSiblingMemory: mode === "memory" || mode === "full",
    hasReviewers: mode === "reviewers" || mode === "full",
  };
  return { ...problem, method, destination: { ...problem.destination, isCopy: true } };
}

/** Over one mode's runs. What only reviewers can say is null in a mode that has none. */
export function averageMetrics(runs: Metrics[]): Record<string, number | null> {
  const designsOf = ({ branches }: Metrics): number => Object.keys(branches).length;
  const total = (figure: (run: Metrics) => number | null): number | null => {
    const known = runs.flatMap((run) => figure(run) ?? []);
    return known.length === 0 ? null : known.reduce((sum, each) => sum + each, 0);
  };
  const rate = (key: "valid_rate" | "accepted_rate"): number | null => {
    const count = total((run) => run[key] && run[key] * designsOf(run));
    return count && count / (total(designsOf) ?? 1);
  };
  return {
    designs: total(designsOf),
    evidence_defects: total((run) => run.evidence_defects),
    duplicate_proposals: total((run) => run.duplicates),
    valid_design_rate: rate("valid_rate"),
    accepted_design_rate: rate("accepted_rate"),
    human_corrections: total((run) => run.human_corrections),
    implementation_rework: total((run) => run.implementation_rework),
    total_tokens: total((run) => run.tokens),
    usd: total((run) => run.usd),
    wall_clock_seconds: total((run) => run.seconds),
    unresolved_risks: total((run) => run.unresolved_risks),
  };
}
