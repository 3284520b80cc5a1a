/** A table that is whole without the script, which adds filtering, sorting and export. */

import { Html, html } from "../base/html.ts";
import { tidy } from "../document/blocks.ts";
import { formatCount, hint, scroller } from "./widgets.ts";

export interface Row {
  id?: string;
  cells: (string | number | Html)[];
}

export interface Table {
  id: string;
  name: string;
  /** A title that ends in `>` is that of a column of figures, and one in `*` that of a wide one. */
  columns: string[];
  rows: Row[];
  empty: string;
}

/** A browser takes seconds to lay out thousands of rows, so the script shows more on request. */
const FIRST_ROWS = 25;
/** Later batches stand in `noscript`, which a browser with scripts skips as text until they ask. */
const BATCH_ROWS = 300;
const MOST_ROWS = 20_000;

export function table({ id, name, columns, rows, empty }: Table): Html {
  if (rows.length === 0) return hint(empty);
  const classes = columns.map((title) => ({ ">": "figure", "*": "wide" })[title.at(-1) ?? ""]);
  const opens = classes.map((each) => new Html(each ? `<td class="${each}">` : "<td>"));
  const head = columns.map(
    (title, index) =>
      html`<th scope="col" class="${classes[index] ?? ""}">${title.replace(/[>*]$/, "")}</th>`,
  );
  const body = rows.slice(0, MOST_ROWS).map((row, index) => {
    const cells = row.cells.map(
      (cell, at) => html`${opens[at] ?? ""}${typeof cell === "string" ? tidy(cell) : cell}</td>`,
    );
    return html`<tr${row.id ? html` id="${row.id}"` : ""}${index < FIRST_ROWS ? "" : html` class="more"`}>${cells}</tr>\n`;
  });
  const [first = html``, ...later] = Array.from(
    { length: Math.ceil(body.length / BATCH_ROWS) },
    (_, index) => {
      const batch = body.slice(index * BATCH_ROWS, (index + 1) * BATCH_ROWS);
      return html`<table><thead><tr>${head}</tr></thead><tbody>${batch}</tbody></table>`;
    },
  );
  const cut = rows.length - body.length;
  return html`<div class="table" id="${id}" data-name="${name}" data-rows="${FIRST_ROWS}" data-count="${body.length}">
${scroller(name, html`${first}${later.map((batch) => html`<noscript>${batch}</noscript>`)}`)}
${cut > 0 ? hint(`${formatCount(cut)} more rows are left out. "pawl ledger" has them all.`) : ""}</div>`;
}
