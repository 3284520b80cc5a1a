/** `claims.yaml`, as the user or a decomposer writes it. */
import { z } from "zod";
import { mapping } from "../../../shared/config/schemas/explain.ts";
import {
  choice,
  count,
  list,
  number,
  optional,
  text,
  word,
} from "../../../shared/config/schemas/fields.ts";
import { EvidenceType } from "./evidence-types.ts";

export const CLAIMS_FILE = "claims.yaml";
export const MOST_CLAIMS = 10_000;

const id = word.refine(
  (given) => /^[a-z0-9][a-z0-9_-]{0,63}$/.test(given),
  "must be up to 64 lower-case letters, digits, - and _, such as eq-3.",
);
const upTo = (chars: number): z.ZodType<string> => word.pipe(z.string().max(chars));
const evidenceType = choice(EvidenceType.options);

const { rawJSON } = JSON as unknown as { rawJSON(text: string): unknown };

/** Any value, as JSON. A whole number keeps every digit. */
const json = z
  .unknown()
  .refine((value) => value != null, "missing. Add it, in the form that the check reads.")
  .transform((value, context) => {
    try {
      // JSON has no spelling for NaN or an infinity, so `rawJSON` throws on them, as on a cycle.
      return JSON.stringify(value, (_, each) =>
        ["bigint", "number"].includes(typeof each) ? rawJSON(`${each}`) : each,
      );
    } catch {
      context.addIssue(
        "must be JSON, which has no .inf, no .nan and no alias inside its own anchor.",
      );
      return z.NEVER;
    }
  })
  .pipe(z.string().max(100_000));

const CheckEntry = mapping({
  run: upTo(1_000).describe(
    "A command, with no shell. It must take {data}, and may take {python}, {tolerance}, {evidence} and {source}.",
  ),
  gives: optional(evidenceType).describe("The type that it gives, if not the one that is needed."),
  data: json.describe("The claim as printed, right or wrong, in the form that the check reads."),
  positive: json.describe("A true instance, on which the check must hold."),
  positive_evidence: optional(z.record(z.string(), text)).describe(
    "Texts by path: evidence for the true instance, if the command takes {evidence}.",
  ),
  negatives: z.array(json).min(1).max(5).describe("False instances, on which the check must fail."),
  tolerance: optional(number(z.number().positive())).describe(
    "Required of a numerical check, and refused of any other.",
  ),
});

const SETS = [
  "real",
  "positive",
  "nonnegative",
  "integer",
  "nonnegative integer",
  "positive integer",
  "complex",
];
const domain = word.refine(
  (given) => SETS.includes(given) || /^-?\d{1,18}\.\.-?\d{1,18}$/.test(given),
  `must be a range of whole numbers such as 1..40, or one of ${SETS.join(", ")}.`,
);
const expression = z.preprocess(
  (given) => (["number", "bigint"].includes(typeof given) ? `${given}` : given),
  upTo(10_000),
);

const FormalEntry = mapping({
  claim: expression.describe("A relation, as printed, such as sum(k, (k, 1, n)) = n*(n + 1)/2."),
  for: optional(z.record(z.string(), domain)).describe(
    `Each variable, with a range such as 1..40 or one of these sets: ${SETS.join(", ")}.`,
  ),
  given: optional(list(expression)).describe("The conditions under which it is claimed."),
  where: optional(z.record(z.string(), expression)).describe(
    "Definitions of names, and of functions such as f(x).",
  ),
  units: optional(z.record(z.string(), expression)).describe(
    "Each symbol's unit. With these, only the claim's dimensions are checked.",
  ),
});

export const ClaimEntry = mapping({
  id: id.describe("The claim's name, made of lower-case letters, digits, - and _, such as eq-3."),
  kind: optional(choice(["claim", "assumption", "obligation"])).describe(
    "An assumption has no check. An obligation is needed by the source and not stated in it.",
  ),
  statement: upTo(2_000).describe("What is claimed."),
  quote: optional(upTo(2_000)).describe("The source's words, letter for letter but for spacing."),
  line: optional(count).describe("The quote's line, if its words stand twice."),
  needs: optional(list(upTo(200))).describe(
    "The ids that it rests on, or the source's own labels for what it rests on.",
  ),
  evidence: optional(evidenceType).describe("The type of evidence that it needs."),
  symbols: optional(z.record(z.string(), upTo(500))).describe("What each symbol means."),
  units: optional(upTo(500)).describe("Its units, which dimensional_consistency requires."),
  regime: optional(upTo(1_000)).describe(
    "Where it holds, which controlled_approximation requires.",
  ),
  supersedes: optional(id).describe("The refuted claim that it corrects. Only the run sets this."),
  formal: optional(FormalEntry).describe("A formal statement, which Pawl's own checker decides."),
  lean: optional(upTo(10_000)).describe(
    "A proposition in Lean 4, for which a coder gives a proof.",
  ),
  check: optional(CheckEntry).describe("A program that decides it, with its controls."),
});
export type ClaimEntry = z.infer<typeof ClaimEntry>;

const SkipEntry = mapping({
  lines: word.describe("Such as 12-14."),
  why: upTo(500).describe("Why they need no claim."),
});

export const ClaimsFile = mapping({
  claims: z
    .array(ClaimEntry)
    .max(MOST_CLAIMS)
    .describe("What the source claims, assumes and needs."),
  skip: optional(z.array(SkipEntry)).describe(
    "Lines that state a relation or a theorem, and that no claim quotes.",
  ),
});
export type ClaimsFile = z.infer<typeof ClaimsFile>;
