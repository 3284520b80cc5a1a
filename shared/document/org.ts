/** Blocks as Org. Org has no escape, so a zero-width space breaks up whatever would be markup. */
import { type Block, flat, type Line, type Marked, tidy } from "./blocks.ts";

const BREAK = "\u200b";

export function toOrg(blocks: Block[]): string {
  const text = blocks.map(renderBlock).filter(Boolean).join("\n\n");
  // Emacs takes these words for the start of a file's own settings, even in verbatim text.
  return `${text.replace(/local(?= variables:)/gi, `$&${BREAK}`)}\n`;
}

/** One line, with no emphasis, tag, TeX, link, macro, export snippet or inline code to be run. */
export function orgText(text: string): string {
  return flat(text)
    .replace(/\[(?=\[)|\{(?=\{)|@(?=@)|<(?=\S)|\b(src|call)(?=_)|\b[a-z+-]+(?=:\S)/gi, `$&${BREAK}`)
    .replace(/(?<=^|[\s({'"-])[*/_=~+$](?=\S)|[\\#](?=\S)|:(?=:)/g, `$&${BREAK}`)
    .replace(/^ ?(?=[*#:|%+[-]|\d+[.)])/, `$&${BREAK}`);
}

function renderLine(line: Line): string {
  const markOf = (kind: string): string =>
    kind === "strong" ? "*" : kind === "emphasis" ? "/" : "~";
  // Code is inert unless it can close itself, and is then left as it can be typed.
  const textOf = ({ kind, text }: Marked): string =>
    kind === "code" && !/[~#[]|::/.test(text) ? flat(text).trim() : orgText(text);
  return line
    .map((part) =>
      typeof part === "string"
        ? orgText(part)
        : `${markOf(part.kind)}${textOf(part)}${markOf(part.kind)}`,
    )
    .join("");
}

function renderBlock(block: Block): string {
  switch (block.kind) {
    case "heading":
      return `${"*".repeat(Math.max(1, block.level - 1))} ${orgText(block.text)}`;
    case "caption":
    case "paragraph":
      return renderLine(block.line);
    case "verbatim":
      return tidy(block.text).replace(/^/gm, ": ");
    case "quotation":
      return toOrg(block.blocks).trimEnd();
    case "list":
      return block.items
        .map((item) => `- ${item.map(renderBlock).join("\n").replaceAll("\n", "\n  ")}`)
        .join("\n");
    case "facts":
      return block.facts.map(([name, value]) => `- ${name} :: ${renderLine(value)}`).join("\n");
    case "table": {
      const row = (cells: string[]): string =>
        `| ${cells.map((cell) => cell.replaceAll("|", "\\vert{}")).join(" | ")} |`;
      return [
        row(block.columns.map(({ title }) => orgText(title))),
        "|-",
        ...block.rows.map((cells) => row(cells.map(renderLine))),
      ].join("\n");
    }
    case "figure":
      return orgText(block.figure.caption);
  }
}
