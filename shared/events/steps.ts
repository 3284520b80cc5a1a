/** A step of the gate and its result, as the ledger keeps them whatever the run's kind. */
import { z } from "zod";
import { Hash } from "../base/files.ts";
import { Conditions } from "../devices/devices.ts";

/** A record that only the run's kind can read. The engine knows its tag and stores the rest unread. */
export const Tagged = z.looseObject({ kind: z.string() });
export type Tagged = { kind: string };

/** One job for an evaluator. Its input is fixed only when it is claimed. */
export const Step = z.object({
  name: z.string(),
  nodeId: Hash,
  /** It has one attempt. Another needs a new ration or a new approval, and so a new task. */
  once: z.enum(["rationed", "approved"]).optional(),
});
export type Step<Name extends string = string> = z.infer<typeof Step> & { name: Name };

/** How often a node's launches of one command have failed, and on which seeds. */
export const Tally = z.object({
  nodeId: Hash,
  command: z.string(),
  launches: z.int(),
  failures: z.int(),
  seeds: z.array(z.string()),
});
export type Tally = z.infer<typeof Tally>;

export const StepResult = z.object({
  /** The launches that the kind reports, such as benchmark and solve processes. */
  launches: z.int(),
  outcome: Tagged,
  conditions: Conditions.optional(),
  tallies: z.array(Tally).optional(),
});
export type StepResult<Outcome extends Tagged = Tagged> = Omit<
  z.infer<typeof StepResult>,
  "outcome"
> & { outcome: Outcome };
