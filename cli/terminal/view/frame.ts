/** Lays out the whole screen. It has exactly as many rows as the window. */

import stringWidth from "string-width";
import type { Session } from "../session.ts";
import { activityBar, statusBar, titleBar } from "./bars.ts";
import { fitting, graphemes } from "./cells.ts";
import type { Controls } from "./controls.ts";
import { draftText } from "./editor.ts";
import { dim, joined, type Row } from "./row.ts";
import { inSight } from "./transcript.ts";

const LIST_ROWS = 10;
/** With fewer rows than this, the title and the rules give way to the transcript. */
const ROOMY_ROWS = 12;
const DETAIL_CELLS = 10;
const PROMPT = "❯ ";

export interface Frame {
  rows: Row[];
  cursor: { x: number; y: number };
  page: Controls["page"];
}

export function renderFrame(
  session: Session,
  controls: Controls,
  { columns, rows: height }: { columns: number; rows: number },
  nowMs: number,
): Frame {
  const { picker, scroll } = controls;
  const roomy = (...rows: Row[]): Row[] => (height >= ROOMY_ROWS ? rows : []);
  const rule = (label = ""): Row => [
    dim("─".repeat(label ? 2 : 0)),
    { text: label, color: "cyan" },
    dim("─".repeat(Math.max(0, columns - (label ? stringWidth(label) + 2 : 0)))),
  ];
  const input = renderInput(session, controls, columns);
  const top = roomy(titleBar(session, columns), rule());
  const bottom = [
    ...roomy(rule()),
    ...(picker ? [renderKeyHints(picker.takesMany, columns)] : statusBar(session, columns, nowMs)),
  ];
  const label = picker ? ` ${picker.title} ` : scroll && " scrolled back: Esc returns ";
  const above = roomy(picker ? [] : activityBar(session, columns, nowMs), rule(label));
  const free = Math.max(0, height - top.length - above.length - 1 - bottom.length);
  const list = renderChoices(controls, Math.min(LIST_ROWS, free), columns);
  const room = free - list.length;
  const { rows, ...sight } = inSight(
    scroll?.lines ?? session.lines,
    columns,
    room,
    scroll?.rowsBack ?? 0,
  );
  const padding = Array.from({ length: room - rows.length }, (): Row => []);
  const before = [...top, ...rows, ...padding, ...above, ...list];
  return {
    rows: [...before, input.row, ...bottom].slice(0, height),
    cursor: { x: input.x, y: before.length },
    page: { rows: room, ...sight },
  };
}

/** A long line slides, so that the cursor stays in sight. */
function renderInput(
  { attachment }: Session,
  { draft, picker }: Controls,
  columns: number,
): { row: Row; x: number } {
  const prompt = { text: PROMPT, color: "cyan", bold: true } as const;
  const idle = attachment?.isLive ? "Type to steer, or / for commands" : "Type / for commands";
  if (!draftText(draft)) return { row: [prompt, dim(picker ? "Type to filter" : idle)], x: 2 };
  const room = columns - PROMPT.length - 1;
  const before = fitting(graphemes(draft.before).reverse(), room).reverse().join("");
  const after = fitting(graphemes(draft.after), room + 1 - stringWidth(before)).join("");
  return { row: [prompt, { text: before + after }], x: PROMPT.length + stringWidth(before) };
}

function renderChoices(controls: Controls, most: number, columns: number): Row[] {
  const { picker, index } = controls;
  const options = controls.options();
  if (picker && options.length === 0) return [[dim("  nothing matches")]].slice(0, most);
  const isCut = options.length > most && most > 1;
  const count = isCut ? most - 1 : most;
  const first = Math.max(0, Math.min(index - (count >> 1), options.length - count));
  const shown = options.slice(first, first + count);
  const width = Math.min(columns >> 1, Math.max(0, ...shown.map(({ value }) => value.length)));
  const rows = shown.map(({ value, detail }, offset): Row => {
    const isHere = first + offset === index;
    const box = picker?.takesMany ? (picker.chosen.has(value) ? "[x] " : "[ ] ") : "";
    // Names that are too long differ most at their ends.
    const room = Math.max(2, columns - 2 - box.length);
    const name = value.length > room ? `…${value.slice(1 - room)}` : value.padEnd(width);
    const text = `${isHere ? "▸" : " "} ${box}${name}`;
    const aside = name.length + DETAIL_CELLS <= room ? [dim(`  ${detail}`)] : [];
    return [isHere ? { text, color: "cyan", bold: true } : { text }, ...aside];
  });
  return isCut ? [...rows, [dim(`  ${index + 1} of ${options.length}`)]] : rows;
}

function renderKeyHints(takesMany: boolean, columns: number): Row {
  const keys = takesMany ? ["Space marks", "Enter saves"] : ["Enter chooses"];
  return joined(
    [...keys, "Esc cancels", "↑↓ move"].map((key) => [dim(key)]),
    columns,
  );
}
