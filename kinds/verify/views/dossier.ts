/** All that the documents show, as plain data. Every string in it may be an agent's or the source's. */
import type { Files } from "../../../shared/base/files.ts";
import type { EvidenceType, ResultStatus } from "../schemas/evidence-types.ts";
import type { Claim, Mirror, Mode, Reading, Skip } from "../schemas/records.ts";

export type Status = "solid" | "refuted" | "unsupported" | "open" | "assumed";

/** The one word for how a claim stands. A solid one has its result's, so only `checked` is plain. */
export type Label =
  | Exclude<Status, "solid">
  | "checked"
  | "conditional"
  | "approximate"
  | "empirical"
  | "existence_only"
  | "overridden";

export interface Dossier {
  runId: string;
  name: string;
  /** Such as "done: every claim is settled", or "running". */
  status: string;
  /** The run's own sources, then those that workers asked for. */
  mirrors: Mirror[];
  coverage: Coverage;
  /** Each comes after all that it needs. */
  claims: Sheet[];
  /** Sources that workers lacked. One that could not be had is open, and says why. */
  requests: { claim: string; locator: string; why: string; lack: string | undefined }[];
  /** The latest prose that the gate let through, and how each claim that it cites then stood. */
  prose: { text: string; labels: Map<string, string> } | undefined;
}

/** Of the lines that state a relation, within the user's pick. */
export interface Coverage {
  total: number;
  quoted: number;
  skips: Skip[];
  missed: { file: string; line: number; text: string }[];
}

export interface Sheet extends Omit<Claim, "check" | "evidence"> {
  status: Status;
  label: Label;
  result: ResultStatus;
  /** The type that settled it, or else the type that it needs. */
  evidence: EvidenceType;
  /** Who wrote its check and who reviewed it, as a phrase. */
  assurance: string;
  /** A few of the claims, near or far, that make it conditional or unsupported. */
  restsOn: string[];
  /** The operator's word on this claim, and a few of the overridden claims that it depends on. */
  override: { status: string; reason: string } | undefined;
  overriddenBeneath: string[];
  supersededBy: string | undefined;
  /** How many times its check has been replaced. */
  revisions: number;
  command: string | undefined;
  tolerance: number | undefined;
  /** From the trial that settled it. `files` has `derivation.md`, and any code and plots. */
  settlement: { node: string; reading: Reading; files: Files; reviews: Review[] } | undefined;
  /** Those that failed, oldest first. */
  trials: { node: number | undefined; coder: string; mode: Mode; reason: string }[];
}

export interface Review {
  role: string;
  /** A model's name, or "scripted". */
  reviewer: string;
  text: string;
}
