/** Who works on a new run, and for how much. */
import { basename } from "node:path";
import type { Flags, InitFlags } from "./flags.ts";
import { checkFlags } from "./flags.ts";
import { chooseModels } from "./models.ts";
import type { Staffing } from "./templates.ts";

/** Reviews make the other two kinds dearer. */
const BUDGET_USD = { optimize: 2, sealed: 2, verify: 5, explore: 5 };

const ITERATIONS = 10;

export function chooseAgents(flags: Flags, kind: InitFlags["kind"]): Staffing {
  checkFlags(flags);
  return {
    name: basename(process.cwd()) || "project",
    models: chooseModels(flags.model),
    refuter: flags.refuter,
    budgetUsd: flags.budget ?? BUDGET_USD[kind],
    iterations: flags.iterations ?? ITERATIONS,
    maxOutputTokens: flags.maxOutputTokens,
    goal: flags.goal,
    image: flags.image,
  };
}
