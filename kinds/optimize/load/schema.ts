/** An `optimize` run file, as users may write it. It is a superset of Chi's `fleet.yaml`. */

import { z } from "zod";
import { ReviewerEntry, sampling } from "../../../shared/config/schemas/agents.ts";
import { common, policiesWith, runKind } from "../../../shared/config/schemas/common.ts";
import { mapping } from "../../../shared/config/schemas/explain.ts";
import {
  anyNumber,
  choice,
  count,
  countUpTo,
  flag,
  list,
  number,
  optional,
  path,
  section,
  shorthand,
  word,
} from "../../../shared/config/schemas/fields.ts";
import { machine } from "../../../shared/config/schemas/machine.ts";
import { DataKeys, PeerKeys } from "./peers/schema.ts";

const Search = mapping({
  policy: choice(["islands", "greedy", "independent"])
    .default("islands")
    .describe(
      "islands keeps several lines of work, greedy builds on the champion, and independent on each coder's own best.",
    ),
  islands: countUpTo(64).default(3).describe("How many islands there are."),
  seed: number(z.int32()).default(0).describe("The seed for the search's random choices."),
});

const Director = mapping({
  model: optional(word).describe("The director's model, as provider/model."),
  ...sampling,
});

const Reviewers = mapping({
  refuter: z
    .preprocess(
      (value) => (flag.safeParse(value).success ? flag.parse(value) && {} : value),
      z.union([z.literal(false), ReviewerEntry]),
    )
    .optional()
    .describe(
      "Tries to write a program that tells a winner from the baseline. By default, the first coder's model. false turns it off.",
    ),
});

export const RunFile = mapping({
  kind: runKind("optimize").default("optimize"),
  problem: path.describe("The problem's folder."),
  learn_from: optional(list(path)).describe(
    "Earlier runs, whose findings and champions this one starts with.",
  ),
  ...machine,
  peer: section(PeerKeys).describe(
    "For a peer's folder: one of OpenEvolve, ShinkaEvolve, CORAL or autoresearch.",
  ),
  setup: optional(word).describe(
    "For a peer's folder, a command that installs dependencies. It runs once, with a network.",
  ),
  data: optional(list(shorthand("from", DataKeys))).describe(
    "For a peer's folder, large files or folders from anywhere, mounted read-only and not frozen.",
  ),
  ...common,
  policies: policiesWith(30, {
    compare_by: choice(["syntax", "bytes"])
      .default("syntax")
      .describe("How a candidate is known to repeat an earlier one."),
    patience: optional(count).describe(
      "The run stops or pauses after this many rounds without a gain.",
    ),
    on_stuck: choice(["stop", "pause"]).default("stop").describe("What a stuck run does."),
    target_score: optional(anyNumber).describe(
      "The run ends when the champion reaches this score.",
    ),
  }),
  search: section(shorthand("policy", Search)).describe(
    "How each iteration's starting point is chosen.",
  ),
  reviewers: section(Reviewers).describe("The agents that review a would-be champion."),
  director: section(shorthand("model", Director)).describe(
    "A model that advises the coders when the run is stuck.",
  ),
});
export type RunFile = z.infer<typeof RunFile>;
