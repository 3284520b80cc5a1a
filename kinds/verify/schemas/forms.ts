/** What each agent may fill in. */
import { z } from "zod";
import type { Form } from "../../../shared/run/context.ts";
import { formFrom, formWords as words } from "../../../shared/run/forms.ts";
import { EvidenceType } from "./evidence-types.ts";

const claim = words(64).describe("The claim's id");

export const forms = {
  submit_claims: z
    .strictObject({})
    .describe("Submit claims.yaml and the files under checks/, and wait for the gate's verdict."),
  try_claims: z
    .strictObject({})
    .describe(
      "Run the checks in claims.yaml as the gate would, and see what each gives. Nothing is submitted or reviewed.",
    ),
  submit_evidence: z
    .strictObject({
      claim,
      evidence: EvidenceType.describe("The type of your own derivation"),
      method: words(100).describe('A few words, such as "induction on n"'),
    })
    .describe("Submit the files under evidence/CLAIM/, and wait for the gate's verdict."),
  request_source: z
    .strictObject({
      claim,
      locator: words(2_000).describe("An arXiv id, a URL, or a repository's URL#COMMIT"),
      why: words(1_000),
    })
    .describe(
      "Ask for a source that you lack. It is mirrored for the next iteration on this claim.",
    ),
  send_back: z
    .strictObject({ claim, why: words(2_000).describe("What is wrong, and what would mend it") })
    .describe(
      "Return a claim that is unclear or too large, or whose check is faulty, to be split or revised.",
    ),
  submit_paper: z.strictObject({}).describe("Submit paper.md, and have its citations checked."),
  submit_findings: z
    .strictObject({
      attempts: z
        .array(z.strictObject({ tried: words(1_500), found: words(1_500) }))
        .min(1)
        .max(12)
        .describe("Each way in which you tried to have it rejected, and what came of that"),
      objections: z.array(words(1_500)).max(12).describe("Those that stand. There may be none"),
    })
    .describe("Give your findings to the judge. You can do this once."),
  submit_ruling: z
    .strictObject({
      reasons: words(4_000).describe("Answer each objection. If you reject, say what must change"),
      ruling: z.enum(["admit", "reject"]),
    })
    .describe("Give your ruling. You can do this once."),
};
export type FormName = keyof typeof forms;
export type Filled<Name extends FormName> = z.infer<(typeof forms)[Name]>;

export function namedForm(name: FormName): Form {
  return formFrom(name, forms[name]);
}
