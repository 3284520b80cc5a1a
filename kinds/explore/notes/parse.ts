/** From a note's bytes to its outline. */
import { parseMarkdown } from "./markdown.ts";
import { detectFormat } from "./note.ts";
import { parseOrg } from "./org.ts";
import { type Outline, splitLines } from "./outline.ts";

const ENCODINGS = new Map([
  ["fffe", "utf-16le"],
  ["feff", "utf-16be"],
]);

/** Bytes that are not UTF-8 are read as well as can be, since their ids and marks still count. */
export function parseNote(path: string, bytes: Buffer): Outline {
  const encoding = ENCODINGS.get(bytes.toString("hex", 0, 2));
  const text = new TextDecoder(encoding, { ignoreBOM: true }).decode(bytes);
  // To a pattern's dot these end a line, and would hide the mark on it.
  const lines = splitLines(text.replace(/[\u2028\u2029]/g, " "));
  return detectFormat(path) === "org" ? parseOrg(lines) : parseMarkdown(lines);
}
