/** A row of the screen, as pieces of styled text. Colour never says what the words or marks do not. */
import stringWidth from "string-width";

export interface Span {
  text: string;
  color?: "green" | "yellow" | "red" | "cyan" | undefined;
  bold?: boolean;
  dimColor?: boolean;
}

export type Row = Span[];

export function dim(text: string): Span {
  return { text, dimColor: true };
}

export function rowWidth(row: Row): number {
  return row.reduce((sum, { text }) => sum + stringWidth(text), 0);
}

/** The parts, which come in order of importance, without those that do not fit. The first always stays. */
export function joined(parts: Row[], columns: number): Row {
  const [first = [], ...others] = parts.filter((part) => part.length > 0);
  const row = [...first];
  for (const part of others.map((other) => [dim(" · "), ...other]))
    if (rowWidth(row) + rowWidth(part) <= columns) row.push(...part);
  return row;
}

/** One part at each edge, if both fit. */
export function spread(left: Row, right: Row, columns: number): Row {
  const gap = columns - rowWidth(left) - rowWidth(right);
  return gap < 2 ? left : [...left, { text: " ".repeat(gap) }, ...right];
}
