/** The source as lines: where a quotation stands, which lines state something, and which were picked. */
import type { Files, ReadBlob } from "../../../shared/base/files.ts";
import { decodeText } from "../../../shared/base/text.ts";
import { fromTree } from "../../../shared/base/trees.ts";
import type { Claim, Problem, Skip, Span } from "../schemas/records.ts";
import type { Coverage } from "../views/dossier.ts";

export interface Text {
  lines: string[];
  /** The lines as one, with single spaces, and the offset at which each of them starts in that. */
  squeezed: string;
  starts: number[];
}

export type Texts = ReadonlyMap<string, Text>;

const RELATION =
  /[=≈≃≡≠≤≥≪≫∝∼]| [<>] |\\(approx|simeq|sim|equiv|neq?|leq?|geq?|ll|gg|propto)(?![a-z])/;
/** Comments, underlines, options and addresses, in which such a sign states nothing. */
const MARKUP = /(?<!\\)%.*|^\s*=+\s*$|\\[a-zA-Z]+\*?\[[^\]]*\]|https?:\/\/\S+/g;
const LEVELS = ["part", "chapter", "section", "subsection", "subsubsection"];

const squeeze = (text: string): string => text.normalize().replace(/\s+/g, " ").trim();

export function textsIn(files: Files, paths: string[]): Texts {
  return new Map(
    paths.map((path) => {
      const lines = decodeText(files.get(path)?.bytes).split("\n");
      const starts: number[] = [];
      let squeezed = "";
      for (const line of lines.map(squeeze)) {
        starts.push(squeezed.length);
        if (line) squeezed += `${line} `;
      }
      return [path, { lines, squeezed, starts }];
    }),
  );
}

const read = new WeakMap<Problem, Texts>();

export function readTexts(problem: Problem, readBlob: ReadBlob): Texts {
  const texts =
    read.get(problem) ?? textsIn(fromTree(problem.trees.source, readBlob), problem.texts);
  read.set(problem, texts);
  return texts;
}

/** Each place where these words stand, letter for letter. Only the spacing may differ. */
export function findQuote(quote: string, texts: Texts): Span[] {
  const wanted = squeeze(quote);
  const places: Span[] = [];
  for (const [file, { squeezed, starts }] of texts) {
    const lineAt = (offset: number): number => starts.findLastIndex((start) => start <= offset) + 1;
    for (
      let at = squeezed.indexOf(wanted);
      at >= 0 && places.length < 100;
      at = squeezed.indexOf(wanted, at + 1)
    )
      places.push({ file, from: lineAt(at), to: lineAt(at + wanted.length - 1) });
  }
  return places;
}

export function isPicked(focus: Span[], { file, from, to }: Span): boolean {
  return (
    focus.length === 0 ||
    focus.some((span) => span.file === file && span.from <= to && from <= span.to)
  );
}

/** A decomposition can leave a false claim out, so each line that states a relation is accounted for. */
export function measureCoverage(
  texts: Texts,
  focus: Span[],
  claims: Claim[],
  skips: Skip[],
): Coverage {
  const quoted = linesIn(claims.flatMap(({ quote }) => quote ?? []));
  const skipped = linesIn(skips);
  const stating = [...texts].flatMap(([file, { lines }]) => {
    const body = lines.findIndex((text) => text.includes("\\begin{document}"));
    const isTex = file.includes(".tex");
    return lines.flatMap((text, index) => {
      const line = index + 1;
      const words = (isTex ? text : text.replaceAll("%", "")).replace(MARKUP, "");
      const counts =
        index > body && RELATION.test(words) && isPicked(focus, { file, from: line, to: line });
      return counts ? [{ file, line, text }] : [];
    });
  });
  const unquoted = stating.filter(({ file, line }) => !quoted.has(`${line} ${file}`));
  return {
    total: stating.length,
    quoted: stating.length - unquoted.length,
    skips,
    missed: unquoted.filter(({ file, line }) => !skipped.has(`${line} ${file}`)),
  };
}

function linesIn(spans: Span[]): Set<string> {
  return new Set(
    spans.flatMap(({ file, from, to }) =>
      Array.from({ length: to - from + 1 }, (_, index) => `${from + index} ${file}`),
    ),
  );
}

export function listHeadings(texts: Texts): (Span & { title: string })[] {
  return [...texts].flatMap(([file, { lines }]) => {
    const found = lines.flatMap((text, index) => {
      const [, hashes, marked] = /^(#{1,6}) +(.*)/.exec(text) ?? [];
      const [, name = "", named] = /^\s*\\(\w+)\*?(?:\[.*?\])?\{(.*?)\}/.exec(text) ?? [];
      const level = hashes?.length ?? LEVELS.indexOf(name) + 1;
      return level > 0 ? [{ level, from: index + 1, title: squeeze(marked ?? named ?? "") }] : [];
    });
    return found.map(({ level, from, title }) => {
      const next = found.find((other) => other.from > from && other.level <= level);
      return { file, from, to: next ? next.from - 1 : lines.length, title };
    });
  });
}

/** A section's title, a LaTeX label, or lines such as `10-25` or `main.tex:10-25`. */
export function findSpans(pick: string, texts: Texts): Span[] {
  const key = (title: string): string => title.toLowerCase().replace(/^[\d.]+ /, "");
  const sections = listHeadings(texts).filter(({ title }) => key(title) === key(squeeze(pick)));
  const [, named, from, to = from] = /^(?:(.+):)?(\d+)(?:-(\d+))?$/.exec(pick) ?? [];
  const others = [...texts].flatMap(([file, { lines }], index): Span[] => {
    if (from && (named ? named === file : index === 0))
      return Number(from) > 0 && Number(from) <= Math.min(Number(to), lines.length)
        ? [{ file, from: Number(from), to: Math.min(Number(to), lines.length) }]
        : [];
    const at = lines.findIndex((text) => text.includes(`\\label{${pick}}`));
    if (at < 0) return [];
    const isOwnEnvironment = lines[at]?.includes("\\begin{");
    const section = listHeadings(texts).find(
      (span) => !isOwnEnvironment && span.file === file && [at, at + 1].includes(span.from),
    );
    const start = lines.findLastIndex((text, line) => line <= at && text.includes("\\begin{"));
    const environment = /\\begin(\{.*?\})/.exec(lines[start] ?? "")?.[1];
    const end = lines.findIndex((text, line) => line >= at && text.includes(`\\end${environment}`));
    return [section ?? { file, from: (end < 0 ? at : start) + 1, to: Math.max(at, end) + 1 }];
  });
  return [...sections, ...others].map(({ file, from, to }) => ({ file, from, to }));
}
