/** A list can leave a false claim out, so each line that states a relation, and each theorem, is accounted for. */
import type { Claim, Landmark, Skip, Span } from "../schemas/records.ts";
import { isLatex, isPicked, keysOf, linesOf, type Texts } from "./source-text.ts";

/** Of the theorems, and the lines that state a relation, within the user's pick. */
export interface Coverage {
  total: number;
  quoted: number;
  skips: Skip[];
  missed: { file: string; line: number; text: string }[];
}

const RELATION =
  /[=≈≃≡≠≤≥≪≫∝∼]| [<>] |\\(approx|simeq|sim|equiv|neq?|leq?|geq?|ll|gg|propto)(?![a-z])/;
/** Comments, underlines, options and addresses, in which such a sign states nothing. */
const MARKUP = /(?<!\\)%.*|^\s*=+\s*$|\\[a-zA-Z]+\*?\[[^\]]*\]|https?:\/\/\S+/g;

export function measureCoverage(
  texts: Texts,
  { focus, outline }: { focus: Span[]; outline: Landmark[] },
  { claims, skips }: { claims: Claim[]; skips: Skip[] },
): Coverage {
  const quoted = new Set(claims.flatMap(({ quote }) => (quote ? keysOf(quote) : [])));
  const skipped = new Set(skips.flatMap(keysOf));
  const relations = listRelations(texts);
  const isRelation = new Set(relations.flatMap(keysOf));
  const inWords = outline
    .flatMap(({ kind, spans }) => (kind === "theorem" ? spans.slice(0, 1) : []))
    .filter((span) => !keysOf(span).some((key) => isRelation.has(key)));
  const stating = [...relations, ...inWords].filter((span) => isPicked(focus, span));
  const outside = (keys: Set<string>) => (span: Span) => !keysOf(span).some((key) => keys.has(key));
  const unquoted = stating.filter(outside(quoted));
  return {
    total: stating.length,
    quoted: stating.length - unquoted.length,
    skips,
    missed: unquoted
      .filter(outside(skipped))
      .map((span) => ({ file: span.file, line: span.from, text: linesOf(texts, span).join(" ") })),
  };
}

function listRelations(texts: Texts): Span[] {
  return [...texts].flatMap(([file, { lines }]) => {
    const body = lines.findIndex((text) => text.includes("\\begin{document}"));
    return lines.flatMap((text, index) => {
      const words = (isLatex(file) ? text : text.replaceAll("%", "")).replace(MARKUP, "");
      return index > body && RELATION.test(words) ? { file, from: index + 1, to: index + 1 } : [];
    });
  });
}
