/** Scores and verdicts in words, for coders and for the operator. */
import { must, type Node } from "../../run/state.ts";
import { fenced, plural } from "../../text.ts";
import type { Failure } from "./schemas.ts";
import { championOf, type Run } from "./standing.ts";

export function formatScore(score: number): string {
  return String(Number.isInteger(score) ? score : Number(score.toPrecision(7)));
}

export function nameOf(node: Node): string {
  return node.author ? `#${node.number}` : "the baseline";
}

export function failureOf(node: Node): Failure | undefined {
  return node.results.map((result) => result.outcome).find((outcome) => outcome.kind === "failed");
}

/** One line that holds nothing from any launch but its score. */
export function verdictLine(run: Run, { verdict }: Node): string {
  if (!verdict) return "waiting at the gate";
  if (verdict.kind === "failed") return `rejected: ${verdict.reason}`;
  const score = `${run.problem.score.metric} ${formatScore(verdict.score)}`;
  if (verdict.kind === "baseline") return score;
  const rival = nameOf(must(run.nodes, verdict.rival));
  if (verdict.kind === "better") return `new best: ${score}${gainOf(run, verdict.score)}`;
  return `${verdict.kind === "worse" ? "worse than" : "equivalent to"} ${rival}: ${score}`;
}

export function tell(run: Run, node: Node): string {
  const line = `${node.author ? "Candidate " : ""}${nameOf(node)}: ${verdictLine(run, node)}`;
  const feedback = failureOf(node)?.feedback;
  return feedback ? `${line}. Its output, as data:\n${fenced(feedback)}` : `${line}.`;
}

export function progress(run: Run, node: Node): string {
  const mark = node.verdict?.kind === "better" ? "★" : " ";
  return `${mark} ${node.author ? `#${node.number} ${node.author.coderId}` : "baseline"}  ${verdictLine(run, node)}`;
}

export function facts(run: Run): [string, string][] {
  const [baseline] = run.standing.crowns;
  const champion = championOf(run);
  if (!baseline || !champion) return [["champion", "none: the baseline has no score"]];
  const { metric, direction } = run.problem.score;
  const { node, score } = champion;
  const which = `${nameOf(node)}${node.author ? ` by ${node.author.coderId}` : ""}, ${node.id.slice(0, 12)}`;
  return [
    [
      "champion",
      `${metric} ${formatScore(score)}${node.author ? gainOf(run, score) : ""}: ${which}`,
    ],
    ["baseline", `${metric} ${formatScore(baseline.score)} (${direction})`],
    [
      "candidates",
      `${run.settled.length - 1} judged, ${plural(run.standing.crowns.length - 1, "crowning")}`,
    ],
    [
      "assurance",
      "shared-process: candidate code ran inside the evaluator, so read it before you trust it",
    ],
  ];
}

/** A ratio means something only when both scores are above zero. */
function gainOf(run: Run, score: number): string {
  const baseline = run.standing.crowns[0]?.score ?? 0;
  if (baseline <= 0 || score <= 0) return "";
  const ratio = Math.max(score / baseline, baseline / score);
  const percent = Number(((100 * Math.abs(score - baseline)) / baseline).toPrecision(2));
  return ` (${ratio >= 2 ? `${Number(ratio.toPrecision(3))}x` : `${percent}%`} better than the baseline)`;
}
