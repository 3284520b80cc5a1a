/** What every kind's steps have in common: their shape in the ledger, and how a result is looked up. */
import { z } from "zod";
import { Conditions } from "../devices/devices.ts";
import { Hash } from "../base/files.ts";
import type { Node } from "../run/state.ts";
import type { StepResult } from "./records.ts";

/** One evaluator job. Its terms are fixed only when it is claimed. */
export function stepNamed<const Name extends string>(names: readonly Name[]) {
  return z.object({
    name: z.enum(names),
    nodeId: Hash,
    /** It has one attempt. Another needs a new ration or a new approval, and so a new task. */
    once: z.enum(["rationed", "approved"]).optional(),
  });
}

/** How often a node's launches of one command have failed, and on which seeds. */
export const Tally = z.object({
  nodeId: Hash,
  command: z.string(),
  launches: z.int(),
  failures: z.int(),
  seeds: z.array(z.string()),
});
export type Tally = z.infer<typeof Tally>;

/** `launches` counts those that the kind reports, such as benchmark and solve processes. */
export function resultWith<Outcome extends z.ZodType>(outcome: Outcome) {
  return z.object({
    launches: z.int(),
    outcome,
    conditions: Conditions.optional(),
    tallies: z.array(Tally).optional(),
  });
}

type Outcome = StepResult["outcome"];

/** The node's latest outcome of this kind. */
export function found<Kind extends Outcome["kind"]>(
  node: Node,
  kind: Kind,
): Extract<Outcome, { kind: Kind }> | undefined {
  const result = node.results.findLast(({ outcome }) => outcome.kind === kind);
  return result?.outcome as Extract<Outcome, { kind: Kind }> | undefined;
}
