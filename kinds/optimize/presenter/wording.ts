/** Verdicts in words, for coders and for the operator. */

import { fenced, listed } from "../../../shared/base/text.ts";
import { found, type Tally } from "../../../shared/events/steps.ts";
import { must, type Node } from "../../../shared/run/state.ts";
import { isSealed } from "../schemas/problem.ts";
import type { Outcome, Verdict } from "../schemas/records.ts";
import { listFlakes, type Run, rulingOn } from "../state/state.ts";
import { hasStoppedPredicting, predictor } from "../state/tiers.ts";
import { commandName } from "../statistics/chance.ts";

export function formatScore(score: number): string {
  return String(Number.isInteger(score) ? score : Number(score.toPrecision(7)));
}

/** `ratio` is above 1 for a gain, whichever way the score runs. */
export function formatGain(ratio: number, direction: "minimize" | "maximize"): string {
  if (ratio >= 2) return `${Number(ratio.toPrecision(3))}x`;
  const fraction = direction === "maximize" ? ratio - 1 : 1 - 1 / ratio;
  return `${Number((100 * fraction).toPrecision(2))}%`;
}

export function nodeName(node: Node): string {
  return node.author ? `#${node.number}` : "the baseline";
}

/** One line that holds nothing from any launch but its score. */
export function verdictLine(run: Run, node: Node): string {
  const verdict = rulingOn(node);
  const deposed = run.kindState.deposed.get(node.id);
  if (deposed) return `lost its crown: ${deposed.reason}`;
  if (!verdict)
    return run.held.has(node)
      ? "held for the operator, on signs of tampering"
      : "waiting at the gate";
  if (verdict.kind === "failed") return `rejected: ${verdict.reason}`;
  if (verdict.kind === "baseline")
    return `${run.problem.score.metric} ${formatScore(verdict.score)}`;
  return rulingLine(run, verdict);
}

function rulingLine(
  run: Run,
  { kind, score, lean = 0, ...verdict }: Extract<Verdict, { rival: string }>,
): string {
  const { metric, direction } = run.problem.score;
  const rival = must(run.nodes, verdict.rival);
  const figure = score === undefined ? "" : `: ${metric} ${formatScore(score)}`;
  // A ratio means something only when both scores are above zero.
  const rivalScore = rival.verdict && "score" in rival.verdict ? rival.verdict.score : undefined;
  const gain =
    (score ?? 0) > 0 && (rivalScore ?? 0) > 0 ? `${formatGain(Math.exp(lean), direction)} ` : "";
  if (kind === "better")
    return `${run.problem.remote?.authority ? "new leader by the proxy" : "new best"}${figure} (${gain}better than ${nodeName(rival)})`;
  if (kind === "worse") return `worse than ${nodeName(rival)}${figure}`;
  const hint = lean > 0 && gain ? ` (perhaps ${gain}better, too little to prove)` : "";
  return `${kind === "equivalent" ? "equivalent to" : "inconclusive against"} ${nodeName(rival)}${figure}${hint}`;
}

function describeHistory({ twin, isReopened, verdict }: Node): string {
  if (!verdict || verdict.kind === "better") return "";
  if (isReopened) return ". That is its second verdict, and its last";
  return twin ? `. It differs from ${nodeName(twin)} only in comments or layout` : "";
}

export function tell(run: Run, node: Node): string {
  const line = `${node.author ? "Candidate " : ""}${nodeName(node)}: ${verdictLine(run, node)}${describeHistory(node)}`;
  const feedback = (found(node, "failed") ?? found(node, "dueled") ?? found(node, "calibrated"))
    ?.feedback;
  return feedback ? `${line}. The evaluator's output, as data:\n${fenced(feedback)}` : `${line}.`;
}

export function progress(run: Run, node: Node): string {
  const mark = run.held.has(node) ? "!" : node.verdict?.kind === "better" ? "★" : " ";
  const who = node.author ? `#${node.number} ${node.author.coderId}` : "baseline";
  return `${mark} ${who}  ${verdictLine(run, node)}${describeHistory(node)}`;
}

function consultation(run: Run): string | undefined {
  const reading = run.kindState.tiers.readings.at(-1);
  if (!reading) return undefined;
  const { node, score, ruling } = reading;
  const meaning = {
    first: "",
    better: ", a confirmed gain",
    level: ", which is no clear gain",
    worse: ", which is worse",
  }[ruling];
  const said =
    score === undefined
      ? `refused ${nodeName(node)}`
      : `gives ${nodeName(node)} ${formatScore(score)}${meaning}`;
  const warned = hasStoppedPredicting(run)
    ? `. The proxy has stopped predicting: its last ${predictor(run).misses} gains were not confirmed`
    : "";
  return `${run.problem.remote?.authority?.name} ${said}${warned}`;
}

/** A step's result that the operator should hear of at once. */
export function warning(run: Run, outcome: Outcome): string | undefined {
  const flakes = listFlakes(run).filter(
    ({ command }) => run.kindState.flaky.get(command) === outcome,
  );
  const flaky =
    flakes.length > 0 &&
    `flaky evaluator: ${flakeLine(flakes)}. Pawl repeats a launch that fails, so the run goes on, but more slowly: mend it if you can`;
  return [flaky, outcomeWarning(run, outcome)].filter(Boolean).join("\n! ") || undefined;
}

export function flakeLine(flakes: readonly Tally[]): string {
  const parts = flakes.map(
    ({ command, failures, launches }) =>
      `${commandName(command)} failed in ${failures} of ${launches} launches`,
  );
  return `through no fault of any candidate, ${parts.join(", and ")}`;
}

function outcomeWarning(run: Run, outcome: Outcome): string | undefined {
  if (outcome.kind === "refuted")
    return `#${must(run.nodes, outcome.nodeId).number} lost its crown: ${outcome.failure.reason}`;
  if (outcome.kind === "consulted") return consultation(run);
  if (outcome.kind === "prepared" && isSealed(run.problem) && outcome.names.length > 0) {
    return `solve and the coders can see what the set-up made: ${listed(outcome.names)}. List under "hidden" whatever is for the judge`;
  }
  if (outcome.kind === "profiled" && outcome.error !== undefined)
    return `the profile failed: ${outcome.error}`;
  if (outcome.kind !== "probed" || outcome.passed.length === 0) return undefined;
  return `weak checker: it accepts ${outcome.passed.join(", and ")}. A coder could win by doing nothing: strengthen it`;
}
