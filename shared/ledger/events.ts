/** Every event that a ledger can hold. One union, parsed on writing and again on reading. */
import { z } from "zod";
import { Hash, sha256 } from "../files.ts";
import { Problem } from "../kinds/optimize/problem.ts";
import { Step, StepResult, Verdict } from "../kinds/optimize/schemas.ts";
import { NanoUsd, Price, Tariff, Usage } from "../money.ts";
import { Settings } from "../run/settings.ts";
import { sandboxNames } from "../sandbox/sandbox.ts";

/** Raise this, with a migration, whenever a stored run would otherwise read differently. */
export const FORMAT_VERSION = 1;

const SandboxChoice = z.object({
  asked: z.enum(["auto", ...sandboxNames]),
  used: z.enum(sandboxNames),
});
export type SandboxChoice = z.infer<typeof SandboxChoice>;

const Iteration = z.object({
  kind: z.literal("iteration"),
  coderId: z.string(),
  /** Counts from 1 for each coder. */
  number: z.int(),
  from: Hash,
});
export type Iteration = z.infer<typeof Iteration>;

const Work = z.discriminatedUnion("kind", [
  Iteration,
  z.object({ kind: z.literal("step"), step: Step }),
]);
export type Work = z.infer<typeof Work>;

/** Any outcome but `done` leaves the task open for another attempt. */
const Outcome = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("done"), result: StepResult.optional() }),
  z.object({ kind: z.literal("fault"), error: z.string() }),
  z.object({ kind: z.literal("expired"), silentMs: z.number() }),
  z.object({ kind: z.literal("released") }),
]);
export type Outcome = z.infer<typeof Outcome>;

const Ending = z.object({
  status: z.enum(["done", "budget_exhausted", "stopped", "stalled", "failed"]),
  reason: z.string(),
  /** The entrypoint at fault, when the user's input is what ended the run. */
  blame: z.string().optional(),
});
export type Ending = z.infer<typeof Ending>;

const Retirement = z.object({
  cause: z.enum(["budget", "fault", "vendor", "stalled"]),
  reason: z.string(),
});
export type Retirement = z.infer<typeof Retirement>;

const DeadEnd = z.object({ approach: z.string(), summary: z.string(), evidence: z.string() });
export type DeadEnd = z.infer<typeof DeadEnd>;

export const Decision = z.enum(["approved", "rejected"]);
export type Decision = z.infer<typeof Decision>;

const Speaker = z.enum(["model", "tools", "agent"]);
export type Speaker = z.infer<typeof Speaker>;

const is = z.literal;
const attemptId = z.string();
const callId = z.string();
/** How many times the run had been resumed. Each resume starts a new epoch. */
const epoch = z.int();

/** An event before the ledger has given it a place in the chain. */
export const Draft = z.discriminatedUnion("type", [
  z.object({
    type: is("run.started"),
    format: z.int(),
    runId: z.string(),
    kind: z.enum(["optimize"]),
    problem: Problem,
    settings: Settings,
    sandbox: SandboxChoice,
    /** Where the problem was read from, and `file:line: key` for each entrypoint. */
    origin: z.object({ problemDir: z.string(), places: z.record(z.string(), z.string()) }),
  }),
  z.object({
    type: is("run.resumed"),
    epoch,
    sandbox: SandboxChoice,
    settings: Settings.optional(),
  }),
  /** No more work is started, but for the steps that close the run. */
  z.object({ type: is("run.closing"), epoch, ...Ending.shape }),
  z.object({ type: is("run.ended"), epoch, ...Ending.shape }),
  z.object({ type: is("steering.updated"), version: z.int(), text: z.string() }),
  z.object({ type: is("coder.retired"), epoch, coderId: z.string(), ...Retirement.shape }),
  /** No call is made to it for the rest of the epoch. */
  z.object({ type: is("vendor.benched"), epoch, vendor: z.string(), reason: z.string() }),
  z.object({
    type: is("watchdog.tripped"),
    coderId: z.string(),
    iteration: z.int(),
    evidence: z.string(),
  }),
  z.object({ type: is("task.planned"), taskId: z.string(), work: Work }),
  z.object({ type: is("attempt.started"), attemptId, holder: z.string(), pack: Hash.optional() }),
  /** Something that the operator should know, such as a vendor's error. */
  z.object({ type: is("attempt.noted"), attemptId, number: z.int(), text: z.string() }),
  /** One message of a transcript, whose opening is the attempt's pack. */
  z.object({
    type: is("message.recorded"),
    attemptId,
    number: z.int(),
    from: Speaker,
    content: Hash,
  }),
  z.object({ type: is("seat.opened"), attemptId, socket: z.string() }),
  z.object({ type: is("attempt.ended"), attemptId, outcome: Outcome }),
  /** A node with no attempt behind it was brought by the user. */
  z.object({ type: is("node.proposed"), nodeId: Hash, attemptId: attemptId.optional() }),
  z.object({ type: is("node.repeated"), nodeId: Hash, attemptId, proposal: z.int() }),
  z.object({ type: is("node.held"), nodeId: Hash, evidence: z.array(z.string()) }),
  z.object({ type: is("node.decided"), nodeId: Hash, decision: Decision }),
  z.object({ type: is("node.settled"), nodeId: Hash, verdict: Verdict }),
  z.object({ type: is("finding.recorded"), attemptId, ...DeadEnd.shape }),
  z.object({
    type: is("call.reserved"),
    callId,
    attemptId,
    role: z.string(),
    coderId: z.string(),
    vendor: z.string(),
    model: z.string(),
    tariff: Tariff,
    nanoUsd: NanoUsd,
    tokens: z.int(),
  }),
  z.object({
    type: is("call.refused"),
    callId,
    attemptId,
    nanoUsd: NanoUsd,
    tokens: z.int(),
    reason: z.string(),
  }),
  /** No usage arrived, so the whole reservation is charged. A late settlement corrects that. */
  z.object({ type: is("call.forfeited"), callId }),
  z.object({ type: is("call.settled"), callId, usage: Usage, price: Price, nanoUsd: NanoUsd }),
]);
export type Draft = z.infer<typeof Draft>;
export type DraftOf<Type extends Draft["type"]> = Extract<Draft, { type: Type }>;

export const Envelope = z.object({
  seq: z.int(),
  id: z.string(),
  at: z.string(),
  /** The blobs that this event brought into the ledger. */
  blobs: z.array(Hash).optional(),
  prev: Hash,
  hash: Hash,
});
export type Event = Draft & z.infer<typeof Envelope>;

/** Ids come from content, so that whatever is delivered twice is appended once. */
export function idOf(draft: Draft): string {
  return [draft.type, ...subjectOf(draft)].join(":");
}

function subjectOf(draft: Draft): (string | number)[] {
  switch (draft.type) {
    case "run.started":
      return [];
    case "run.resumed":
    case "run.closing":
    case "run.ended":
      return [draft.epoch];
    case "steering.updated":
      return [draft.version];
    case "coder.retired":
      return [draft.epoch, draft.coderId];
    case "watchdog.tripped":
      return [draft.coderId, draft.iteration];
    case "vendor.benched":
      return [draft.epoch, draft.vendor];
    case "task.planned":
      return [draft.taskId];
    case "seat.opened":
    case "attempt.started":
    case "attempt.ended":
      return [draft.attemptId];
    case "node.proposed":
    case "node.held":
    case "node.decided":
    case "node.settled":
      return [draft.nodeId];
    case "message.recorded":
    case "attempt.noted":
      return [draft.attemptId, draft.number];
    case "node.repeated":
      return [draft.attemptId, draft.proposal];
    case "finding.recorded":
      return [sha256(JSON.stringify([draft.approach, draft.summary]))];
    default:
      return [draft.callId];
  }
}
