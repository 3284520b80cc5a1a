/** The source's lines in the order in which a reader meets them. A place is an index among those. */
import type { Landmark, Span } from "../../schemas/records.ts";

export interface Line {
  file: string;
  number: number;
  text: string;
}

/** A landmark, by its first and last places. */
export interface Found extends Omit<Landmark, "spans"> {
  first: number;
  last: number;
  /** A section ends where the next of the same or a lower level starts. */
  level?: number;
}

export interface Reading {
  lines: Line[];
  found: Found[];
}

export function toSpans(lines: Line[]): Span[] {
  const spans: Span[] = [];
  for (const { file, number } of lines) {
    const last = spans.at(-1);
    if (last?.file === file && last.to === number - 1) last.to = number;
    else spans.push({ file, from: number, to: number });
  }
  return spans;
}

export function toLandmarks({ lines, found }: Reading): Landmark[] {
  const sections = found.filter(({ kind }) => kind === "section");
  return found.map(({ first, last, level, ...landmark }) => {
    const next =
      level === undefined
        ? undefined
        : sections.find((other) => other.first > first && (other.level ?? 0) <= level);
    const end = level === undefined ? last + 1 : next?.first;
    return { ...landmark, spans: toSpans(lines.slice(first, end)) };
  });
}
