/** The numbers and signs that a source prints, in a form that can be held against a formal statement's. */

export interface Words {
  /** The quotation, or the claim's own statement if it has none. */
  text: string;
  /** The lines around it, where its conditions may stand, and the source's macros. */
  around: string;
}

/** What has digits, hyphens or signs that are no part of a formula. */
export const NOT_FORMULA = new RegExp(
  Object.values({
    comment: /(?<!\\)%.*/,
    reference: /\\(label|tag|\w*ref|cite\w*|url|[hv]space|begin|end)\*?\{[^{}]*\}/,
    lineSpacing: /\\\\\[[^\]]*\]/,
    numberInName: /(?<=[a-z}])_(\d|\{\d+\})|\b[a-z]\d{5,}\b/,
    signInName: /_[+-]|[_^]\{[+-]\}|\^[+-](?![\w(])/,
    hyphen: /(?<=[a-z]{3}|\$)-(?=[a-z]{2})|-{2,}/,
    listMark: /^\s*(\(\d+\)|- )/,
  })
    .map(({ source }) => source)
    .join("|"),
  "gim",
);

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
export function numbersOf(...expressions: string[]): Set<number> {
  return new Set(
    expressions
      .join(" ")
      .match(/(?<![\w.])\d+(\.\d+)?/g)
      ?.map(Number),
  );
}

/** Its relations and minus signs, spelled as a formal statement spells them. */
export function withPlainSigns(text: string): string {
  return text
    .replace(/≤|\\leq?(slant)?(?![a-z])/g, "<=")
    .replace(/≥|\\geq?(slant)?(?![a-z])/g, ">=")
    .replace(/≠|\\neq?(?![a-z])/g, "!=")
    .replaceAll("==", "=")
    .replaceAll("−", "-");
}
