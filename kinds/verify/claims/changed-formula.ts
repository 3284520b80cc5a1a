/** Whether a formal statement has other numbers, signs, functions or letters than the formula that is printed. */
import type { Statement } from "../schemas/records.ts";
import { NOT_FORMULA, numbersIn, numbersOf, type Words, withPlainSigns } from "./printed-words.ts";

const ELLIPSIS = /\.\.\.|…|⋯|\\[lc]?dots/;
/** These come and go with the way that a formula is spelled, as in a root or a sum's first index. */
const COMMON = [0, 1, 2];
const RELATION = /[<>!]=|[<>=]/g;
const SUM_WITHOUT_LIMITS = /\\sum_(\w|\{\w\})(?!\s*\^)/;
const LIMITS = /,\s*\(\w+,[^()]*\)/g;
const CIRCULAR_FUNCTION = /(?<![a-z])(sin|cos|tan)h?(?![a-z])/g;

/** The printed formula, and the statement's claim both alone and with its definitions and conditions. */
interface Sides {
  printed: string;
  claim: string;
  whole: string;
}

export function findChange(statement: Statement, { text, around }: Words): string | undefined {
  // The terms before an ellipsis become one general term.
  if (ELLIPSIS.test(text)) return undefined;
  const { claim, variables, given, definitions } = statement;
  const ranges = variables.map(([, domain]) => domain.replace("..", " "));
  const sides = {
    printed: withPlainSigns(text.replace(NOT_FORMULA, " ")),
    claim: withPlainSigns(claim),
    whole: withPlainSigns([claim, ...given, ...definitions.flat(), ...ranges].join(" ")),
  };
  const number = findOtherNumber(sides, around);
  const shared = withoutUnprinted({ ...sides, printed: caseAsEquation(sides.printed) });
  if (number || !shared.printed.match(RELATION)) return number;
  return (
    findOtherSigns(shared) ??
    findOtherRelation(shared) ??
    findOtherFunction(shared) ??
    findOtherOrder(shared, variables)
  );
}

/** One case of a piecewise formula is a value, and after the last & its condition. */
function caseAsEquation(printed: string): string {
  const cells = printed.replace(/\\q?quad/g, " ").split("&");
  const [subject = "", bound] = (cells.pop() ?? "").split(RELATION);
  const value = cells.join(" ");
  const isCondition = /\w/.test(subject) && (bound !== undefined || subject.includes("otherwise"));
  return isCondition && value.trim() && !value.match(RELATION) ? `= ${value}` : printed;
}

/** A statement must spell out a left side, or a sum's limits, that the quotation leaves to its reader. */
function withoutUnprinted(sides: Sides): Sides {
  const { printed, claim } = sides;
  const hasLeft = !/^[\s&$]*[<>=]/.test(printed);
  const shown = hasLeft ? claim : claim.slice(Math.max(0, claim.search(RELATION)));
  return { ...sides, claim: SUM_WITHOUT_LIMITS.test(printed) ? shown.replace(LIMITS, ",") : shown };
}

function findOtherNumber({ printed, claim, whole }: Sides, around: string): string | undefined {
  const isTelling = (number: number): boolean => !COMMON.includes(number);
  const dropped = [...numbersIn(printed).difference(numbersOf(whole))].find(isTelling);
  if (dropped !== undefined) return `the source has the number ${dropped}, and it does not`;
  const added = [...numbersOf(claim).difference(numbersIn(`${printed}\n${around}`))].find(
    isTelling,
  );
  return added === undefined ? undefined : `it has the number ${added}, and the source does not`;
}

function findOtherSigns({ printed, claim, whole }: Sides): string | undefined {
  if (/±|∓|\\(pm|mp)\b/.test(printed)) return undefined;
  for (const [name, sign] of Object.entries({ minus: /-(?!>)/g, plus: /\+/g })) {
    const count = (text: string): number => text.match(sign)?.length ?? 0;
    if (count(claim) > count(printed) || count(whole) < count(printed))
      return `its ${name} signs number ${count(claim)}, and the source's ${count(printed)}`;
  }
  return undefined;
}

/** A claim that is made of several relations may be spelled in many ways. */
function findOtherRelation({ printed, claim }: Sides): string | undefined {
  const [relation, ...others] = claim.match(RELATION) ?? [];
  const isPrinted = printed.match(RELATION)?.some((each) => each === relation);
  if (!relation || others.length > 0 || isPrinted) return undefined;
  return `it has the relation ${relation}, and the source does not`;
}

function findOtherFunction({ printed, claim, whole }: Sides): string | undefined {
  const namesIn = (text: string): Set<string> => new Set(text.match(CIRCULAR_FUNCTION));
  const [dropped] = namesIn(printed).difference(namesIn(whole.replace(/\ba(?=sin|cos|tan)/g, "")));
  if (dropped) return `the source has ${dropped}, and it does not`;
  const [added] = namesIn(claim).difference(namesIn(printed));
  return added && `it has ${added}, and the source does not`;
}

/** Where a call has several arguments, as a sum does, their order is not the printed one. */
function findOtherOrder(
  { printed, claim }: Sides,
  variables: Statement["variables"],
): string | undefined {
  if (claim.includes(",")) return undefined;
  const letters = printed.replace(/\\[a-z]+/gi, " ");
  const isPrintedLetter = (name: string): boolean =>
    name.length === 1 && letters.includes(name) && variables.some(([each]) => each === name);
  // An argument that the source leaves out, as in f for f(x), is no change.
  const bare = claim.replace(/(?<=\w)\(\w\)/g, "");
  const used = (bare.match(/\w+/g) ?? []).filter(isPrintedLetter);
  let position = 0;
  for (const name of used) {
    position = letters.indexOf(name, position) + 1;
    if (position === 0) return "its variables do not stand as the source's do";
  }
  return undefined;
}
