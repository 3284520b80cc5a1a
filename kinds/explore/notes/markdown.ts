/** Reads a Markdown note: its front matter, its title, and its relative and wiki links. */
import MarkdownIt, { type StateInline, type Token } from "markdown-it/browser";
import { readFrontMatter } from "./front-matter.ts";
import { isPrivateLine } from "./marks.ts";
import { type Heading, type Link, type Outline, SCHEME } from "./outline.ts";
import { STATUS_NAME, statusIn } from "./status.ts";

const WIKI = /\[\[([^[\]\n]{1,500})\]\](?!\()/y;
const CODE_SPAN = /`[^`]*`/g;
const INLINE_TAG = /(?<=(^|\s)#)\p{L}[\p{L}\p{N}/_-]*/gu;

let parser: InstanceType<typeof MarkdownIt> | undefined;

export function parseMarkdown(source: readonly string[]): Outline {
  const { lineCount, fields, isPrivate, fault } = readFrontMatter(source);
  const tokens = tokenize(source.map((line, at) => (at < lineCount ? "" : line)).join("\n"));
  const lines = withoutFences(source, tokens);
  const headings = findHeadings(tokens);
  const body = lines.slice(lineCount);
  const stated = [...fields].find(([key, [value]]) => STATUS_NAME.test(key) && value)?.[1][0];
  const tags = ["tags", "tag", "type", "category"].flatMap((key) => fields.get(key) ?? []);
  const whole = {
    id: fields.get("id")?.[0],
    title: fields.get("title")?.[0] ?? headings.find(({ level }) => level === 1)?.text,
    status: stated ?? statusIn(body, /^#{1,6}\s/),
    tags: [
      ...tags.flatMap((each) => each.split(/[\s,#]+/)),
      ...(body.join("\n").match(INLINE_TAG) ?? []),
    ],
    aliases: fields.get("aliases") ?? fields.get("alias") ?? [],
    from: 1,
    to: source.length,
  };
  // Front matter is searched too: YAML reads `tags: #private` as a comment, but a tag was meant.
  const isMarked = lines.some((line) => isPrivateLine(line.replace(CODE_SPAN, "")));
  return {
    whole,
    headlines: [],
    headings,
    lines,
    links: findLinks(tokens),
    isPrivate: isPrivate || isMarked,
    fault,
  };
}

function tokenize(text: string): Token[] {
  if (!parser) {
    parser = new MarkdownIt({ html: false });
    parser.normalizeLink = (url) => url;
    parser.inline.ruler.before("link", "wiki", readWikiLink);
  }
  return parser.parse(text, {});
}

function readWikiLink(state: StateInline, isSilent: boolean): boolean {
  // Tokens have no places of their own, and a code span or a link can swallow a line's end.
  if (!isSilent && /[[!]/.test(state.src.charAt(state.pos)))
    state.push("place", "", 0).meta = { at: state.pos };
  WIKI.lastIndex = state.pos;
  const [all, inside] = WIKI.exec(state.src) ?? [];
  if (!all || !inside || state.pos + all.length > state.posMax) return false;
  if (!isSilent) state.push("wiki", "", 0).content = inside;
  state.pos += all.length;
  return true;
}

/** A fence that was never closed stays, so that it cannot hide a mark further down. */
function withoutFences(source: readonly string[], tokens: readonly Token[]): string[] {
  const lines = [...source];
  for (const { type, map, markup } of tokens) {
    if (type === "fence" && map && source[map[1] - 1]?.includes(markup)) lines.fill("", ...map);
  }
  return lines;
}

function findHeadings(tokens: readonly Token[]): Heading[] {
  return tokens.flatMap(({ type, tag, map, level }, at) =>
    type === "heading_open" && map && level === 0
      ? { level: Number(tag.slice(1)), text: tokens[at + 1]?.content ?? "", line: map[0] + 1 }
      : [],
  );
}

function findLinks(tokens: readonly Token[]): Link[] {
  const links: Link[] = [];
  let line = 1;
  for (const { map, children, content } of tokens) {
    if (map) line = map[0] + 1;
    let counted = 0;
    for (const child of children ?? []) {
      const at = child.type === "place" ? Number(child.meta?.at) : counted;
      for (; counted < at; counted++) if (content[counted] === "\n") line += 1;
      const url = child.attrGet("href") ?? child.attrGet("src");
      if (child.type === "wiki") links.push(...wikiLink(child.content, line));
      else if (url) links.push(...pathLink(String(url), line));
    }
  }
  return links;
}

function wikiLink(inside: string, line: number): Link[] {
  const written = inside.replace(/\\?\|.*/, "").trim();
  const to = written.replace(/#.*/, "").trim();
  return to && !/^https?:/i.test(to) ? [{ by: "name", to, line, written }] : [];
}

function pathLink(written: string, line: number): Link[] {
  const path = written.replace(/[#?].*/, "");
  if (!path || SCHEME.test(path) || path.startsWith("//")) return [];
  return [{ by: "path", to: decoded(path).normalize("NFC"), line, written }];
}

function decoded(path: string): string {
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}
