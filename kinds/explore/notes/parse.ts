/** From a note's bytes to its outline. */
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { parseMarkdown } from "./markdown.ts";
import { detectFormat } from "./note.ts";
import { parseOrg } from "./org.ts";
import { type Outline, splitLines } from "./outline.ts";

/** Bytes that are not UTF-8 are read as well as can be, since their ids and marks still count. */
export function parseNote(path: string, bytes: Buffer): Outline {
  // This is the web's way to decode: UTF-8, unless a byte order mark says UTF-16.
  const text = legacyHookDecode(bytes);
  // To a pattern's dot these end a line, and would hide the mark on it.
  const lines = splitLines(text.replace(/[\u2028\u2029]/g, " "));
  return detectFormat(path) === "org" ? parseOrg(lines) : parseMarkdown(lines);
}
