/** Splits all that stands above a note's first section into fields, its title and other lines. */
import { detectFormat } from "../notes/note.ts";
import { readStatus } from "../notes/status.ts";
import type { Sample } from "./samples.ts";

export interface HeaderLine {
  /** The same for the lines of two notes that play the same part. It is empty for a blank line. */
  key: string;
  /** A field's name in lower case, or "#" for the title's heading. */
  name?: string;
  /** The line is `before`, `value` and `after`, and then any `more` lines of a YAML list or block. */
  before: string;
  value: string;
  after: string;
  more: string[];
  isFrontMatter: boolean;
  /** It is a table's cell, and more follow on its line. */
  isUnfinished?: boolean;
}

/** `name: value` in front matter, a list, a table or bold, and Org's keywords and properties. */
const FIELD =
  /^((?:[-*+|>] *)?(?:#\+|:)?[*_]*(\p{L}[\p{L}\d _-]{0,30}?)[*_:]*? *(?:::?(?!\/\/)(?! *\|)|:? *\||=)(?:\*\*|__)? *)(.*?)( *\| *| {2}|\\)?$/u;
const FENCE = /^(---|\+\+\+)\s*$/;

export function readHeader({ path, lines, title, sections, outline }: Sample): HeaderLine[] {
  const end = FENCE.test(lines[0] ?? "")
    ? lines.findIndex((line, at) => at > 0 && FENCE.test(line))
    : -1;
  const header: HeaderLine[] = [];
  for (const [at, raw] of lines.slice(0, sections[0] ? sections[0].line - 1 : 40).entries()) {
    const isFrontMatter = at <= end;
    const line = raw.replace(/(?<=\S)\s*<!--.*?-->/g, "");
    const last = header.at(-1);
    const isCode = raw.trim() !== "" && !outline.lines[at]?.trim();
    if (isCode || (at === title?.line && /^=+\s*$/.test(line))) continue;
    if (isFrontMatter && (at === 0 || at === end))
      header.push({ ...plain(line), key: `fence ${at > 0}` });
    else if (isFrontMatter && last?.name && /^(\s+\S|- )/.test(line)) last.more.push(line);
    else if (at + 1 === title?.line) {
      const mark = (detectFormat(path) === "org" ? "*" : "#").repeat(title.level);
      header.push(field("#", `${mark} `, title.text, "", false));
    } else if (namesColumns(lines, at)) header.push(plain(line));
    else if (namesColumns(lines, at - 2)) header.push(...readCells(lines[at - 2] ?? "", line));
    else {
      const [, before, name, value = "", after = ""] =
        FIELD.exec(isFrontMatter ? line : line.trimStart()) ?? [];
      header.push(before && name ? field(name, before, value, after, isFrontMatter) : plain(line));
    }
  }
  return header;
}

function plain(line: string): HeaderLine {
  const key = line.replace(/([\s-])\1*/g, "$1").replace(/^#+| /g, "");
  return { key, before: line, value: "", after: "", more: [], isFrontMatter: false };
}

function field(
  given: string,
  before: string,
  value: string,
  after: string,
  isFrontMatter: boolean,
): HeaderLine {
  const name = given.trim().toLowerCase();
  return { key: `${isFrontMatter} ${name}`, name, before, value, after, more: [], isFrontMatter };
}

function cellsOf(row = ""): string[] {
  return row
    .split("|")
    .slice(1, -1)
    .map((cell) => cell.trim());
}

/** Whether the line heads a table whose fields lie side by side, with their values in one row. */
function namesColumns(lines: readonly string[], at: number): boolean {
  const isRow = (offset: number): boolean => lines[at + offset]?.startsWith("|") ?? false;
  return (
    /^\|[\s:|-]+$/.test(lines[at + 1] ?? "") &&
    isRow(2) &&
    !isRow(3) &&
    cellsOf(lines[at]).every((cell) => /^[\p{L}*() -]+$/u.test(cell) && !readStatus(cell))
  );
}

function readCells(names: string, values: string): HeaderLine[] {
  return cellsOf(names).map((name, at, { length }) => ({
    ...field(name.replaceAll("*", ""), "| ", cellsOf(values)[at] ?? "", " |", false),
    isUnfinished: at + 1 < length,
  }));
}
