/** What a branch and a reviewer may fill in. */
import { z } from "zod";
import { formWords as words } from "../../../shared/run/forms.ts";
import { Category, VetoCode } from "./records.ts";

/** The other three are facts, and code decides them. */
const JudgedVeto = VetoCode.exclude(["invented_citation", "canonical_write", "test_not_run"]);

export const forms = {
  check_design: z
    .strictObject({})
    .describe("Run the validator on design.yaml. It submits nothing, and can be repeated."),
  submit_design: z
    .strictObject({})
    .describe(
      "Submit design.yaml and the files under work/, and wait for the reviews. You can do this once.",
    ),
  report_blocked: z
    .strictObject({
      dependency: words(500).describe(
        "What is unavailable, and why nothing can be designed without it",
      ),
    })
    .describe("Give up until a person supplies a dependency."),
  submit_review: z
    .strictObject({
      summary: words(3_000).describe("Your reasons, from your own role's point of view"),
      risks: z.array(words(500)).max(10).describe("Those that the design leaves unresolved"),
      vetoes: z
        .array(
          z.strictObject({
            code: JudgedVeto,
            quotation: words(500).describe("The design's own words that show it, exactly"),
            reason: words(1_000),
          }),
        )
        .max(6),
      scores: z.record(Category, z.int().min(0).max(5)),
    })
    .describe("Give your review. You can do this once."),
};

export type Scoring = z.infer<typeof forms.submit_review>;
