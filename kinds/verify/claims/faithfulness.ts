/**
 * Whether an agent's formal statement looks like the words that it stands for. No program can tell that
 * it is faithful. These rules catch the usual shortcuts: a misprint mended, and a claim narrowed.
 */
import type { Claim, Statement } from "../schemas/records.ts";
import { linesOf, macrosUsed, type Texts, withContext } from "./source-text.ts";

export interface Words {
  /** The quotation, or the claim's own statement if it has none. */
  text: string;
  /** The lines around it, where its conditions may stand, and the source's macros. */
  around: string;
}

/** Names, references and lengths, whose digits and hyphens are no part of a formula. */
const NOT_FORMULA =
  /(?<!\\)%.*|\\(label|tag|\w*ref|cite\w*|[hv]space|begin|end)\*?\{[^{}]*\}|\\\\\[[^\]]*\]|(?<=[a-z}])_(\d|\{\d+\})|(?<=[a-z]{3}|\$)-(?=[a-z]{2})|-{2,}|^\s*(\(\d+\)|- )/gim;
const UNIVERSAL = /\b(every|all|any|each|always|never|arbitrary)\b|\\forall|∀/i;
const ELLIPSIS = /\.\.\.|…|⋯|\\[lc]?dots/;
/** These come and go with the way that a formula is spelled, as in a root or a sum's first index. */
const COMMON = [0, 1, 2];

export function numbersIn(text: string): Set<number> {
  const spelled = text
    .replace(NOT_FORMULA, " ")
    .replace(/(?<=\\[dt]?frac)\s*(\d)\s*(\d)?/g, "{$1}{$2}")
    .replace(/(?<=\d)(,|\{,\}|\\,)(?=\d{3}\b)/g, "")
    .replace(/[⁰¹²³⁴-⁹]+/g, (raised) => `^${raised}`)
    .normalize("NFKC");
  return new Set(spelled.match(/\d+(\.\d+)?/g)?.map(Number));
}

/** A formal statement's names may hold digits, and its commas part arguments. */
function numbersOf(...expressions: string[]): Set<number> {
  return new Set(
    expressions
      .join(" ")
      .match(/(?<![\w.])\d+(\.\d+)?/g)
      ?.map(Number),
  );
}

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

function findChange(
  { claim, variables, given, definitions }: Statement,
  { text, around }: Words,
): string | undefined {
  const rest = [
    ...given,
    ...definitions.flat(),
    ...variables.map(([, domain]) => domain.replace("..", " ")),
  ];
  const [printed, stated] = [numbersIn(text), numbersOf(claim, ...rest)];
  const isOdd = (number: number): boolean => !COMMON.includes(number);
  // The terms before an ellipsis become one general term.
  const isWhole = !ELLIPSIS.test(text);
  const dropped = [...printed.difference(stated)].find(isOdd);
  if (isWhole && dropped !== undefined)
    return `the source has the number ${dropped}, and it does not`;
  const added = [...numbersOf(claim).difference(printed.union(numbersIn(around)))].find(isOdd);
  if (isWhole && added !== undefined) return `it has the number ${added}, and the source does not`;

  const minuses = (...texts: string[]): number => texts.join().match(/[-−](?!>)/g)?.length ?? 0;
  const inSource = minuses(text.replace(NOT_FORMULA, " "));
  const isFormula = /[=<>≤≥]|\\(leq?|geq?|equiv)\b/.test(text) && !/±|∓|\\(pm|mp)\b/.test(text);
  const isChanged = minuses(claim) > inSource || minuses(claim, ...rest) < inSource;
  return isWhole && isFormula && isChanged
    ? `its minus signs number ${minuses(claim)}, and the source's ${inSource}`
    : undefined;
}

const NO_VARIABLE = "the source speaks of all cases, and it has no variable";

function findNarrowing(
  { claim, variables, given }: Statement,
  { text, around }: Words,
): string | undefined {
  const nearby = numbersIn(`${text}\n${around}`);
  const ranges = variables.flatMap(([, domain]) =>
    domain.includes("..") ? [domain.split("..")] : [],
  );
  const bound = [...numbersOf(...given, ...ranges.flat())].find(
    (number) => number > 1 && !nearby.has(number),
  );
  if (bound !== undefined) return `it is limited by the number ${bound}, and the source is not`;
  const unspaced = (each: string): string => each.replace(/[\s$&\\{}]/g, "").replace("==", "=");
  const fixed = given.find(
    (each) =>
      /^\w+=-?[\d./]+$/.test(unspaced(each)) && !unspaced(text + around).includes(unspaced(each)),
  );
  if (fixed) return `it assumes that ${fixed}, and the source does not`;

  if (!UNIVERSAL.test(text) || ranges.length < variables.length) return undefined;
  const ends = numbersOf(...ranges.map(([, end = ""]) => end));
  if (ranges.length > 0)
    return ends.isSubsetOf(numbersIn(text))
      ? undefined
      : "the source speaks of all cases, and it of a few";
  // A closed formula may go through the cases itself.
  return /\b(all|sum|product)\(/.test(claim) ? undefined : NO_VARIABLE;
}
