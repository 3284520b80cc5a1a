import { unquote } from "../../config/fields.ts";

/** The score on the last line of a benchmark's output, or why there is none. Nothing stands in. */
export function readScore(stdout: string, metric: string): number | string {
  const wanted = `the last line of output must be JSON such as {"score": 1.5}, giving ${metric}`;
  const line =
    stdout
      .trimEnd()
      .split(/[\r\n]/)
      .at(-1) ?? "";
  if (line === "") return `printed nothing: ${wanted}`;
  let value: unknown;
  try {
    value = JSON.parse(line.trim());
  } catch {
    return `gave no score: ${wanted}`;
  }
  if (typeof value !== "object" || value === null || !("score" in value)) {
    return `gave no "score" key: ${wanted}`;
  }
  const score = unquote(value.score);
  if (typeof score === "number" && Number.isFinite(score)) return score;
  return `gave a "score" for ${metric} that is not a finite number`;
}
