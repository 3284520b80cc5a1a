/** What the operator may say of a design. */

import { didYouMean, listed } from "../../../shared/base/text.ts";
import type { Override } from "../../../shared/events/events.ts";
import { designState, isDisputed, lacksReview, type Run } from "../state/state.ts";
import { findPromoted } from "./assign.ts";

/** What only a person can know. Overrides act on the run, and records go into its metrics. */
export const OVERRIDES = ["pruned", "unblocked", "resolved", "reopened"];

const RECORDS = ["correction", "rework", "rejection"];

export function refuseOverride(
  run: Run,
  { subject, status, reason }: Override,
): string | undefined {
  const { designs } = run.kindState;
  const design = designs.get(subject);
  if (!design)
    return `this run has no design "${subject}".${didYouMean(subject, designs.keys()) || ` It has: ${listed([...designs.keys()])}.`}`;
  const state = designState(run, design);
  if (!reason.trim()) return "give a reason. It is kept with the design.";
  if (RECORDS.includes(status))
    return status === "correction" || state === "PROMOTED"
      ? undefined
      : `${subject} was not promoted, so it has no implementation.`;
  if (!OVERRIDES.includes(status))
    return `a design may be overridden as ${listed(OVERRIDES)}, or have a ${listed(RECORDS)} recorded. No score or veto can be overruled.`;
  if (findPromoted(run))
    return "the run has promoted a design, and is closed. Start another to change it.";
  if (design.isWithdrawn) return `${subject} has been pruned.`;
  const standing = `${subject} is ${[state, design.reason].filter(Boolean).join(": ")}`;
  if (status === "resolved" && !isDisputed(run, design))
    return `only a disagreement between reviewers can be resolved, and ${standing}.${lacksReview(run, design) ? " Override it as reopened to ask again." : ""}`;
  if (status === "reopened" && !lacksReview(run, design))
    return `only a design that lacks a review can be reopened, and ${standing}.`;
  return status === "unblocked" && state !== "BLOCKED"
    ? `${subject} is ${state}, and not BLOCKED.`
    : undefined;
}
