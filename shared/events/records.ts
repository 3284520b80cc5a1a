/** What the ledger holds of every kind: for each sort of record, the union of the kinds' own. */
import { z } from "zod";
import * as explore from "../../kinds/explore/schemas/records.ts";
import * as optimize from "../../kinds/optimize/schemas/records.ts";
import * as verify from "../../kinds/verify/schemas/records.ts";
import { resultWith, stepNamed } from "./steps.ts";

export const schemas = { optimize, verify, explore };

export type KindName = keyof typeof schemas;
export const KindName = z.enum(Object.keys(schemas) as KindName[]);

const all = Object.values(schemas);

function unionOf<Option extends z.core.$ZodTypeDiscriminable>(options: Option[]) {
  return z.discriminatedUnion("kind", options as [Option, ...Option[]]);
}

export const Problem = z.union(all.map((kind) => kind.Problem));
export type Problem = z.infer<typeof Problem>;

/** A kind whose nodes are only their files has none. */
export const Content = unionOf(all.flatMap((kind) => ("Content" in kind ? [kind.Content] : [])));
export type Content = z.infer<typeof Content>;

export const Step = stepNamed(all.flatMap((kind) => kind.Step.shape.name.options));
export type Step = z.infer<typeof Step>;

export const StepResult = resultWith(unionOf(all.map((kind) => kind.Outcome)));
export type StepResult = z.infer<typeof StepResult>;

export const Verdict = unionOf(all.map((kind) => kind.Verdict));
export type Verdict = z.infer<typeof Verdict>;

/** Every `kind` that a verdict can have. */
export function verdictKinds(): Verdict["kind"][] {
  return all
    .flatMap((kind) => [...kind.Verdict.options])
    .flatMap(({ shape: { kind } }) => ("options" in kind ? kind.options : [kind.value]));
}
