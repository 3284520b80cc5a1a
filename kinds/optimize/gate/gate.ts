/**
 * A node's way through the gate: build, check, then a duel with the champion. The baseline is set up
 * and measured instead. Each move follows from the results so far, so any of them can be resumed.
 */

import { withOperatorReason } from "../../../shared/run/approvals.ts";
import type { Move } from "../../../shared/run/moves.ts";
import { must } from "../../../shared/run/state.ts";
import { found } from "../../../shared/run/work.ts";
import type { Feedback, Outcome, Step, Verdict } from "../schemas/records.ts";
import {
  baselineNode,
  findChampion,
  findResult,
  foundSinceBuild,
  hasCoders,
  isRehearsal,
  lacksCheck,
  type Node,
  type Run,
  type Types,
} from "../state/state.ts";
import { mayBeChance } from "../statistics/chance.ts";
import { advantage } from "../statistics/evidence.ts";
import { RECHECK_MS } from "../steps/step-input.ts";

/** About what a winner's duel takes. */
const DUEL_LAUNCHES = 20;
/** Coders wait for a profile only if a launch is quicker than this. */
const PROFILE_WAIT_MS = 10_000;

export function nextMove(run: Run, node: Node): Move<Types> {
  const last = node.results.at(-1)?.outcome;
  if (last?.kind === "failed") {
    return {
      verdict: { kind: "failed", stage: last.stage, cause: last.cause, reason: last.reason },
    };
  }
  if (last?.kind === "suspect" && node.decision !== "approved") {
    if (!node.decision) return { hold: last.evidence };
    const reason = withOperatorReason(
      "it was suspected of tampering, and the operator agreed",
      node.decisionReason,
    );
    return { verdict: { kind: "failed", stage: last.stage, cause: "tampering", reason } };
  }
  if (last?.kind === "calibrated")
    return { verdict: { kind: "baseline", score: last.figures.score } };
  const duel = foundSinceBuild(node, "dueled");
  const verdict = duel && duelVerdict(run, duel);
  if (!verdict) return { step: { name: nextStep(run, node), nodeId: node.id } };
  const name = stepAfterDuel(run, node, verdict);
  return name ? { step: { name, nodeId: node.id } } : { verdict };
}

function nextStep(run: Run, node: Node): Step["name"] {
  const { problem } = run;
  const { setup, build } = problem.entrypoints;
  const isBaseline = node.id === problem.trees.baseline;
  if (isBaseline && setup && !found(node, "prepared")) return "setup";
  if (build && !found(node, "built")) return "build";
  if (lacksCheck(run, node) && !duelsFirst(run)) return "check";
  return isBaseline ? "calibrate" : "duel";
}

/**
 * An incremental build may be stale, or hold what an earlier candidate left. So a winner is built from
 * nothing, and goes through the gate again unless that makes the very same files.
 */
function stepAfterDuel(run: Run, node: Node, { kind }: Verdict): Step["name"] | undefined {
  if (kind === "better" && found(node, "built")?.isIncremental) return "build";
  return kind !== "worse" && lacksCheck(run, node) ? "check" : undefined;
}

/** Most candidates lose, and a slow test suite takes longer to say nothing of that than a whole duel does. */
function duelsFirst(run: Run): boolean {
  const checkMs = found(baselineNode(run), "checked")?.costMs ?? 0;
  const launchMs = findChampion(run)?.figures.costMs ?? Number.POSITIVE_INFINITY;
  return checkMs > RECHECK_MS.real && checkMs > DUEL_LAUNCHES * launchMs && !run.problem.remote;
}

/** The trees of the set-up, and the builds of the nodes that may yet be launched. */
export function neededArtifacts(run: Run): string[] {
  const { crowns, deposed } = run.kindState;
  const { tree, visible } = found(baselineNode(run), "prepared") ?? {};
  const nodes = [
    ...crowns.map(({ node }) => node),
    ...deposed.keys().map((id) => must(run.nodes, id)),
    ...run.unsettled,
    ...run.held,
  ];
  return [tree, visible, ...nodes.map((node) => found(node, "built")?.tree)].flatMap(
    (each) => each ?? [],
  );
}

/** Undefined if the champion has changed in a way that calls for another duel. */
function duelVerdict(
  run: Run,
  { ruling, rival, figures, lean }: Outcome & { kind: "dueled" },
): Verdict | undefined {
  const champion = findChampion(run);
  const score = figures?.score;
  const stillStands = ruling !== "better" && !run.kindState.deposed.has(rival);
  if (rival === champion?.node.id || stillStands) return { kind: ruling, rival, score, lean };
  if (!champion?.figures.isExact || !figures?.isExact) return undefined;
  const ahead = advantage(figures.score, champion.figures.score, run.problem.score.direction);
  const kind = ahead > 0 ? "better" : ahead < 0 ? "worse" : "equivalent";
  return { kind, rival: champion.node.id, score, ...(ahead > 0 && { lean: ahead }) };
}

export function isInDoubt(_: Run, node: Node): boolean {
  const verdict = node.verdict;
  if (!verdict || !node.author) return false;
  if (found(node, "built")?.isIncremental) return true;
  if (verdict.kind === "failed") return mayBeChance(verdict);
  // A noisy score that lost on the screening pair has no figure, and one stall would have been enough.
  const isScreenedOut = verdict.kind === "worse" && verdict.score === undefined;
  return verdict.kind === "inconclusive" || isScreenedOut;
}

export function followUp(run: Run): Step | undefined {
  return run.closing ? certificateStep(run) : preparationStep(run);
}

export function mustCodersWait(run: Run): boolean {
  const name = preparationStep(run)?.name;
  const launchMs = findChampion(run)?.figures.costMs ?? 0;
  return name === "probe" || (name === "profile" && launchMs < PROFILE_WAIT_MS);
}

/** A step that the champion needs for coders to build on it. */
function preparationStep(run: Run): Step | undefined {
  const node = findChampion(run)?.node;
  if (!node) return undefined;
  const isBaseline = node.id === run.problem.trees.baseline;
  if (isBaseline && !found(node, "probed")) return { name: "probe", nodeId: node.id };
  const isProfiled =
    run.problem.entrypoints.profile ??
    (!isRehearsal(run) && hasCoders(run) && run.problem.trees.profiler);
  if (isProfiled && !found(node, "profiled")) return { name: "profile", nodeId: node.id };
  return undefined;
}

/** A run that has crowned a candidate ends with a certificate for it. */
function certificateStep(run: Run): Step | undefined {
  const node = findResult(run)?.node;
  if (!node?.author || found(node, "certified")) return undefined;
  return { name: "certify", nodeId: node.id };
}

export function feedback(run: Run, node: Node): Feedback {
  const { number, verdict, isReopened, twin } = node;
  const { metric, direction } = run.problem.score;
  const rival = verdict && "rival" in verdict ? must(run.nodes, verdict.rival) : undefined;
  const rivalScore = rival?.verdict?.kind === "failed" ? undefined : rival?.verdict?.score;
  const latest = found(node, "failed") ?? found(node, "dueled") ?? found(node, "calibrated");
  return {
    number,
    verdict,
    isReopened,
    isHeld: run.held.has(node),
    deposedFor: run.kindState.deposed.get(node.id)?.reason,
    rival: rival && { number: rival.number, score: rivalScore },
    screening: screeningAdvantage(run, node),
    twin: twin && { number: twin.number },
    score: { metric, direction },
    isProxy: run.problem.remote?.authority !== undefined,
    output: latest?.feedback,
  };
}

function screeningAdvantage({ problem }: Run, node: Node): number | undefined {
  const { figures, pairs = [] } = found(node, "dueled") ?? {};
  const [first] = pairs;
  if (figures || !first || first.challenger <= 0 || first.champion <= 0) return undefined;
  return advantage(first.challenger, first.champion, problem.score.direction);
}
