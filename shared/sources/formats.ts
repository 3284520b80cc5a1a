/** The formats that hold prose, and what one file or download unpacks to. */
import { InputError } from "../base/errors.ts";
import type { Files } from "../base/files.ts";
import { inflate, isTar, untar } from "./archive.ts";

export type Format = "tex" | "markdown" | "text" | "pdf" | "html";

const FORMATS: [Format, RegExp][] = [
  ["tex", /\.(tex|ltx|latex)$/i],
  ["markdown", /\.(md|markdown)$/i],
  ["text", /\.txt$/i],
  ["pdf", /\.pdf$/i],
  ["html", /\.(html?|xhtml)$/i],
];

export const GIVE_A_FORMAT =
  "Give LaTeX (.tex), Markdown (.md), text (.txt), PDF or HTML, alone or in a folder or a .tar.gz.";

export function detectFormat(path: string): Format | undefined {
  return FORMATS.find(([, pattern]) => pattern.test(path))?.[0];
}

export const isHidden = (path: string): boolean => /(^|\/)\./.test(path);
export const isPdf = (bytes: Buffer): boolean => bytes.toString("latin1", 0, 5) === "%PDF-";

export const oneFile = (name: string, bytes: Buffer): Files =>
  new Map([[name, { mode: "file", bytes }]]);

/**
 * The files of an archive, or else the one document under a name that tells its format.
 * `extension` is for a document whose own name does not.
 */
export async function unpack(name: string, packed: Buffer, extension?: string): Promise<Files> {
  const bytes = await inflate(name, packed);
  if (isTar(bytes) || /\.(tar|tar\.gz|tgz)$/i.test(name)) return untar(name, bytes);
  const inner = name.replace(/\.gz$/i, "").replace(/^\.+/, "");
  if (isPdf(bytes)) return oneFile(detectFormat(inner) === "pdf" ? inner : `${inner}.pdf`, bytes);
  if (detectFormat(inner)) return oneFile(inner, bytes);
  // arXiv sends a paper of one file as gzipped TeX, with no .tex in its name.
  const isTex = bytes !== packed && looksLikeTex(bytes);
  if (isTex || extension) return oneFile(`${inner}.${isTex ? "tex" : extension}`, bytes);
  throw new InputError(`${name} is in no format that can be read. ${GIVE_A_FORMAT}`);
}

/** LaTeX of any age, or plain TeX. */
export function looksLikeTex(bytes: Buffer): boolean {
  return /\\(document(class|style)|begin|input|def|magnification|bye)\b/.test(
    bytes.toString("latin1"),
  );
}
