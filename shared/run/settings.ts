/** The part of a run that may change while it lives, though only by a ledger event. */
import { z } from "zod";
import { Hash } from "../files.ts";
import { NanoUsd, Tariff } from "../money.ts";

/** Files to write, by path. Null deletes one. */
export const Edits = z.array(z.tuple([z.string(), z.string().nullable()]));
export type Edits = z.infer<typeof Edits>;

const ScriptedAgent = z.object({
  adapter: z.literal("scripted"),
  /** A blob of `Edits` for each iteration. The last one repeats. */
  script: z.array(Hash),
});
export type ScriptedAgent = z.infer<typeof ScriptedAgent>;

const Endpoint = z.object({
  vendor: z.string(),
  api: z.enum(["chat", "messages", "responses"]),
  baseUrl: z.string(),
  /** The name that the worker finds the key under. The key itself is never stored. */
  keyVariable: z.string().optional(),
  outputLimitField: z.enum(["max_tokens", "max_completion_tokens"]),
  /** Calls in flight at once, over all coders. */
  maxConcurrent: z.int().optional(),
  /** A log-in that is paid for by the month, so that its calls have no price. */
  isSubscription: z.boolean().optional(),
  /** Fields that this vendor wants in each Chat Completions request. */
  extraBody: z.record(z.string(), z.unknown()),
});
export type Endpoint = z.infer<typeof Endpoint>;

const Model = Endpoint.extend({
  model: z.string(),
  tariff: Tariff,
  contextTokens: z.int().optional(),
});
export type Model = z.infer<typeof Model>;

const MeteredModel = Model.extend({ maxOutputTokens: z.int(), effort: z.string().optional() });
export type MeteredModel = z.infer<typeof MeteredModel>;

const CliAgent = z.object({
  adapter: z.literal("cli"),
  cli: z.enum(["claude-code", "codex", "pi", "command"]),
  /** The user's whole command, or just the known CLI's program. */
  command: z.array(z.string()),
  model: MeteredModel.optional(),
});
export type CliAgent = z.infer<typeof CliAgent>;

const ExternalAgent = z.object({ adapter: z.literal("external") });

const LoopAgent = MeteredModel.extend({ adapter: z.literal("loop") });
export type LoopAgent = z.infer<typeof LoopAgent>;

const Cap = z.object({ nanoUsd: NanoUsd.optional(), tokens: z.int().optional() });
export type Cap = z.infer<typeof Cap>;

const Coder = z.object({
  id: z.string(),
  agent: z.discriminatedUnion("adapter", [ScriptedAgent, LoopAgent, CliAgent, ExternalAgent]),
  cap: Cap,
  strategy: z.string().optional(),
  image: z.string().optional(),
});
export type Coder = z.infer<typeof Coder>;

/** The model whose calls are charged to this coder, if it has one. */
export function meteredModelOf(coder: Coder | undefined): MeteredModel | undefined {
  const agent = coder?.agent;
  if (agent?.adapter === "cli") return agent.model;
  return agent?.adapter === "loop" ? agent : undefined;
}

export const Settings = z.object({
  coders: z.array(Coder),
  budgets: z.object({
    run: Cap.extend({ nanoUsd: NanoUsd }),
    roles: z.record(z.string(), Cap),
    wallMs: z.number().optional(),
  }),
  policies: z.object({
    maxIterations: z.int(),
    maxToolCalls: z.int(),
    idleIterations: z.int(),
    iterationMs: z.number(),
    heartbeatMs: z.number(),
    leaseMs: z.number(),
  }),
});
export type Settings = z.infer<typeof Settings>;

/** Raises every cap in dollars by the same amount: the run's, each role's and each coder's. */
export function addBudget(settings: Settings, nanoUsd: number): Settings {
  const { budgets, coders } = settings;
  const raise = <T extends Cap>(cap: T): T =>
    cap.nanoUsd === undefined ? cap : { ...cap, nanoUsd: cap.nanoUsd + nanoUsd };
  const roles = Object.entries(budgets.roles).map(([role, cap]) => [role, raise(cap)]);
  return {
    ...settings,
    budgets: { ...budgets, run: raise(budgets.run), roles: Object.fromEntries(roles) },
    coders: coders.map((coder) => ({ ...coder, cap: raise(coder.cap) })),
  };
}
