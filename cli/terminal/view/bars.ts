/** The rows that stay put: the title, what is being done now, and the status bar. */
import { formatUsd } from "../../../shared/base/money.ts";
import { oneLine, plural } from "../../../shared/base/text.ts";
import type { Attachment } from "../attachment.ts";
import type { Glance } from "../glance.ts";
import type { Session } from "../session.ts";
import { dim, joined, type Row, rowWidth, type Span, spread } from "./row.ts";

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const STEPS = "▁▂▃▄▅▆▇█";
const CLIMB_CELLS = 16;
const METER_CELLS = 8;
const ACTIVITY_CHARS = 40;
export const FRAME_MS = 160;

const endings: Record<string, [mark: string, color: Span["color"]]> = {
  done: ["✓", "green"],
  failed: ["✗", "red"],
  stalled: ["✗", "red"],
  interrupted: ["✗", "red"],
};

export function titleBar({ attachment, setting }: Session, columns: number): Row {
  const { runId, kind } = attachment?.state ?? {};
  const name: Row = [
    { text: "pawl", color: "cyan", bold: true },
    { text: runId ? `  ${runId}` : "", bold: true },
  ];
  const place = setting.server ? URL.parse(setting.server)?.host : undefined;
  const parts = [name, ...[kind?.name, place].map((part) => (part ? [dim(part)] : []))];
  return spread(
    joined(parts, columns),
    [dim("/ commands · PgUp scrolls · Ctrl-C leaves")],
    columns,
  );
}

/** The commands that are under way, and then the run's live attempts. */
export function activityBar({ attachment, pending }: Session, columns: number, nowMs: number): Row {
  const all = [...pending, ...(attachment?.trouble ? [] : (attachment?.glance.activities ?? []))];
  if (all.length === 0) return [];
  const row: Row = [{ text: `${spinnerAt(nowMs)} `, color: "cyan" }];
  for (const [index, activity] of all.entries()) {
    const next = dim(`${index > 0 ? " · " : ""}${oneLine(activity, ACTIVITY_CHARS)}`);
    const more = dim(` +${all.length - index}`);
    if (index > 0 && rowWidth([...row, next, more]) > columns) return [...row, more];
    row.push(next);
  }
  return row;
}

/** One row, or two if the result and the cost would not fit beside the status. */
export function statusBar({ attachment }: Session, columns: number, nowMs: number): Row[] {
  if (!attachment) return [[dim("no run attached")]];
  const { glance } = attachment;
  const status = renderStatus(attachment, nowMs);
  const asking: Row =
    glance.undecidedCount > 0
      ? [{ text: `! ${glance.undecidedCount} to decide`, color: "yellow", bold: true }]
      : [];
  const steps = glance.climb.slice(-CLIMB_CELLS).map((part) => STEPS[Math.round(part * 7)]);
  const result: Row = [
    { text: oneLine(glance.headline, columns), bold: true },
    { text: steps.length > 0 ? ` ${steps.join("")}` : "", color: "green" },
  ];
  const cost = renderCost(glance, columns >= 80);
  const rest = [
    [dim(formatElapsed(attachment, nowMs))],
    [dim(plural(glance.iterations, "iteration"))],
  ];
  const vital = [status, asking, result, cost];
  if (rowWidth(joined(vital, Number.POSITIVE_INFINITY)) <= columns)
    return [joined([...vital, ...rest], columns)];
  return [result, joined([status, asking, cost, ...rest], columns)];
}

function renderStatus(
  { glance: { status }, isLive, state, trouble }: Attachment,
  nowMs: number,
): Row {
  if (trouble && isLive) return [{ text: "! out of reach", color: "yellow" }];
  const pulse = Math.floor(nowMs / 1000) % 2 === 0 ? "●" : "◉";
  const [mark, color] =
    isLive && !state.ending ? ([pulse, "cyan"] as const) : (endings[status] ?? ["■", "yellow"]);
  return [{ text: `${mark} ${status}`, color }];
}

function renderCost(
  { spentNanoUsd: spent, budgetNanoUsd: budget }: Glance,
  hasMeter: boolean,
): Row {
  if (budget <= 0) return [{ text: formatUsd(spent) }];
  const words = { text: `${formatUsd(spent)} of ${formatUsd(budget)}` };
  if (!hasMeter) return [words];
  const cells = Math.min(METER_CELLS, Math.ceil((METER_CELLS * spent) / budget));
  const color = spent > 0.8 * budget ? "yellow" : "cyan";
  return [words, { text: ` ${"▰".repeat(cells)}`, color }, dim("▱".repeat(METER_CELLS - cells))];
}

function formatElapsed({ state: { clock, ending }, isLive }: Attachment, nowMs: number): string {
  const ms = clock.earlierMs + (isLive && !ending ? nowMs : clock.latestMs) - clock.sinceMs;
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const minutes = Math.floor(seconds / 60);
  if (minutes >= 60) return `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
  return minutes > 0 ? `${minutes}m ${seconds % 60}s` : `${seconds}s`;
}

function spinnerAt(nowMs: number): string {
  return SPINNER.charAt(Math.floor(nowMs / FRAME_MS) % SPINNER.length);
}
