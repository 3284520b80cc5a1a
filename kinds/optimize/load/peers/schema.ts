/** The run file's keys for a peer's folder. */
import type { z } from "zod";
import { mapping } from "../../../../shared/config/schemas/explain.ts";
import {
  choice,
  flag,
  list,
  optional,
  path,
  word,
} from "../../../../shared/config/schemas/fields.ts";

export const PeerKeys = mapping({
  config: optional(path).describe("Its configuration file, if not the usual one."),
  metric: optional(word).describe("Which of its evaluator's metrics is the score."),
  direction: optional(choice(["minimize", "maximize"])).describe(
    "Which way is better, if not the way that the folder or its tool says.",
  ),
  program: optional(list(word)).describe(
    "The file or folder that coders improve, if not the usual one. CORAL and autoresearch may have several.",
  ),
  pack: optional(
    word.refine((name) => /^.+\.py:\w+$/.test(name), "must be like utils/pack.py:to_text."),
  ).describe(
    "FILE:FUNCTION, which turns a program that is a folder into the one text that the evaluator reads.",
  ),
});
export type PeerKeys = z.infer<typeof PeerKeys>;

export const DataKeys = mapping({
  from: path.describe("The file or folder, from the peer's folder or else from the run file."),
  at: optional(word).describe(
    "Its path in the working folder. By default, its path in the peer's folder, or else its name.",
  ),
  visible: flag.default(false).describe("Whether coders may read it."),
});
