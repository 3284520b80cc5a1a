/** Blocks as HTML. Maths becomes MathML, which needs no script. */
import temml from "temml";
import { Html, html } from "../base/html.ts";
import { type Block, type Line, type Marked, tidy } from "./blocks.ts";
import { safeMaths } from "./maths.ts";

export function toHtml(blocks: Block[]): Html {
  return html`${blocks.map(renderBlock)}`;
}

export function lineToHtml(line: Line): Html | string {
  if (line.length === 1 && typeof line[0] === "string") return tidy(line[0]);
  return html`${line.map((part) => (typeof part === "string" ? html`${tidy(part)}` : renderMarked(part)))}`;
}

function renderBlock(block: Block): Html {
  switch (block.kind) {
    case "heading":
      return html`<h${block.level}>${tidy(block.text)}</h${block.level}>\n`;
    case "caption":
      return html`<p><b>${lineToHtml(block.line)}</b></p>`;
    case "paragraph":
      return html`<p>${lineToHtml(block.line)}</p>`;
    case "verbatim":
      return html`<pre>${tidy(block.text)}</pre>`;
    case "quotation":
      return html`<blockquote>${toHtml(block.blocks)}</blockquote>`;
    case "list": {
      const items = block.items.map((item) => html`<li>${toHtml(item)}</li>`);
      if (block.start === undefined) return html`<ul>${items}</ul>`;
      return html`<ol start="${block.start}">${items}</ol>`;
    }
    case "facts":
      return html`<dl>${block.facts.map(([name, value]) => html`<dt>${name}</dt><dd>${lineToHtml(value)}</dd>`)}</dl>`;
    case "table": {
      const head = block.columns.map(({ title }) => html`<th>${title}</th>`);
      const rows = block.rows.map(
        (row) => html`<tr>${row.map((cell) => html`<td>${lineToHtml(cell)}</td>`)}</tr>`,
      );
      return html`<table><tr>${head}</tr>${rows}</table>`;
    }
    case "figure": {
      const { bytes, caption, mediaType } = block.figure;
      const image = html`<img alt="${caption}" src="data:${mediaType};base64,${bytes.toString("base64")}">`;
      return html`<figure>${image}<figcaption>${tidy(caption)}</figcaption></figure>`;
    }
  }
}

function renderMarked({ kind, text }: Marked): Html {
  if (kind === "strong") return html`<strong>${tidy(text)}</strong>`;
  if (kind === "emphasis") return html`<em>${tidy(text)}</em>`;
  const typeset = (kind === "maths" || kind === "display") && toMathMl(text, kind === "display");
  return typeset || html`<code>${tidy(text)}</code>`;
}

/** Temml is given only what `safeMaths` has written, which can hold no link, style or markup. */
function toMathMl(text: string, displayMode: boolean): Html | undefined {
  const tex = safeMaths(text);
  try {
    return tex
      ? new Html(temml.renderToString(tex, { displayMode, throwOnError: true }))
      : undefined;
  } catch {
    return undefined;
  }
}
