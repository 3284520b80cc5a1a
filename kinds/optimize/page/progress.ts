/** An `optimize` run's scores, against time and against dollars. */

import { type Html, html } from "../../../shared/base/html.ts";
import { formatUsd } from "../../../shared/base/money.ts";
import { chart, chooseTicks, type Point } from "../../../shared/page/chart.ts";
import type { View } from "../../../shared/page/view.ts";
import { formatCount, hint } from "../../../shared/page/widgets.ts";
import { totalCharged } from "../../../shared/run/spend.ts";
import { found } from "../../../shared/run/work.ts";
import { formatScore, nodeName } from "../presenter/wording.ts";
import type { Node, Types } from "../state/state.ts";
import { confidenceInterval } from "../statistics/evidence.ts";
import { nodeAnchor, nodeScore } from "./candidates.ts";

const UNITS: [name: string, ms: number][] = [
  ["h", 3_600_000],
  ["min", 60_000],
  ["s", 1_000],
];

export function progress({ state, history }: View<Types>): Html {
  const crowned = new Set(state.kindState.crowns.map(({ node }) => node));
  const scored = state.settled.flatMap((node, order) => {
    const [y, used] = [nodeScore(node), history.settled.get(node.id)];
    if (y === undefined || !used) return [];
    const point = { id: nodeAnchor(node), label: `${nodeName(node)}: ${formatScore(y)}`, y };
    return {
      ...point,
      ...used,
      order,
      interval: scoreInterval(node),
      isCrowned: crowned.has(node),
    };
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
    xTicks: chooseTicks(0, history.elapsedMs / unitMs).map((count) => count * unitMs),
    formatX: (ms) => `${Number((ms / unitMs).toPrecision(3))} ${unit}`,
  });
  // A forfeited call that is settled late lowers the total.
  const spent = scored.reduce((a, { nanoUsd }) => Math.max(a, nanoUsd), totalCharged(state.spend));
  const xEnd = spent || state.settled.length - 1;
  const byCost = chart({
    title: `${metric} against ${spent ? "dollars" : "candidates, as nothing was spent"}`,
    points: against(spent ? "nanoUsd" : "order"),
    xEnd,
    xTicks: chooseTicks(0, xEnd, spent ? 100_000 : 1),
    formatX: spent ? formatUsd : formatCount,
  });
  const whiskers = scored.some(({ interval }) => interval)
    ? " A whisker is the 95% interval of a candidate's own launches. These launches chose the champion, so the certificate makes fresh ones, and its scores may differ."
    : "";
  return html`<div class="charts">${byTime}${byCost}</div>
${hint(`The line joins the crowned candidates, which are the large dots. One that failed, or was screened out, has no score.${whiskers}`)}`;
}

/** A duel's first pair only screens, and is never reported. */
function scoreInterval(node: Node): Point["interval"] {
  const scores = (found(node, "dueled")?.pairs ?? []).slice(1).map(({ challenger }) => challenger);
  return new Set(scores).size > 1 ? confidenceInterval(scores) : undefined;
}
