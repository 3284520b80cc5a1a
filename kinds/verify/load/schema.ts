/** A `verify` run file, as users may write it. */
import { z } from "zod";
import { ReviewerEntry } from "../../../shared/config/schemas/agents.ts";
import { common, policiesWith, runKind } from "../../../shared/config/schemas/common.ts";
import { mapping } from "../../../shared/config/schemas/explain.ts";
import {
  choice,
  count,
  countUpTo,
  flag,
  list,
  optional,
  path,
  seconds,
  section,
  word,
} from "../../../shared/config/schemas/fields.ts";
import { sandbox } from "../../../shared/config/schemas/machine.ts";

const Reviewers = mapping({
  refuter: ReviewerEntry.describe("Looks for what is wrong with a submission."),
  judge: ReviewerEntry.describe("Reads the submission and the refuter's review, and decides."),
});

export const VerifyFile = mapping({
  kind: runKind("verify"),
  source: list(path)
    .pipe(z.array(z.string()).min(1).max(20))
    .describe("A file, a folder, an arXiv id, a URL or a repository; or up to 20."),
  only: optional(list(word)).describe(
    "The part to verify: sections' titles, LaTeX labels, names such as Section 2.1 or (4), or lines such as 10-25.",
  ),
  claims: optional(path).describe("Your own claims file. Without one, a coder writes it."),
  checks: optional(path).describe(
    "The folder of your checks' programs. By default, checks/ beside the claims.",
  ),
  approve_claims: flag
    .default(false)
    .describe('Whether a coder\'s list of claims waits for "pawl approve".'),
  timeout_seconds: seconds.default(120).describe("The time limit for each launch of a check."),
  ...sandbox,
  reviewers: section(Reviewers).describe("The agents that review each submission."),
  ...common,
  policies: policiesWith(80, {
    patience: count
      .default(8)
      .describe("The run pauses or stops after this many rounds with no progress."),
    on_stuck: choice(["stop", "pause"]).default("pause").describe("What a stuck run does."),
    max_trials: optional(count).describe(
      "How many failed trials are allowed for each claim, and for the list of each part of the source. By default, 6.",
    ),
    packet_size: optional(countUpTo(32)).describe(
      "The longest chain of claims for one iteration, at first. By default, 4.",
    ),
  }),
});
export type VerifyFile = z.infer<typeof VerifyFile>;
