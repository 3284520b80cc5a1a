/**
 * Scores as SVG: a dot for each, and a staircase through the crowned ones. Every position is a
 * percentage, so the chart fits any width while its text and dots keep their size.
 */
import { type Html, html } from "../base/html.ts";
import { hrefTo } from "./widgets.ts";

export interface Point {
  id: string;
  label: string;
  x: number;
  y: number;
  interval: { low: number; high: number } | undefined;
  isCrowned: boolean;
}

export interface Chart {
  title: string;
  /** In the order of `x`. */
  points: Point[];
  xEnd: number;
  xTicks: number[];
  formatX(x: number): string;
}

interface Scale {
  at(value: number): number;
  ticks: number[];
  isLog: boolean;
}

/** Scores that span more than this factor are drawn on a log scale. */
const LOG_RATIO = 20;
/** With more points than this, the uncrowned ones are one path, with no links or whiskers. */
const MOST_LINKS = 300;

export function chart({ title, points, xEnd, xTicks, formatX }: Chart): Html {
  const scale = chooseScale(points);
  const across = (x: number): number => rounded((100 * x) / (xEnd || 1));
  const down = (y: number): number => rounded(Math.min(100, Math.max(0, 100 - 100 * scale.at(y))));
  const crowned = points.filter(({ isCrowned }) => isCrowned);
  const isCrowded = points.length > MOST_LINKS;
  const linked = isCrowded ? crowned.slice(-MOST_LINKS) : points;
  const stairs = crowned
    .map(({ x, y }, index) => (index ? `H${across(x)}V${down(y)}` : `M${across(x)} ${down(y)}`))
    .join("");
  const whiskers = linked.map(({ x, interval }) =>
    interval ? `M${across(x)} ${down(interval.low)}V${down(interval.high)}` : "",
  );
  const speck = ({ x, y }: Point): string =>
    `M${Math.round(2 * across(x)) / 2} ${Math.round(down(y))}h0`;
  const crowd = new Set(isCrowded ? points.map(speck) : []);
  const dot = ({ id, label, x, y, isCrowned }: Point): Html =>
    html`<a href="${hrefTo(id)}" tabindex="-1"><title>${label}</title><circle class="${isCrowned ? "crown" : "dot"}" cx="${across(x)}%" cy="${down(y)}%" r="${isCrowned ? 5.5 : 3.5}"/></a>`;
  return html`<figure class="chart"><figcaption>${title}${scale.isLog ? html` <small>log scale</small>` : ""}</figcaption>
<svg aria-hidden="true">
${scale.ticks.map((y) => html`<line class="grid" x2="100%" y1="${down(y)}%" y2="${down(y)}%"/><text x="-10" y="${down(y)}%" dy="4" text-anchor="end">${formatTick(y)}</text>`)}
${xTicks.map((x) => html`<text x="${across(x)}%" y="100%" dy="22" text-anchor="middle">${formatX(x)}</text>`)}
<line class="axis" x2="100%" y1="100%" y2="100%"/>
<svg viewBox="0 0 100 100" preserveAspectRatio="none">
${stairs ? html`<path class="area" d="${stairs}H100V100H${across(crowned[0]?.x ?? 0)}Z"/>` : ""}
<path class="crowd" d="${[...crowd].join("")}"/><path class="whisker" d="${whiskers.join("")}"/>
${stairs ? html`<path class="stairs" d="${stairs}H100"/>` : ""}</svg>
${linked.toSorted((a, b) => Number(a.isCrowned) - Number(b.isCrowned)).map(dot)}
</svg></figure>`;
}

/** A few round numbers between the two. */
export function chooseTicks(low: number, high: number, leastStep = 0): number[] {
  const rough = (high - low) / 6;
  if (!(rough > 0 && Number.isFinite(rough))) return [low];
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max(leastStep, power * ([1, 2, 5].find((n) => n * power >= rough) ?? 10));
  const first = Math.ceil(low / step);
  return Array.from({ length: 7 }, (_, index) => (first + index) * step).filter((x) => x <= high);
}

function chooseScale(points: Point[]): Scale {
  const scores = points.map(({ y }) => y);
  const least = scores.reduce((a, b) => Math.min(a, b));
  const most = scores.reduce((a, b) => Math.max(a, b));
  const isLog = least > 0 && most / least > LOG_RATIO;
  const warp = (y: number): number => (isLog ? Math.log10(Math.max(y, Number.MIN_VALUE)) : y);
  const room = 0.12 * (warp(most) - warp(least)) || 0.1 * Math.abs(most) || 1;
  const [low, high] = [warp(least) - room, warp(most) + room];
  const decades = chooseTicks(low, high, 1).map((power) => 10 ** power);
  const thirds = [0.1 * (decades[0] ?? 1), ...decades].flatMap((y) => [y, 3 * y]);
  return {
    at: (y) => (warp(y) - low) / (high - low),
    ticks: isLog
      ? (high - low < 3 ? thirds : decades).filter((y) => low <= warp(y) && warp(y) <= high)
      : chooseTicks(low, high),
    isLog,
  };
}

function formatTick(value: number): string {
  const size = Math.abs(value);
  const short = Number(value.toPrecision(7));
  return size >= 1e7 || (size > 0 && size < 1e-4) ? short.toExponential() : String(short);
}

function rounded(percent: number): number {
  return Math.round(10 * percent) / 10;
}
