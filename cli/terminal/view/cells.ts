/** Text measured in a terminal's cells. */
import stringWidth from "string-width";

const segmenter = new Intl.Segmenter();

export function graphemes(text: string): string[] {
  if (/^[ -~]*$/.test(text)) return [...text];
  return Array.from(segmenter.segment(text), ({ segment }) => segment);
}

/** As many graphemes from the start as fit. */
export function fitting(parts: readonly string[], columns: number): string[] {
  let used = 0;
  const end = parts.findIndex((part) => {
    used += stringWidth(part);
    return used > columns;
  });
  return end < 0 ? [...parts] : parts.slice(0, end);
}

/** Breaks at spaces where it can. Later rows hang under a table's second column, if there is room. */
export function wrap(text: string, columns: number): string[] {
  if (stringWidth(text) <= columns) return [text];
  const lead = /^(?:.*?\S {2,}| *[!★✓✗] | +)/.exec(text)?.[0].length ?? 0;
  const indent = " ".repeat(lead <= columns / 3 ? lead : columns > 8 ? 4 : 0);
  const rows: string[] = [];
  for (let rest = graphemes(text); rest.length > 0; ) {
    const margin = rows.length > 0 ? indent : "";
    const room = Math.max(1, fitting(rest, columns - margin.length).length);
    const space = room < rest.length ? rest.lastIndexOf(" ", room) : -1;
    const end = space > room / 3 ? space : room;
    rows.push(margin + rest.slice(0, end).join(""));
    const next = rest.findIndex((part, index) => index >= end && part !== " ");
    rest = next < 0 ? [] : rest.slice(next);
  }
  return rows;
}
