/** Reads the parts of an Org file that Org-roam gives a meaning to. */
import { hasPrivateTag, isPrivateLine } from "./marks.ts";
import { type Heading, type Link, type Outline, type Part, SCHEME } from "./outline.ts";
import { statusIn } from "./status.ts";

const HEADLINE = /^(\*+)[ \t]+(.*)$/;
const TAGS = /(?:^|\s):[^\s]+:\s*$/;
/** A TODO keyword that is a status. */
const KEYWORD = /^\*+\s+(ACCEPTED|APPROVED|PROPOSED|REJECTED|SUPERSEDED|DEPRECATED)\s/;
/** Verbatim text comes first, so that a link inside it is passed over. */
const LINK =
  /(?<=^|[\s('"{-])([=~])(?=\S).{1,500}?(?<=\S)\1(?=$|[\s.,;:!?'")}-])|\[\[((?:[^[\]\\]|\\.){1,2000})\](?=[[\]])/g;

export function parseOrg(source: readonly string[]): Outline {
  const lines = withoutCode(source);
  const whole: Part = { aliases: [], tags: [], from: 1, to: lines.length };
  const headlines: Part[] = [];
  const headings: Heading[] = [];
  const open: { level: number; part: Part }[] = [];
  let isPrivate = lines.some(isPrivateLine);
  for (const [index, line] of lines.entries()) {
    const [, stars, text = ""] = HEADLINE.exec(line) ?? [];
    if (!stars) {
      readField(line, whole, headlines.at(-1) ?? whole);
      continue;
    }
    isPrivate ||= hasPrivateTag(TAGS.exec(text)?.[0] ?? "");
    for (const { level, part } of open) if (level >= stars.length) part.to = index;
    while ((open.at(-1)?.level ?? 0) >= stars.length) open.pop();
    const part: Part = {
      title: headlineTitle(text),
      aliases: [],
      tags: [],
      from: index + 1,
      to: lines.length,
    };
    open.push({ level: stars.length, part });
    headlines.push(part);
    headings.push({ level: stars.length, text, line: index + 1 });
  }
  const named = headlines.filter((part) => part.id);
  // What follows a headline that is a note of its own says nothing of the file's status.
  whole.status ??= statusIn(lines.slice(0, named[0] ? named[0].from - 1 : undefined), HEADLINE);
  for (const part of named)
    part.status ??=
      KEYWORD.exec(lines[part.from - 1] ?? "")?.[1] ??
      statusIn(lines.slice(part.from, part.to), HEADLINE);
  return { whole, headlines: named, headings, lines, links: lines.flatMap(findLinks), isPrivate };
}

/** Blanks literal blocks and fixed-width lines. As in Org, a block must end before a headline. */
function withoutCode(source: readonly string[]): string[] {
  const lines = source.map((line) => (/^\s*:( |$)/.test(line) ? "" : line));
  let block: { name: string; start: number } | undefined;
  for (const [index, line] of source.entries()) {
    const [, edge, name] =
      /^\s*#\+(begin|end)_(src|example|export)\b/.exec(line.toLowerCase()) ?? [];
    if (HEADLINE.test(line)) block = undefined;
    else if (edge === "begin" && name) block ??= { name, start: index };
    else if (block && block.name === name) {
      lines.fill("", block.start, index + 1);
      block = undefined;
    }
  }
  return lines;
}

/** A keyword belongs to the file, and a property to the headline above it. */
function readField(line: string, whole: Part, current: Part): void {
  const [, sign, key = "", rest = ""] = /^\s*(#\+|:)(\w+)\+?:(.*)$/.exec(line) ?? [];
  const [part, value] = [sign === ":" ? current : whole, rest.trim()];
  if (!value) return;
  const field = `${sign}${key.toLowerCase()}`;
  if (field === ":id") part.id ??= value;
  else if (field === "#+title") part.title ??= withoutLinks(value);
  else if (field === ":status" || field === "#+status") part.status ??= value;
  else if (/^#\+(file|roam_)tags$/.test(field)) part.tags.push(...value.split(/[\s:]+/));
  else if (field === ":roam_aliases" || field === "#+roam_alias") {
    for (const [word, quoted] of value.matchAll(/"((?:[^"\\]|\\.)*)"|\S+/g)) {
      part.aliases.push(quoted?.replace(/\\(.)/g, "$1") ?? word);
    }
  }
}

function headlineTitle(headline: string): string {
  const text = headline.replace(TAGS, "").replace(/^((TODO|DONE)\s+)?(\[#\w\]\s+)?/, "");
  return withoutLinks(text).trim();
}

function withoutLinks(text: string): string {
  return text.replace(/\[\[(?:[^[\]]*\]\[)?([^[\]]*)\]\]/g, "$1");
}

function findLinks(text: string, index: number): Link[] {
  if (!text.includes("[[")) return [];
  return [...text.matchAll(LINK)].flatMap(([, , written]): Link[] => {
    if (!written) return [];
    const target = written.replace(/\\([[\]\\])/g, "$1");
    const [, scheme, to = "", search] = /^(id:|file:|roam:)?(.*?)(?:::(.*))?$/s.exec(target) ?? [];
    const link = { to: to.trim(), heading: search?.replace(/^\*/, ""), line: index + 1, written };
    if (scheme === "id:") return [{ ...link, by: "id" }];
    if (scheme === "roam:") return [{ ...link, by: "name" }];
    if (scheme === "file:" || /^(\.{0,2}|~)\//.test(to)) return [{ ...link, by: "path" }];
    return SCHEME.test(to) || /^[*#(]/.test(to) ? [] : [{ ...link, by: "guess" }];
  });
}
