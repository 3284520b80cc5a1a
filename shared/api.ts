/** The scheduler's API: all that the other services know of a run. */
import type { Files } from "./files.ts";
import type { Pack } from "./kinds/kind.ts";
import type { Brief } from "./kinds/optimize/brief.ts";
import type { DraftOf, Iteration, Outcome, Retirement, Speaker } from "./ledger/events.ts";
import type { Usage } from "./money.ts";
import type { Job } from "./queue/queue.ts";
import type { Coder, MeteredModel, Settings } from "./run/settings.ts";
import type { RunState } from "./run/state.ts";

/** The attempt has ended or been superseded. Its holder must stop: nothing it writes will count. */
export class LeaseLost extends Error {}

export interface IterationLease {
  kind: "iteration";
  policies: Settings["policies"];
  iteration: Iteration;
  coder: Coder;
  pack: Pack;
  /** The model has answered earlier in the run, so a silence now is an outage and not a mistake. */
  hasAnswered: boolean;
}

export interface CounselLease {
  kind: "counsel";
  policies: Settings["policies"];
  model: MeteredModel;
  pack: Pack;
  research: Settings["research"];
}

export interface StepLease {
  kind: "step";
  policies: Settings["policies"];
  runKind: RunState["kind"];
  brief: Brief;
}

export type Lease = IterationLease | CounselLease | StepLease;

export interface Finish {
  outcome: Exclude<Outcome, { kind: "expired" | "killed" }>;
  /** The bytes that the outcome refers to. */
  blobs?: Buffer[];
  /** Set when the coder can do no more. */
  retirement?: Retirement | undefined;
}

export interface Refusal {
  refused: string;
}

export interface CallRefusal extends Refusal {
  cause: "budget" | "vendor";
}

/** What an agent may ask of the run's knowledge. */
export type Request =
  | { kind: "search"; query: string }
  | { kind: "note"; text: string }
  | { kind: "declare"; approach: string }
  | { kind: "report"; approach: string; summary: string }
  | { kind: "challenge"; id: string; hypothesis: string };

export type Provenance = Omit<
  DraftOf<"source.fetched">,
  "type" | "attemptId" | "number" | "content"
>;

export interface LeaseView extends Job {
  silentMs: number;
  heartbeatMs: number;
  leaseMs: number;
}

/** A call that takes a job is fenced: it throws LeaseLost unless that attempt is live. */
export interface SchedulerApi {
  /** Leases the attempt to its first claimant. Anyone later gets undefined. */
  claim(job: Job, holder: string): Promise<Lease | undefined>;
  heartbeat(job: Job): Promise<void>;
  /** Rejects with LeaseLost as soon as the attempt ends. */
  awaitLoss(job: Job): Promise<never>;
  /** Tells the operator of something that holds the attempt up. */
  notice(job: Job, text: string): Promise<void>;
  finish(job: Job, finish: Finish): Promise<void>;
  readBlob(job: Job, hash: string): Promise<Buffer>;
  readFiles(job: Job, tree: string): Promise<Files>;

  propose(job: Job, files: Files): Promise<{ nodeId: string; isRepeat: boolean } | Refusal>;
  /** Waits for the node to be settled or held, and gives its verdict as a coder may read it. */
  awaitVerdict(job: Job, nodeId: string, signal: AbortSignal): Promise<string>;
  /** The answer is worded for the agent. */
  ask(job: Job, request: Request): Promise<string>;

  /** Says where `pawl join` can take this attempt's seat. */
  openSeat(job: Job, socket: string): Promise<void>;
  /** Adds a message, as JSON, to the attempt's transcript. */
  record(job: Job, from: Speaker, content: string): Promise<void>;
  /** Keeps what was fetched from outside, or the reason why nothing was. */
  recordSource(job: Job, provenance: Provenance, bytes: Buffer | undefined): Promise<void>;

  /** Reserves a call's worst-case cost. May wait for other reservations to settle. */
  reserve(
    job: Job,
    call: { id: string; inputTokens: number; outputTokens: number },
    signal: AbortSignal,
  ): Promise<CallRefusal | undefined>;
  /** Not fenced, since money spent by a superseded attempt is still spent. */
  settle(runId: string, callId: string, usage: Usage | undefined): Promise<void>;

  /** The live attempts. */
  leases(): Promise<LeaseView[]>;
  /** Records, once for each attempt, that its heartbeats are overdue. */
  nudge(job: Job, silentMs: number): Promise<void>;
  /** Ends the attempt so that its task can be leased again. Does nothing if it has ended. */
  expire(job: Job, silentMs: number): Promise<void>;
}
