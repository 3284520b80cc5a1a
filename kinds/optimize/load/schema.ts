/** An `optimize` run file, as users may write it. It is a superset of Chi's `fleet.yaml`. */
import type { z } from "zod";
import { common, policiesWith, runKind, searching } from "../../../shared/config/schemas/common.ts";
import { mapping } from "../../../shared/config/schemas/explain.ts";
import {
  anyNumber,
  choice,
  count,
  list,
  optional,
  path,
  section,
  word,
} from "../../../shared/config/schemas/fields.ts";
import { machine } from "../../../shared/config/schemas/machine.ts";

const Peer = mapping({
  config: optional(path).describe("Its configuration file, if not the usual one."),
  metric: optional(word).describe("Which of its evaluator's metrics is the score."),
});

export const RunFile = mapping({
  kind: runKind,
  problem: path.describe("The problem's folder."),
  learn_from: optional(list(path)).describe(
    "Earlier runs, whose findings and champions this one starts with.",
  ),
  ...machine,
  peer: section(Peer).describe("For an OpenEvolve or ShinkaEvolve folder."),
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
  ...searching,
});
export type RunFile = z.infer<typeof RunFile>;
