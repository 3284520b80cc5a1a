/** The part of a run that may change while it lives, though only by a ledger event. */
import { z } from "zod";
import { Hash } from "../files.ts";
import { NanoUsd, Price } from "../money.ts";

/** Files to write, by path. Null deletes one. */
export const Edits = z.array(z.tuple([z.string(), z.string().nullable()]));
export type Edits = z.infer<typeof Edits>;

const ScriptedAgent = z.object({
  adapter: z.literal("scripted"),
  /** A blob of `Edits` for each iteration. The last one repeats. */
  script: z.array(Hash),
});
export type ScriptedAgent = z.infer<typeof ScriptedAgent>;

const LoopAgent = z.object({
  adapter: z.literal("loop"),
  vendor: z.string(),
  model: z.string(),
  baseUrl: z.string(),
  /** The name of the worker's environment variable. The key itself is never stored. */
  keyVariable: z.string().optional(),
  outputLimitField: z.enum(["max_tokens", "max_completion_tokens"]),
  maxOutputTokens: z.int(),
  price: Price,
});
export type LoopAgent = z.infer<typeof LoopAgent>;

const Coder = z.object({
  id: z.string(),
  agent: z.discriminatedUnion("adapter", [ScriptedAgent, LoopAgent]),
  strategy: z.string().optional(),
  image: z.string().optional(),
});
export type Coder = z.infer<typeof Coder>;

export const Settings = z.object({
  coders: z.array(Coder),
  budgets: z.object({
    totalNanoUsd: NanoUsd,
    roleNanoUsd: z.record(z.string(), NanoUsd),
    wallMs: z.number().optional(),
  }),
  policies: z.object({
    maxIterations: z.int(),
    maxToolCalls: z.int(),
    iterationMs: z.number(),
    heartbeatMs: z.number(),
    leaseMs: z.number(),
  }),
});
export type Settings = z.infer<typeof Settings>;

/** Raises the run's cap, and each role's, by the same amount. */
export function addBudget(settings: Settings, nanoUsd: number): Settings {
  const { totalNanoUsd, roleNanoUsd } = settings.budgets;
  const roles = Object.entries(roleNanoUsd).map(([role, cap]) => [role, cap + nanoUsd]);
  const raised = { totalNanoUsd: totalNanoUsd + nanoUsd, roleNanoUsd: Object.fromEntries(roles) };
  return { ...settings, budgets: { ...settings.budgets, ...raised } };
}
