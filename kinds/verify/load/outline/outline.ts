/** The source's sections, equations and theorems, and the parts in which its claims are listed. */
import { listed } from "../../../../shared/base/text.ts";
import { isLatex, isPicked, type Texts, tidySpaces } from "../../claims/source-text.ts";
import type { Landmark, Part, Span } from "../../schemas/records.ts";
import { type Found, type Line, type Reading, toLandmarks, toSpans } from "./lines.ts";

export interface Outline {
  landmarks: Landmark[];
  macros: string[];
  /** One for each document. */
  readings: Reading[];
}

/**
 * A text that is no longer than `whole` is one part. Otherwise a part ends at the next section once it has
 * the first size, between paragraphs once it has the second, and at any line once it has the third.
 */
const PART_CHARS = { whole: 12_000, section: 4_000, paragraph: 14_000, line: 30_000 };
const HEADING = /^(#{1,6}) +(.*)/;
const THEOREM =
  /^\W*((?:Theorem|Lemma|Proposition|Corollary|Conjecture)(?: \d+(?:\.\d+)*)?)[*_]*(?:[.:]| \()/;

export async function readOutline(texts: Texts): Promise<Outline> {
  const met = new Set<string>();
  const readings: Reading[] = [];
  const macros: string[] = [];
  for (const [file, { lines }] of texts) {
    if (met.has(file)) continue;
    if (!isLatex(file)) {
      readings.push(readPlain(lines.map((text, index) => ({ file, number: index + 1, text }))));
      continue;
    }
    const reading = (await import("./latex.ts")).readLatex(file, texts, met);
    readings.push(reading);
    macros.push(...reading.macros);
  }
  return { landmarks: readings.flatMap(toLandmarks), macros, readings };
}

/** Markdown, or the text of a PDF. */
function readPlain(lines: Line[]): Reading {
  const found = lines.flatMap(({ text }, first): Found[] => {
    const [, hashes, title = ""] = HEADING.exec(text) ?? [];
    if (hashes)
      return [
        {
          kind: "section",
          title: tidySpaces(title),
          labels: [],
          level: hashes.length,
          first,
          last: first,
        },
      ];
    const [, name] = THEOREM.exec(text) ?? [];
    if (!name) return [];
    const length = lines.slice(first, first + 10).findIndex((line) => !line.text.trim());
    return [{ kind: "theorem", name, labels: [], first, last: first + Math.max(0, length - 1) }];
  });
  return { lines, found };
}

/** Empty if all that was picked is one part. */
export function splitIntoParts({ readings }: Outline, focus: Span[]): Part[] {
  const parts: { titles: string[]; lines: Line[]; chars: number }[] = [];
  for (const { lines, found } of readings) {
    const sections = new Map(
      found.filter(({ kind }) => kind === "section").map((each) => [each.first, each]),
    );
    const inside = new Set(
      found.flatMap(({ first, last }) =>
        Array.from({ length: last - first }, (_, index) => first + index + 1),
      ),
    );
    let title = lines[0]?.file ?? "";
    for (const [place, line] of lines.entries()) {
      const section = sections.get(place);
      title = section?.title ?? title;
      if (!isPicked(focus, { file: line.file, from: line.number, to: line.number })) continue;
      const isGap = !line.text.trim() && !inside.has(place);
      const enough =
        section || place === 0
          ? PART_CHARS.section
          : isGap
            ? PART_CHARS.paragraph
            : PART_CHARS.line;
      const last = parts.at(-1);
      const part = last && last.chars < enough ? last : { titles: [], lines: [], chars: 0 };
      if (part !== last) parts.push(part);
      if (part.titles.at(-1) !== title) part.titles.push(title);
      part.lines.push(line);
      part.chars += line.text.length + 1;
    }
  }
  const total = parts.reduce((sum, { chars }) => sum + chars, 0);
  return total <= PART_CHARS.whole || parts.length === 1
    ? []
    : parts.map(({ titles, lines }) => ({ title: listed(titles, 3), spans: toSpans(lines) }));
}
