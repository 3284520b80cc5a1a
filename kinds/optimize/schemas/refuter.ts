/** The refuter's form. The gate believes only its program, and only after running it. */
import { z } from "zod";
import { formWords } from "../../../shared/run/forms.ts";

export const REFUTER = "refuter";
export const FINDINGS = "submit_findings";

export const Program = z.object({
  shows: z
    .enum(["difference", "slowdown"])
    .describe("Whether it prints something else with the change, or takes over twice as long."),
  files: z
    .array(z.object({ path: formWords(200), content: z.string().max(20_000) }))
    .max(5)
    .describe("The new files that it needs, by path from the project's root."),
  command: formWords(2_000).describe("The shell command that runs it, from the project's root."),
});
export type Program = z.infer<typeof Program>;

export const Findings = z
  .strictObject({
    explanation: formWords(1_200).describe(
      "For the pull request, in two or three plain sentences: what the change does, and why that improves the score.",
    ),
    tried: formWords(1_200).describe("The inputs and workloads that you ran on both versions."),
    witness: Program.optional().describe(
      "A program that tells the versions apart, if you found one.",
    ),
  })
  .describe("Give your findings. This ends your review.");
export type Findings = z.infer<typeof Findings>;
