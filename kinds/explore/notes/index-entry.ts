/** Chooses the index of a notes folder, and words a design's entry in it. It does no I/O. */
import { posix } from "node:path";
import { oneLine } from "../../../shared/base/text.ts";
import { detectFormat, type Format, isUnder, withoutExtension } from "./note.ts";
import { parseNote } from "./parse.ts";

const TITLE_CHARS = 200;

export interface Design {
  path: string;
  id: string;
  title: string;
}

/** Looks beside the design folder, at the top, and then in the design folder itself. */
export function findIndex(
  notes: readonly string[],
  designFolder: string,
  format: Format,
): string | undefined {
  const homes = [posix.dirname(designFolder), "."];
  const usable = notes.filter((path) => !isUnder("implement", path) && !/\.txt$/i.test(path));
  const isIndex = (path: string): boolean => /^_?index\.\w+$/i.test(posix.basename(path));
  const within = (folder: string, path: string): boolean =>
    path.toLowerCase().startsWith(posix.join(folder, "indexes/").toLowerCase());
  const places = [
    ...homes.flatMap((home) => [
      usable.filter((path) => within(home, path) && !isUnder("private", path)),
      usable.filter((path) => posix.dirname(path) === home && isIndex(path)),
    ]),
    usable.filter((path) => posix.dirname(path) === designFolder && isIndex(path)),
  ];
  const rank = (path: string): number =>
    (detectFormat(path) === format ? 0 : 4) +
    (/design|decision/i.test(posix.basename(path)) ? 0 : 2) +
    (isIndex(path) ? 0 : 1);
  return places.find((paths) => paths.length > 0)?.toSorted((a, b) => rank(a) - rank(b))[0];
}

/** One line, without its ending, in the index's format. */
export function entryFor(index: string, { path, id, title }: Design): string {
  const relative = posix.relative(`/${posix.dirname(index)}`, `/${path}`);
  const plain = title
    .toWellFormed()
    .replace(/\s/g, " ")
    .replace(/\p{Bidi_Control}/gu, "");
  const text = oneLine(plain, TITLE_CHARS) || "Design";
  if (detectFormat(index) !== "org") {
    const url = encodeURI(relative).replace(/[()#?:&]/g, percentEncoded);
    return `- [${text.replace(/[\\`*_[\]<>&#|~$=%{}]/g, "\\$&")}](${url})`;
  }
  const target =
    detectFormat(path) === "org" ? `id:${id}` : `file:${relative.replace(/[[\]]/g, "\\$&")}`;
  return `- [[${target}][${orgText(text)}]]`;
}

function percentEncoded(sign: string): string {
  return `%${sign.charCodeAt(0).toString(16)}`;
}

/**
 * Org has no escape character but the zero-width space. It goes into tags, macros, export
 * snippets, inline code, entities, and the cookies by which Emacs sets a file's variables.
 */
function orgText(text: string): string {
  return text
    .replaceAll("[", "(")
    .replaceAll("]", ")")
    .replace(/[#\\<]|\{(?=\{)|@(?=@)|(src|call)(?=_)|-(?=\*-)|Local(?= Variables:)/gi, "$&\u200B");
}

/** Whether the index already links to the design, in our words or the owner's. */
export function lists(index: string, bytes: Buffer, design: Design): boolean {
  const name = posix.basename(design.path).normalize("NFC");
  const names = [design.id, name, withoutExtension(name)];
  return (
    bytes.includes(entryFor(index, design)) ||
    parseNote(index, bytes).links.some(({ to }) => names.includes(posix.basename(to)))
  );
}
