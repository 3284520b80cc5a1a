// Filtering, sorting, paging and CSV export for each table. The choices outlive a refresh.

/** @type {Map<string, {filter: string, column: number, sign: number, most: number}>} */
const choices = new Map();
const collator = new Intl.Collator("en", { numeric: true });
/** A table with no more rows than this is read at a glance, and needs no filter. */
const FEW = 5;

function make(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

/** A cell's words, without its glyphs or what is folded away in it. */
function textOf(node) {
  if (node.nodeType === Node.TEXT_NODE) return node.data;
  return node.matches("details, i") ? "" : [...node.childNodes].map(textOf).join("");
}

function numberOf(text) {
  return text.trim() === "" ? Number.NaN : Number(text.replace(/[$,#]/g, ""));
}

/** A spreadsheet runs a cell that opens like a formula, unless it opens with an apostrophe. */
function csvCell(text) {
  const isFormula = /^\s*[=+\-@＝＋－＠]/.test(text) && !/^-[\d.]+(e[+-]?\d+)?$/.test(text);
  return `"${isFormula ? "'" : ""}${text.replaceAll('"', '""')}"`;
}

function download(name, rows) {
  const lines = rows.map((row) => [...row.cells].map((cell) => csvCell(textOf(cell).trim())));
  const file = new Blob(["\ufeff", lines.join("\r\n"), "\r\n"], { type: "text/csv" });
  const href = URL.createObjectURL(file);
  make("a", { href, download: `${name}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Empty cells come last, whichever way the column runs. */
function sorted(rows, column, sign) {
  const keyed = rows.map((row) => {
    const text = textOf(row.cells[column]);
    return { row, text, number: numberOf(text) };
  });
  const order = (a, b) =>
    Number.isNaN(a.number - b.number) ? collator.compare(a.text, b.text) : a.number - b.number;
  return keyed.sort((a, b) => !a.text - !b.text || sign * order(a, b)).map(({ row }) => row);
}

/** A page that was fetched has been parsed without scripts, and so has its batches as elements. */
function rowsIn(batch) {
  batch.remove();
  const source = batch.firstElementChild
    ? batch
    : make("template", { innerHTML: batch.textContent }).content;
  return source.querySelectorAll("tbody > tr");
}

function enhance(box) {
  const { tHead, tBodies } = box.querySelector("table");
  const { name } = box.dataset;
  const choice = choices.get(box.id) ?? {
    filter: "",
    column: -1,
    sign: 1,
    most: +box.dataset.rows,
  };
  choices.set(box.id, choice);
  const heads = [...tHead.rows[0].cells];
  let rows = [...tBodies[0].rows];
  let matching = rows;
  const words = new Map();
  const wordsOf = (row) =>
    words.get(row) ??
    words
      .set(
        row,
        [...row.cells]
          .map((cell) => cell.textContent)
          .join(" ")
          .toLowerCase(),
      )
      .get(row);

  const filter = make("input", { type: "search", placeholder: `Filter ${name}` });
  Object.assign(filter, {
    id: `${box.id}-filter`,
    ariaLabel: `Filter ${name}`,
    value: choice.filter,
  });
  const count = make("small", { role: "status" });
  const csv = make("button", { textContent: "CSV", ariaLabel: `Export ${name} as CSV` });
  const more = make("button", { textContent: "Show more", id: `${box.id}-more` });
  const tools = make("div", { className: "row tools" });
  tools.append(...(rows.length > FEW || choice.filter ? [filter] : []), count, more, csv);
  box[rows.length > FEW || choice.filter ? "prepend" : "append"](tools);

  const batches = [...box.querySelectorAll("noscript")];
  const unpack = (most = batches.length) => {
    for (const row of batches.splice(0, most).flatMap((batch) => [...rowsIn(batch)])) {
      rows.push(row);
      tBodies[0].append(row);
    }
  };
  const unpackWhenIdle = () => {
    unpack(1);
    if (batches.length > 0 && box.isConnected) setTimeout(unpackWhenIdle, 20);
  };
  const show = () => {
    const wanted = choice.filter.toLowerCase().split(/\s+/).filter(Boolean);
    if (wanted.length > 0 || choice.most > rows.length) unpack();
    matching =
      wanted.length > 0
        ? rows.filter((row) => wanted.every((word) => wordsOf(row).includes(word)))
        : rows;
    const total = wanted.length > 0 ? matching.length : Number(box.dataset.count);
    const shown = new Set(matching.slice(0, choice.most));
    for (const row of rows) row.classList.toggle("more", !shown.has(row));
    count.textContent = `${shown.size} of ${total.toLocaleString("en")}`;
    more.hidden = shown.size === total;
  };
  const sort = () => {
    unpack();
    rows = sorted(rows, choice.column, choice.sign);
    const body = make("tbody");
    tBodies[0].replaceChildren();
    for (const row of rows) body.append(row);
    tBodies[0].replaceWith(body);
    for (const head of heads) head.ariaSort = null;
    heads[choice.column].ariaSort = choice.sign > 0 ? "ascending" : "descending";
  };
  heads.forEach((head, column) => {
    const button = make("button", { textContent: head.textContent, id: `${box.id}-${column}` });
    head.replaceChildren(button);
    button.onclick = () => {
      Object.assign(choice, { column, sign: choice.column === column ? -choice.sign : 1 });
      sort();
      show();
    };
  });
  filter.oninput = () => {
    choice.filter = filter.value;
    show();
  };
  more.onclick = () => {
    choice.most *= 4;
    show();
  };
  csv.onclick = () => {
    unpack();
    download(name, [tHead.rows[0], ...matching]);
  };
  box.addEventListener("wanted", () => unpack());
  setTimeout(unpackWhenIdle, 200);
  if (choice.column >= 0) sort();
  show();
}

function enhanceAll() {
  for (const box of document.querySelectorAll(".table:not(.ready)")) {
    box.classList.add("ready");
    enhance(box);
  }
}

enhanceAll();
document.addEventListener("refreshed", enhanceAll);
