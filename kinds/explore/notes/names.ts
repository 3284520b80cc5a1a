/** What a note's path says of it. */
import { posix } from "node:path";
import { withoutExtension } from "./note.ts";

/** "adr-template" and "ODH-ADR-0000-template" are forms, and "0007-email-template" is a record. */
const TEMPLATE =
  /^(?:.*(?<!\d)0{2,}[\W_]*|(?:[\W_]|m?adr|rfc|decision|record|design|note|[xn])*)template(?:[\W_](?:m?adr|decision|minimal|bare|full|short|long))*$/i;

export const DECISION_WORD = /(?<![a-z])(m?adrs?|decisions?)(?![a-z])/i;

/** "Decision making" is a subject, and "architecture-decisions" is where they are kept. */
export function isDecisionsFolder(name: string): boolean {
  return /(^|[\W_])(m?adrs?|decisions|decision[\W_]?(records|logs?))$/i.test(name);
}

export function stemOf(path: string): string {
  return withoutExtension(posix.basename(path));
}

export function isTemplate(path: string): boolean {
  const name = stemOf(path).replace(/^(empty|blank)(?=[\W_]m?adr$)/i, "template");
  return TEMPLATE.test(name) || /(^|\/)[\W_\d]*templates?\//i.test(path);
}

/** Whether it is named as a folder's front page or table of contents is. */
export function isFrontPage(path: string): boolean {
  return /^[\W_\d]*(index|readme|toc|contents|summary|home|(adr|decision)[\W_]?(log|index))$/i.test(
    stemOf(path),
  );
}

/** A promoted design's own files lie in `work/`, in a folder that is named as its note is. */
export function isWorkFile(path: string, noteStems: ReadonlySet<string>): boolean {
  return [...path.matchAll(/\/work\//g)].some(({ index }) => noteStems.has(path.slice(0, index)));
}
