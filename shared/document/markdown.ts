/** Blocks as GitHub's Markdown. */
import { fenced } from "../base/text.ts";
import { type Block, flat, type Line, type Marked, tidy } from "./blocks.ts";
import { safeMaths } from "./maths.ts";

/** An underscore inside a word means nothing, and is left so that an id can be searched for. */
const SPECIAL = /[\\`*[\]|~$#]|<(?!=? )|&(?! )|(?<![a-z0-9])_|_(?![a-z0-9])|:(?=\/\/)|(?<=www)\./gi;
const MAY_BE_SPECIAL = /[\\`*[\]|~$#<&_]|:\/|www/i;

export function toMarkdown(blocks: Block[]): string {
  return `${joined(blocks)}\n`;
}

function joined(blocks: Block[]): string {
  return blocks.map(renderBlock).join("\n\n");
}

function renderBlock(block: Block): string {
  switch (block.kind) {
    case "heading":
      return `${"#".repeat(block.level)} ${escaped(block.text)}`;
    case "caption":
      return renderParagraph(
        block.line.map((part) =>
          typeof part === "string" ? { kind: "strong", text: part } : part,
        ),
      );
    case "paragraph":
      return renderParagraph(block.line);
    case "verbatim":
      return fenced(tidy(block.text));
    case "quotation":
      return prefixed("> ", "> ", joined(block.blocks));
    case "list":
      return block.items
        .map((item, index) => {
          const marker = block.start === undefined ? "- " : `${(block.start + index) % 1e9}. `;
          return prefixed(marker, " ".repeat(marker.length), joined(item));
        })
        .join("\n");
    case "facts":
      return block.facts
        .map(([name, value]) => `- **${escaped(name)}:** ${renderLine(value)}`)
        .join("\n");
    case "table": {
      const head = [block.columns.map(({ title }) => title), block.columns.map(() => "---")];
      const rows = block.rows.map((row) => row.map((cell) => renderLine(cell.map(withoutBars))));
      return [...head, ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
    }
    case "figure": {
      const caption = escaped(block.figure.caption);
      return `![${caption}](${block.figure.path})\n\n${caption}`;
    }
  }
}

function prefixed(first: string, rest: string, text: string): string {
  return first + text.replaceAll("\n", `\n${rest}`);
}

/** Readers differ on how a bar is escaped inside code, and agree on text. */
function withoutBars(part: string | Marked): string | Marked {
  if (typeof part === "string" || !part.text.includes("|")) return part;
  return part.kind === "maths" && safeMaths(part.text) ? part : part.text;
}

function renderParagraph(line: Line): string {
  const text = renderLine(line);
  if (!text.includes("\n")) return unmarked(text);
  return text.split("\n").map(unmarked).filter(Boolean).join("\n\n");
}

/** With nothing at its start that would make it a list, a quotation or a rule. */
function unmarked(text: string): string {
  return text.trim().replace(/^(\d+(?=[.)])|(?=[-+=>]))/, "$1\\");
}

/** Only a displayed formula breaks the line. */
function renderLine(line: Line): string {
  let markdown = "";
  let last = "";
  for (const part of line) {
    const next = typeof part === "string" ? escaped(part) : renderMarked(part);
    // Two runs of backticks that touch are one run, which closes neither span.
    if (last && next.startsWith(last)) markdown += " ";
    markdown += next;
    if (next) last = typeof part === "string" ? "" : next.slice(-1).trim();
  }
  return markdown;
}

function renderMarked({ kind, text }: Marked): string {
  switch (kind) {
    case "strong":
    case "emphasis": {
      const mark = kind === "strong" ? "**" : "*";
      return escaped(text).replace(/\S(?:.*\S)?/, `${mark}$&${mark}`);
    }
    case "code":
      return renderCode(text);
    case "citation":
      return escaped(`[[${text}]]`);
    case "maths":
    case "display": {
      const tex = safeMaths(text);
      if (!tex) return renderCode(text);
      return kind === "maths" ? `$${tex}$` : `\n$$${tex}$$\n`;
    }
  }
}

function renderCode(text: string): string {
  const line = flat(text).trim();
  if (!line.includes("`")) return line && `\`${line}\``;
  const [fence] = fenced(line).split("\n");
  return `${fence} ${line} ${fence}`;
}

function escaped(text: string): string {
  const line = flat(text);
  if (!MAY_BE_SPECIAL.test(line)) return line;
  return line.replace(SPECIAL, (character) => (character === "<" ? "&lt;" : `\\${character}`));
}
