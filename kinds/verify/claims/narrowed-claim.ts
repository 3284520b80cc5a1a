/** Whether a formal statement is about fewer cases than the source's words. */
import type { Statement } from "../schemas/records.ts";
import { numbersIn, numbersOf, type Words, withPlainSigns } from "./printed-words.ts";

export const UNIVERSAL = /\b(every|all|any|each|always|never|arbitrary)\b|\\forall|∀/i;
export const NO_VARIABLE = "the source speaks of all cases, and it has no variable";

/** Words for a set, and the sets of a formal statement that leave some of it out. */
const SETS = [
  { name: "complex", words: /\bcomplex\b|ℂ|\\mathbb\W*C/, smaller: /^(?!complex)/ },
  { name: "real", words: /\breals?\b|ℝ|\\mathbb\W*R/, smaller: /integer|positive|nonnegative/ },
  { name: "whole", words: /\bintegers?\b|ℤ|\\mathbb\W*Z/, smaller: /positive|nonnegative/ },
];
const SIGNED = /positive|non-?negative|natural|ℕ|\\mathbb\W*N|>=?\s*[01]\b|\b[01]\s*</i;

export function findNarrowing(statement: Statement, words: Words): string | undefined {
  const limit = findOtherLimit(statement, words) ?? findOtherCondition(statement, words);
  if (limit || !UNIVERSAL.test(words.text)) return limit;
  return findSmallerSet(statement, words) ?? findFewCases(statement, words);
}

function rangesOf({ variables }: Statement): string[][] {
  return variables.flatMap(([, domain]) => (domain.includes("..") ? [domain.split("..")] : []));
}

function findOtherLimit(statement: Statement, { text, around }: Words): string | undefined {
  const nearby = numbersIn(`${text}\n${around}`);
  const limit = [...numbersOf(...statement.given, ...rangesOf(statement).flat())].find(
    (number) => number > 1 && !nearby.has(number),
  );
  return limit === undefined
    ? undefined
    : `it is limited by the number ${limit}, and the source is not`;
}

/** Most conditions go without saying, but not one that fixes a variable or limits a claim about all cases. */
function findOtherCondition({ given }: Statement, { text, around }: Words): string | undefined {
  const unspaced = (each: string): string => withPlainSigns(each).replace(/[\s$&\\{}*]/g, "");
  const mustBePrinted = (each: string): boolean =>
    UNIVERSAL.test(text) || /^\w+=-?[\d./]+$/.test(unspaced(each));
  const added = given.find(
    (each) => mustBePrinted(each) && !unspaced(text + around).includes(unspaced(each)),
  );
  return added && `it assumes that ${added}, and the source does not`;
}

function findSmallerSet({ variables }: Statement, { text }: Words): string | undefined {
  const set = SETS.find(({ words }) => words.test(text));
  if (!set || variables.length === 0 || SIGNED.test(withPlainSigns(text))) return undefined;
  return variables.every(([, domain]) => set.smaller.test(domain))
    ? `the source speaks of all ${set.name} numbers, and it of some`
    : undefined;
}

function findFewCases(statement: Statement, { text }: Words): string | undefined {
  const ranges = rangesOf(statement);
  if (ranges.length < statement.variables.length) return undefined;
  const ends = numbersOf(...ranges.map(([, end = ""]) => end));
  if (ranges.length > 0)
    return ends.isSubsetOf(numbersIn(text))
      ? undefined
      : "the source speaks of all cases, and it of a few";
  // A closed formula may go through the cases itself.
  return /\b(all|sum|product)\(/.test(statement.claim) ? undefined : NO_VARIABLE;
}
