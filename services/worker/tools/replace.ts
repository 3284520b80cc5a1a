/** Search-and-replace edits. Each must match exactly one place, and all apply or none does. */
import { endingAt, keepUnchangedLines } from "./line-endings.ts";

export interface Replacement {
  search: string;
  replace: string;
}

/** All that `trimEnd` takes from a line, a non-breaking space too. */
const SPACES = "[^\\S\\r\\n]*";

export function applyAll(
  source: string,
  edits: readonly Replacement[],
): { text: string } | { error: string } {
  let text = source;
  for (const [index, { search, replace }] of edits.entries()) {
    const places = findOccurrences(text, search);
    const [place] = places;
    if (!place || places.length > 1) {
      const lines = places
        .slice(0, 5)
        .map((match) => text.slice(0, match.index).split("\n").length);
      const problem = place
        ? `matches ${places.length} places, at lines ${lines.join(", ")}. Include more of the lines around it`
        : "is not in the file. Read the file again, and copy the text exactly";
      return { error: `the search text of edit ${index + 1} ${problem}` };
    }
    const end = place.index + place.length;
    const change = { stored: text.slice(place.index, end), before: search, after: replace };
    text =
      text.slice(0, place.index) +
      keepUnchangedLines(change, endingAt(text, place.index)) +
      text.slice(end);
  }
  return text === source ? { error: "the edits change nothing" } : { text };
}

/** Trailing spaces and line endings are forgiven. Indentation is not, since it can carry meaning. */
function findOccurrences(text: string, search: string): { index: number; length: number }[] {
  if (search.trim() === "") return [];
  const lines = search.split(/\r?\n/);
  const last = lines.pop() ?? "";
  const body = lines.map((line) => `${RegExp.escape(line.trimEnd())}${SPACES}\\r?\\n`).join("");
  const ending =
    last === last.trimEnd() ? "" : `|${RegExp.escape(last.trimEnd())}${SPACES}(?=\\r?\\n|$)`;
  // A search that opens with a line's end must not match once for each trailing space.
  const start = /^[^\S\n]*\n/.test(search) ? "(?<![^\\S\\n])" : "";
  // A lookahead, so that overlapping matches are counted too.
  const pattern = new RegExp(`${start}(?=(${body}(?:${RegExp.escape(last)}${ending})))`, "g");
  return [...text.matchAll(pattern)].map((match) => ({
    index: match.index,
    length: match[1]?.length ?? 0,
  }));
}
