/** What either format's parser finds in one file, before its links are resolved. */

export interface Outline {
  whole: Part;
  /** Org headlines that have their own id. */
  headlines: Part[];
  headings: Heading[];
  links: Link[];
  /** Its lines, with those of code blanked. */
  lines: readonly string[];
  isPrivate: boolean;
  /** Why its front matter was refused. It may have marked the note as private. */
  fault?: string;
}

export interface Part {
  id?: string;
  title?: string;
  status?: string;
  aliases: string[];
  tags: string[];
  from: number;
  to: number;
}

export interface Heading {
  level: number;
  text: string;
  line: number;
}

export interface Link {
  /** A `guess` is Org's bare `[[words]]`, which may mean a place in its own file. */
  by: "id" | "path" | "name" | "guess";
  to: string;
  heading?: string;
  line: number;
  /** The target as the owner wrote it. */
  written: string;
}

/** `https:`, `mailto:`, `doi:` and the like. */
export const SCHEME = /^[a-z][a-z\d+.-]*:/i;

/** Without line endings, and composed, so that the parsers meet one form only. */
export function splitLines(text: string): string[] {
  return text
    .normalize("NFC")
    .replace(/(\r\n?|\n)$/, "")
    .split(/\r\n?|\n/);
}
