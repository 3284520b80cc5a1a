/** From a note's bytes to its outline. */
import { parseMarkdown } from "./markdown.ts";
import { formatOf } from "./note.ts";
import { parseOrg } from "./org.ts";
import { linesOf, type Outline } from "./outline.ts";

/** Bytes that are not UTF-8 are read as well as can be, since their ids and marks still count. */
export function parseNote(path: string, bytes: Buffer): Outline {
  const isUtf16 = bytes[0] === 0xff && bytes[1] === 0xfe;
  const lines = linesOf(bytes.toString(isUtf16 ? "utf16le" : "utf8"));
  return formatOf(path) === "org" ? parseOrg(lines) : parseMarkdown(lines);
}
