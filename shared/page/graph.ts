/** A directed graph as SVG, in columns by depth. Each box is a link. */
import { type Html, html } from "../base/html.ts";
import { oneLine } from "../base/text.ts";
import { hrefTo, type Mark, scroller } from "./widgets.ts";

export interface Box {
  id: string;
  title: string;
  mark: Mark;
  /** Shown on hovering. */
  about: string;
  /** The boxes that lead to this one. Any that is not earlier in the list is ignored. */
  after: string[];
  /** The edges into it are drawn bold. */
  isStressed?: boolean;
}

interface Place {
  column: number;
  row: number;
}

const BOX = { width: 156, height: 44, titleChars: 18, wordChars: 20 };
const STEP = { x: 200, y: 54 };
const MARGIN = 4;

/** Boxes with no edge follow the others, and wrap to the page's width. */
export function graph(name: string, boxes: Box[]): Html {
  const needed = new Set(boxes.flatMap(({ after }) => after));
  const { joined = [], loose = [] } = Object.groupBy(boxes, ({ id, after }) =>
    after.length > 0 || needed.has(id) ? "joined" : "loose",
  );
  return html`${joined.length > 0 ? scroller(name, drawing(joined)) : ""}
<div class="loose">${loose.map((box) => drawing([box]))}</div>`;
}

function drawing(boxes: Box[]): Html {
  const places = layOutBoxes(boxes);
  const corner = ({ column, row }: Place): [x: number, y: number] => [
    MARGIN + column * STEP.x,
    MARGIN + row * STEP.y,
  ];
  const edges: Html[] = [];
  const links: Html[] = [];
  let [width, height] = [0, 0];
  for (const { id, title, mark, about, after, isStressed } of boxes) {
    const [x, y] = corner(places.get(id) ?? { column: 0, row: 0 });
    [width, height] = [Math.max(width, x + BOX.width), Math.max(height, y + BOX.height)];
    for (const [left, top] of after.flatMap((other) => places.get(other) ?? []).map(corner)) {
      const [start, bend, half] = [left + BOX.width, x - (STEP.x - BOX.width) / 2, BOX.height / 2];
      const path = `M${start} ${top + half}H${x - STEP.x + BOX.width}C${bend} ${top + half} ${bend} ${y + half} ${x} ${y + half}m-6 -4l6 4l-6 4`;
      edges.push(html`<path class="${isStressed ? "edge bold" : "edge"}" d="${path}"/>`);
    }
    const [tone, glyph, word] = mark;
    links.push(html`<a href="${hrefTo(id)}" class="${tone}"><title>${oneLine(`${title}, ${word}: ${about}`, 300)}</title>
<rect x="${x}" y="${y}" width="${BOX.width}" height="${BOX.height}" rx="8"/>
<text x="${x + 10}" y="${y + 18}" class="name">${oneLine(title, BOX.titleChars)}</text>
<text x="${x + 10}" y="${y + 35}" class="word">${glyph} ${oneLine(word, BOX.wordChars)}</text></a>`);
  }
  return html`<svg class="graph" width="${width + MARGIN}" height="${height + MARGIN}">${edges}${links}</svg>`;
}

/** A box takes the first free row that is no higher than the highest box that leads to it. */
function layOutBoxes(boxes: Box[]): Map<string, Place> {
  const places = new Map<string, Place>();
  const taken = new Set<string>();
  for (const { id, after } of boxes) {
    const before = after.flatMap((other) => places.get(other) ?? []);
    const column = Math.max(-1, ...before.map((place) => place.column)) + 1;
    let row = before.length > 0 ? Math.min(...before.map((place) => place.row)) : 0;
    while (taken.has(`${column} ${row}`)) row += 1;
    taken.add(`${column} ${row}`);
    places.set(id, { column, row });
  }
  return places;
}
