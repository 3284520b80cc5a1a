/** `claims.yaml`, as the user or a decomposer writes it. */
import { z } from "zod";
import { mapping } from "../../config/explain.ts";
import { choice, count, list, number, optional, text, word } from "../../config/fields.ts";
import { EvidenceType } from "./evidence-types.ts";

export const CLAIMS_FILE = "claims.yaml";
export const MOST_CLAIMS = 10_000;

const id = word.refine(
  (given) => /^[a-z0-9][a-z0-9_-]{0,63}$/.test(given),
  "must be up to 64 lower-case letters, digits, - and _, such as eq-3.",
);
const upTo = (chars: number): z.ZodType<string> => word.pipe(z.string().max(chars));
export const evidenceType = choice(EvidenceType.options as [EvidenceType, ...EvidenceType[]]);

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
  run: upTo(1_000),
  gives: optional(evidenceType),
  data: json,
  positive: json,
  positive_evidence: optional(z.record(z.string(), text)),
  negatives: z.array(json).min(1).max(5),
  tolerance: optional(number(z.number().positive())),
});

export const ClaimEntry = mapping({
  id,
  kind: optional(choice(["claim", "assumption", "obligation"])),
  statement: upTo(2_000),
  quote: optional(upTo(2_000)),
  line: optional(count),
  needs: optional(list(id)),
  evidence: optional(evidenceType),
  symbols: optional(z.record(z.string(), upTo(500))),
  units: optional(upTo(500)),
  regime: optional(upTo(1_000)),
  supersedes: optional(id),
  check: optional(CheckEntry),
});
export type ClaimEntry = z.infer<typeof ClaimEntry>;

export const ClaimsFile = mapping({
  claims: z.array(ClaimEntry).min(1).max(MOST_CLAIMS),
  skip: optional(z.array(mapping({ lines: word, why: upTo(500) }))),
});
export type ClaimsFile = z.infer<typeof ClaimsFile>;
