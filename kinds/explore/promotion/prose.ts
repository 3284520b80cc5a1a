/** An agent's words as blocks. Lists, tables and code keep their shape, and all other markup stays text. */
import MarkdownIt, { type Token } from "markdown-it/browser";
import {
  type Block,
  code,
  type Line,
  paragraph,
  strong,
  verbatim,
} from "../../../shared/document/blocks.ts";

export function toLine(text: string): Line {
  return text.split(/`([^`]+)`/).map((part, at) => (at % 2 === 1 ? code(part) : part));
}

export function toBlocks(text: string): Block[] {
  const parser = new MarkdownIt({ maxNesting: 12 }).disable([
    "reference",
    "lheading",
    "blockquote",
  ]);
  return readBlocks(parser.parse(text, {}).values(), text.split(/\r\n?|\n/));
}

/** Reads up to the token that closes the present block. */
function readBlocks(tokens: Iterator<Token>, lines: string[]): Block[] {
  const blocks: Block[] = [];
  for (let next = tokens.next(); !next.done && next.value.nesting >= 0; next = tokens.next()) {
    const { type, nesting, content, map } = next.value;
    const inner = nesting > 0 ? readBlocks(tokens, lines) : [];
    if (type === "inline") blocks.push(paragraph(...toLine(content)));
    else if (type === "fence" || type === "code_block") blocks.push(verbatim(content.trimEnd()));
    else if (type === "table_open") blocks.push(toTable(inner));
    else if (type === "heading_open")
      blocks.push(paragraph(strong((lines[map?.[0] ?? 0] ?? "").replace(/^[\s#]+/, ""))));
    else if (type === "list_item_open") blocks.push({ kind: "list", items: [inner] });
    else if (type === "tr_open") blocks.push({ kind: "list", items: inner.map((cell) => [cell]) });
    else if (type.endsWith("_list_open")) {
      const items = inner.flatMap((item) => (item.kind === "list" ? item.items : []));
      blocks.push({ kind: "list", items, start: type === "ordered_list_open" ? 1 : undefined });
    } else blocks.push(...inner);
  }
  return blocks;
}

/** Each row comes as a list of its cells. */
function toTable(lists: Block[]): Block {
  const [head = [], ...rows] = lists.map((row) =>
    (row.kind === "list" ? row.items.flat() : []).map((cell) => ("line" in cell ? cell.line : [])),
  );
  const titleOf = (line: Line): string =>
    line.map((part) => (typeof part === "string" ? part : part.text)).join("");
  return { kind: "table", columns: head.map((line) => ({ title: titleOf(line), share: 1 })), rows };
}

/** With a full stop, unless it has an ending. */
export function sentence(text: string): string {
  return /[.!?…。:]["')]?$/.test(text.trim()) ? text.trim() : `${text.trim()}.`;
}

/** For the middle of a sentence. A word that `around` never has in lower case may be a name, and stays. */
export function inSentence(text: string, around: string): string {
  return text.replace(/^\p{Lu}\p{Ll}*(?=[\s,])/u, (word) => {
    const isOrdinary = new RegExp(String.raw`(?<!\p{L})${word.toLowerCase()}(?!\p{L})`, "u");
    return isOrdinary.test(`a an the it no each every one we there this ${around}`)
      ? word.toLowerCase()
      : word;
  });
}
