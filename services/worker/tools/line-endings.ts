/** A model writes "\n" whatever a file uses, so the file's own line endings are put back here. */
import { diffArrays } from "diff";

/** Past this many changed lines a text counts as rewritten, since comparing would hold up the worker. */
const MOST_CHANGED_LINES = 2_000;

/** Each line with its ending. The last has none, and may be empty. */
function splitLines(text: string): string[] {
  const lines = text.split(/(?<=\n)/);
  return text.endsWith("\n") ? [...lines, ""] : lines;
}

/** The ending of the line that holds this offset, or else of the last line that has one. */
export function endingAt(text: string, offset: number): string {
  const next = text.indexOf("\n", offset);
  return text[(next < 0 ? text.lastIndexOf("\n") : next) - 1] === "\r" ? "\r\n" : "\n";
}

/**
 * `after`, in which each line that is also in `before` is spelled as `stored` spells it. `stored` is
 * what the file holds for `before`, line for line. A new line ends as the last old one that was
 * passed did, and as `ending` says until then.
 */
export function keepUnchangedLines(
  { stored, before, after }: Record<"stored" | "before" | "after", string>,
  ending: string,
): string {
  const plain = (text: string): string[] => splitLines(text.replaceAll("\r\n", "\n"));
  const [kept, old, fresh] = [splitLines(stored), plain(before), plain(after)];
  const parts = diffArrays(old, fresh, { maxEditLength: MOST_CHANGED_LINES });
  if (!parts) return fresh.join("").replaceAll("\n", ending);
  let [at, lineEnd] = [0, ending];
  const pieces = parts.map(({ added, removed, value }) => {
    if (added) return value.join("").replaceAll("\n", lineEnd);
    const passed = kept.slice(at, at + value.length).join("");
    at += value.length;
    if (passed.includes("\n")) lineEnd = endingAt(passed, passed.length);
    return removed ? "" : passed;
  });
  return pieces.join("");
}

/** A file's whole new content, with the byte order mark and the line endings that it had. */
export function rewritten(old: string, content: string): string {
  const after = old.startsWith("\uFEFF") ? content.replace(/^\uFEFF?/, "\uFEFF") : content;
  if (!old.includes("\r\n")) return after;
  return keepUnchangedLines({ stored: old, before: old, after }, endingAt(old, 0));
}
