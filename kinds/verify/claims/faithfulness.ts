/**
 * Whether an agent's formal statement looks like the words that it stands for. No program can tell that
 * it is faithful. These rules catch the usual shortcuts: a misprint mended, and a claim narrowed.
 */
import type { Claim, Statement } from "../schemas/records.ts";
import { findChange } from "./changed-formula.ts";
import { findNarrowing, NO_VARIABLE, UNIVERSAL } from "./narrowed-claim.ts";
import type { Words } from "./printed-words.ts";
import { linesOf, macrosUsed, type Texts, withContext } from "./source-text.ts";

export function withDoubt(claim: Claim, texts: Texts, macros: string[]): Claim {
  const { check, quote } = claim;
  if (!check || "command" in check) return claim;
  const text = quote?.text ?? claim.statement;
  const lines = quote ? linesOf(texts, withContext(quote)) : [];
  const words = { text, around: [...lines, ...macrosUsed(macros, text)].join("\n") };
  const doubt =
    "lean" in check ? findDoubtInLean(check.lean, words) : findDoubt(check.formal, words);
  return { ...claim, check: { ...check, doubt } };
}

/** Undefined if nothing is amiss. */
export function findDoubt(statement: Statement, words: Words): string | undefined {
  if (statement.units.length > 0)
    return /dimension|\bunits?\b/i.test(words.text) ? undefined : "it is about dimensions alone";
  return findChange(statement, words) ?? findNarrowing(statement, words);
}

function findDoubtInLean(proposition: string, words: Words): string | undefined {
  const statement = { claim: proposition, variables: [], given: [], definitions: [], units: [] };
  const isNarrow = UNIVERSAL.test(words.text) && !/∀|forall|¬/.test(proposition);
  return findChange(statement, words) ?? (isNarrow ? NO_VARIABLE : undefined);
}
