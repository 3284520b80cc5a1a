/** What the ledger holds of every kind. A new kind adds its schemas here, and itself to kinds.ts. */
import { z } from "zod";
import * as explore from "./explore/schemas.ts";
import { Problem as OptimizeProblem } from "./optimize/problem.ts";
import * as optimize from "./optimize/schemas.ts";
import * as verify from "./verify/schemas.ts";

export const KindName = z.enum(["optimize", "verify", "explore"]);
export type KindName = z.infer<typeof KindName>;

export const problems = {
  optimize: OptimizeProblem,
  verify: verify.Problem,
  explore: explore.Problem,
};
export const Problem = z.union(Object.values(problems));
export type Problem = z.infer<typeof Problem>;

export const Content = z.discriminatedUnion("kind", [verify.Content, explore.Content]);
export type Content = z.infer<typeof Content>;

export const Step = optimize.Step.extend({
  name: z.enum([
    ...optimize.Step.shape.name.options,
    ...verify.Step.shape.name.options,
    ...explore.Step.shape.name.options,
  ]),
});
export type Step = z.infer<typeof Step>;

export const StepResult = optimize.StepResult.extend({
  outcome: z.discriminatedUnion("kind", [
    optimize.StepResult.shape.outcome,
    verify.Outcome,
    explore.Outcome,
  ]),
});
export type StepResult = z.infer<typeof StepResult>;

export const Verdict = z.discriminatedUnion("kind", [
  optimize.Verdict,
  verify.Verdict,
  explore.Verdict,
]);
export type Verdict = z.infer<typeof Verdict>;
