import { unquote } from "../../../shared/config/schemas/fields.ts";

export interface ScoreLine {
  score: number;
  /** The line's other finite numbers. */
  metrics: [string, number][];
  feedback: string;
}

const MOST_METRICS = 32;

/** The score on the last line of a launch's output, or why there is none. Nothing stands in. */
export function readScore(stdout: string, metric: string): ScoreLine | string {
  const wanted = `the last line of output must be JSON such as {"score": 1.5}, giving ${metric}`;
  const line = lastLine(stdout);
  if (line === "") return `printed nothing: ${wanted}`;
  const fields = parseFields(line);
  if (!fields)
    return `gave no score: ${wanted}${/NaN|Infinity/.test(line) ? ", and JSON has no NaN or Infinity" : ""}`;
  if (!fields.has("score")) return `gave no "score" key: ${wanted}`;
  const score = unquote(fields.get("score"));
  if (!isNumber(score)) return `gave a "score" for ${metric} that is not a finite number`;
  return { score, ...readExtras(stdout) };
}

/** What the last line holds beside a score, if it is JSON at all. */
export function readExtras(stdout: string): Omit<ScoreLine, "score"> {
  const fields = parseFields(lastLine(stdout)) ?? new Map<string, unknown>();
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
  return (
    text
      .trimEnd()
      .split(/[\r\n]/)
      .at(-1)
      ?.trim() ?? ""
  );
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
