/** An `optimize` run's scores, against time and against dollars. */
import { type Html, html } from "../../../html.ts";
import { formatUsd } from "../../../money.ts";
import { chart, type Point, ticksOf } from "../../../page/chart.ts";
import type { View } from "../../../page/view.ts";
import { formatCount, hint } from "../../../page/widgets.ts";
import { totalCharged } from "../../../run/spend.ts";
import type { Node } from "../../../run/state.ts";
import { found } from "../../steps.ts";
import { intervalOf } from "../evidence.ts";
import type { Run } from "../standing.ts";
import { formatScore, nameOf } from "../wording.ts";
import { anchorOf, scoreOf } from "./candidates.ts";

const UNITS: [name: string, ms: number][] = [
  ["h", 3_600_000],
  ["min", 60_000],
  ["s", 1_000],
];

export function progress({ state, history }: View<Run>): Html {
  const crowned = new Set(state.standing.crowns.map(({ node }) => node));
  const scored = state.settled.flatMap((node, order) => {
    const [y, used] = [scoreOf(node), history.settled.get(node.id)];
    if (y === undefined || !used) return [];
    const point = { id: anchorOf(node), label: `${nameOf(node)}: ${formatScore(y)}`, y };
    return { ...point, ...used, order, interval: spreadOf(node), isCrowned: crowned.has(node) };
  });
  if (scored.length === 0) return hint("Nothing has a score yet.");
  const against = (key: "elapsedMs" | "nanoUsd" | "order"): Point[] =>
    scored.map((point) => ({ ...point, x: point[key] }));
  const { metric } = state.problem.score;
  const [unit, unitMs] = UNITS.find(([, ms]) => history.elapsedMs >= 3 * ms) ?? ["s", 1_000];
  const byTime = chart({
    title: `${metric} against time`,
    points: against("elapsedMs"),
    xEnd: history.elapsedMs,
    xTicks: ticksOf(0, history.elapsedMs / unitMs).map((count) => count * unitMs),
    formatX: (ms) => `${Number((ms / unitMs).toPrecision(3))} ${unit}`,
  });
  // A forfeited call that is settled late lowers the total.
  const spent = scored.reduce((a, { nanoUsd }) => Math.max(a, nanoUsd), totalCharged(state.spend));
  const xEnd = spent || state.settled.length - 1;
  const byCost = chart({
    title: `${metric} against ${spent ? "dollars" : "candidates, as nothing was spent"}`,
    points: against(spent ? "nanoUsd" : "order"),
    xEnd,
    xTicks: ticksOf(0, xEnd, spent ? 100_000 : 1),
    formatX: spent ? formatUsd : formatCount,
  });
  const whiskers = scored.some(({ interval }) => interval)
    ? " A whisker is the 95% interval of a candidate's own launches. These launches chose the champion, so the certificate makes fresh ones, and its scores may differ."
    : "";
  return html`<div class="charts">${byTime}${byCost}</div>
${hint(`The line joins the crowned candidates, which are the large dots. One that failed, or was screened out, has no score.${whiskers}`)}`;
}

/** A duel's first pair only screens, and is never reported. */
function spreadOf(node: Node): Point["interval"] {
  const scores = (found(node, "dueled")?.pairs ?? []).slice(1).map(({ challenger }) => challenger);
  return new Set(scores).size > 1 ? intervalOf(scores) : undefined;
}
