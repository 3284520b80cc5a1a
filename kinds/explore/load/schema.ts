/** An `explore` run file, as users may write it. */
import { z } from "zod";
import { ReviewerEntry } from "../../../shared/config/schemas/agents.ts";
import {
  budgetsWith,
  common,
  policiesWith,
  runKind,
} from "../../../shared/config/schemas/common.ts";
import { mapping } from "../../../shared/config/schemas/explain.ts";
import {
  choice,
  countUpTo,
  flag,
  list,
  name,
  number,
  optional,
  path,
  seconds,
  section,
  shorthand,
  word,
} from "../../../shared/config/schemas/fields.ts";
import { sandbox } from "../../../shared/config/schemas/machine.ts";

const score = number(z.number().min(0).max(5));

const Repository = mapping({
  path: path.describe("The repository's folder."),
  commit: word.default("HEAD").describe("The commit that designs see."),
  scope: list(word)
    .default(["."])
    .describe("The files in view, as files, folders and globs. By default, all."),
});

const Thresholds = mapping({
  evidence_quality: score.default(4).describe("The least median for evidence."),
  architecture_fit: score.default(4).describe("The least median for architecture."),
  testability: score.default(3).describe("The least median for testability."),
  trimmed_mean: score
    .default(3.5)
    .describe("The least mean of the reviewers' means, without the highest and the lowest."),
  disagreement: score
    .default(2)
    .describe("Reviewers who are further apart than this leave a design unresolved."),
});

const Promote = mapping({
  folder: optional(word).describe(
    "The folder, inside the notes, to which the design is written. By default, the one that holds your decisions, or else that of the source note.",
  ),
  index: optional(word).describe(
    "The note in which a link to the design is added. By default, a note in view that lists the design's neighbours, if there is one.",
  ),
  copy: flag
    .default(false)
    .describe("Whether to write into a copy, and leave your own notes alone."),
});

const Reviewers = mapping({
  all: ReviewerEntry.describe(
    "The reviewer for every role. A role that names no model takes these keys, and its own come first.",
  ),
  evidence: ReviewerEntry.describe("The reviewer of evidence."),
  architecture: ReviewerEntry.describe("The reviewer of architecture."),
  novelty: ReviewerEntry.describe("The reviewer of novelty."),
  feasibility: ReviewerEntry.describe("The reviewer of feasibility."),
  adversarial: ReviewerEntry.describe("The reviewer who tries to break the design."),
});

export const ExploreFile = mapping({
  kind: runKind("explore"),
  question: word.pipe(z.string().max(2_000)).describe("The design question."),
  project: optional(name).describe("The project's name. By default, that of the notes' folder."),
  notes: path.describe("A folder of Org-roam or Markdown notes."),
  source_node: word.describe("The id or path of the note that raised the question."),
  scope: list(word)
    .default(["."])
    .describe("The notes in view, as files, folders and globs. By default, all."),
  repository: optional(section(shorthand("path", Repository))).describe(
    "A git repository that designs cite, and run tests against.",
  ),
  permit: list(choice(["private", "secrets"]))
    .default([])
    .describe("Lets agents see private notes, or files that hold a secret."),
  planner: choice(["fixed-v1", "serial"])
    .default("fixed-v1")
    .describe("How parents are chosen. serial builds each design on the last."),
  branches: list(name)
    .pipe(z.array(z.string()).min(1).max(20))
    .default(["a", "b", "c"])
    .describe("The first branches. A name may suggest an approach. By default, a, b and c."),
  sibling_memory: flag
    .default(true)
    .describe("Whether a branch sees designs other than its parents."),
  thresholds: section(Thresholds).describe(
    "The scores, out of 5, that a design needs to be promoted.",
  ),
  promote: section(Promote).describe("Where an approved design goes."),
  timeout_seconds: seconds.default(120).describe("The time limit for each test or falsifier."),
  ...sandbox,
  reviewers: section(Reviewers).describe("The five who score each design, blind."),
  ...common,
  budgets: budgetsWith({
    max_candidates: countUpTo(200).default(5).describe("The most designs that the run makes."),
    max_active_branches: countUpTo(200).default(3).describe("The most branches that work at once."),
    max_depth: countUpTo(200)
      .default(4)
      .describe("The longest line of designs built on one another."),
  }),
  policies: policiesWith(40, {}),
});
export type ExploreFile = z.infer<typeof ExploreFile>;
