/** Finds the score in what a launch printed: a line of JSON, a METRIC line, or the user's own pattern. */
import { stripVTControlCharacters } from "node:util";
import { unquote } from "../../../shared/config/schemas/fields.ts";

export interface ScoreLine {
  score: number;
  /** The other finite numbers that came with it. */
  metrics: [string, number][];
  feedback: string;
}

export interface Printed extends ScoreLine {
  /** How many scores there were in all. The last one counts. */
  scoreCount: number;
  usesMetricLines?: boolean;
}

const MOST_METRICS = 32;
const METRIC_LINE = /^METRIC\s+([^\s=]+)\s*=\s*(\S*)/;

/**
 * The score, or why there is none. Nothing stands in: a last score that is malformed is not replaced
 * by an earlier one. Once the baseline has shown which form the benchmark uses, `usesMetricLines` holds
 * candidates to it, so that none can outbid the benchmark in the other form.
 */
export function readScore(
  stdout: string,
  metric: string,
  usesMetricLines?: boolean,
): Printed | string {
  const lines = splitLines(stdout);
  const scores = lines.filter(isScoreLine);
  const hasMetricLines = lines.some((line) => METRIC_LINE.test(line));
  if (usesMetricLines ?? (scores.length === 0 && hasMetricLines))
    return readMetricLines(lines, metric);

  const wanted = `it must print a line such as {"score": 1.5} or METRIC ${metric}=1.5, giving ${metric}`;
  const line = scores.at(-1);
  if (lines.length === 0) return `printed nothing: ${wanted}`;
  const fields = parseFields(line ?? "");
  if (!fields?.has("score"))
    return `gave no score: ${wanted}${/NaN|Infinity/.test(line ?? "") ? ", and JSON has no NaN or Infinity" : ""}`;
  const score = unquote(fields.get("score"));
  if (!isNumber(score)) return `gave a "score" for ${metric} that is not a finite number`;
  // A key that is spelt with escapes parses as "score" without being found as text.
  const escaped = scores.filter((each) => !each.includes('"score"')).length;
  return { score, ...extrasIn(fields), scoreCount: stdout.split('"score"').length - 1 + escaped };
}

function isScoreLine(line: string): boolean {
  if (!line.startsWith("{")) return false;
  return parseFields(line)?.has("score") ?? /["']score["']/.test(line);
}

function readMetricLines(lines: string[], metric: string): Printed | string {
  const all = lines.flatMap((line): [string, unknown][] => {
    const [, name, value] = METRIC_LINE.exec(line) ?? [];
    return name ? [[name, unquote(value)]] : [];
  });
  const fields = new Map(all);
  const score = fields.get(metric);
  if (score === undefined)
    return `gave no line METRIC ${metric}=VALUE. score.metric must name one of its METRIC lines`;
  if (!isNumber(score)) return `gave a METRIC ${metric} that is not a finite number`;
  fields.delete(metric);
  const scoreCount = all.filter(([name]) => name === metric).length;
  return {
    score,
    metrics: extrasIn(fields).metrics,
    feedback: "",
    scoreCount,
    usesMetricLines: true,
  };
}

/** Python's way to name a group is taken too. */
export function toRegExp(pattern: string): RegExp {
  return new RegExp(pattern.replaceAll("(?P<", "(?<"), "gm");
}

/** Each number that the pattern finds, with its case if it has one. One that is malformed is NaN. */
export function findMatches(output: string, pattern: string): [name: string, value: number][] {
  const text = stripVTControlCharacters(output).replace(/\r\n?/g, "\n");
  return [...text.matchAll(toRegExp(pattern))].map(({ 1: first, groups }) => {
    const spelled = (groups?.score ?? first ?? "").replace(
      /(?<=^[1-9]\d{0,2}(,\d{3})*),(?=\d{3}\b)/g,
      "",
    );
    const value = unquote(spelled);
    return [groups?.case?.trim() ?? "", isNumber(value) ? value : Number.NaN];
  });
}

/** What the last line holds beside a score, if it is JSON at all. */
export function readExtras(stdout: string): Omit<ScoreLine, "score"> {
  return extrasIn(parseFields(lastLine(stdout)) ?? new Map());
}

function extrasIn(fields: Map<string, unknown>): Omit<ScoreLine, "score"> {
  const feedback = fields.get("feedback");
  const metrics = [...fields].flatMap(([name, value]): [string, number][] =>
    name !== "score" && isNumber(value) ? [[name.slice(0, 80), value]] : [],
  );
  return {
    metrics: metrics.slice(0, MOST_METRICS),
    feedback: typeof feedback === "string" ? feedback : "",
  };
}

export function lastLine(text: string): string {
  return splitLines(text).at(-1) ?? "";
}

function splitLines(text: string): string[] {
  return text.split(/[\r\n]/).flatMap((line) => line.trim() || []);
}

function parseFields(line: string): Map<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(line);
    return typeof value === "object" && value !== null ? new Map(Object.entries(value)) : undefined;
  } catch {
    return undefined;
  }
}

function isNumber(value: unknown): value is number {
  return Number.isFinite(value);
}
