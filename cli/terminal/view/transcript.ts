/** The part of the transcript that is in sight. Only those lines are wrapped. */
import type { Line } from "../session.ts";
import { wrap } from "./cells.ts";
import { dim, type Row, type Span } from "./row.ts";

/** Narrower than this, the time of day is not worth its room. */
const CLOCK_COLUMNS = 72;

const styles: [RegExp, Omit<Span, "text">][] = [
  [/^★/, { color: "green", bold: true }],
  [/^(✓|\+(?!\+\+))/, { color: "green" }],
  [/^(✗|error:|-(?!--| \S))/, { color: "red" }],
  [/^(!|note:)/, { color: "yellow" }],
  [/^(champion|gain|claims|promoted) {2}/, { bold: true }],
  [/^(Attached to|Go on with|Decide with|See the result|@@)/, { color: "cyan" }],
];

export interface Sight {
  rows: Row[];
  /** As asked, or less if the transcript is not that long. */
  rowsBack: number;
  isAtTop: boolean;
}

export function inSight(lines: Line[], columns: number, height: number, asked: number): Sight {
  const newestFirst: Row[] = [];
  for (let index = lines.length - 1; index >= 0 && newestFirst.length <= height + asked; index--)
    newestFirst.push(...wrapLine(lines[index] as Line, columns).reverse());
  const most = Math.max(0, newestFirst.length - height);
  const rowsBack = Math.min(asked, most);
  const rows = newestFirst.slice(rowsBack, rowsBack + height).reverse();
  return { rows, rowsBack, isAtTop: rowsBack === most };
}

function wrapLine({ text, source, at }: Line, columns: number): Row[] {
  if (source === "typed")
    return [[], ...wrap(`› ${text}`, columns).map((row) => [{ text: row, bold: true }])];
  const style = styles.find(([pattern]) => pattern.test(text))?.[1];
  const clock = at && columns >= CLOCK_COLUMNS ? `${new Date(at).toTimeString().slice(0, 8)} ` : "";
  return wrap(text, columns - clock.length).map((row, index) => [
    dim(index === 0 ? clock : " ".repeat(clock.length)),
    { text: row, ...style },
  ]);
}
