/**
 * Two tiers. The gate's own evaluator is then only a proxy, and its champion only the leader. A
 * rationed authority confirms a champion. Each ration also shows how much of the proxy's gains is real.
 */

import { limits } from "../../../shared/base/limits.ts";
import type { Checkpoint } from "../../../shared/run/moves.ts";
import { must } from "../../../shared/run/state.ts";
import type { Outcome } from "../schemas/records.ts";
import { advantage, estimateNoise } from "../statistics/evidence.ts";
import type { Node, Run, Tiers, Types } from "./state.ts";

/** In standard deviations: by how much a predicted gain must clear the noise. */
const CLEARANCE = 2.5;
/** The belief that gains carry over whole, and that only noise is left, is worth this many readings. */
const PRIOR_READINGS = 1;
/** A proxy that has stopped predicting is still believed this far, or nothing would be tried again. */
const LEAST_SLOPE = 0.25;
const MISSES_TO_WARN = 3;

export function startTiers(): Tiers {
  return { spentAtMs: [], tries: new Map(), best: undefined, readings: [] };
}

function bestReading({ kindState, problem }: Run): Tiers["best"] {
  const score = problem.remote?.authority?.currentBest;
  return kindState.tiers.best ?? (score === undefined ? undefined : { node: undefined, score });
}

/** The proxy's gain from the confirmed champion to this crowned node, and its standard error. */
function proxyGain(run: Run, node: Node): { gain: number; error: number } | undefined {
  const crowns = run.kindState.crowns.map((crown) => crown.node);
  const confirmed = bestReading(run)?.node;
  const from = confirmed ? Math.max(0, crowns.indexOf(confirmed)) : 0;
  if (crowns.indexOf(node) <= from) return undefined;
  const { spread } = estimateNoise(run.kindState.jitter);
  let [gain, variance] = [0, 0];
  for (const { verdict, results } of crowns.slice(from + 1, crowns.indexOf(node) + 1)) {
    const duel = results.findLast(({ outcome }) => outcome.kind === "dueled")?.outcome;
    gain += verdict && "lean" in verdict ? (verdict.lean ?? 0) : 0;
    variance += spread ** 2 / Math.max(1, duel?.kind === "dueled" ? duel.pairs.length - 1 : 1);
  }
  return { gain, error: Math.sqrt(variance) };
}

/** A line through the origin: `slope` of a proxy's gain is real, give or take `scatter`. */
export function predictor(run: Run): {
  slope: number;
  scatter: number;
  pairs: number;
  misses: number;
} {
  const { readings } = run.kindState.tiers;
  const pairs = readings.flatMap(({ gains }) => gains ?? []);
  const total = (of: (pair: (typeof pairs)[number]) => number): number =>
    pairs.reduce((sum, pair) => sum + of(pair), 0);
  const prior =
    pairs.length > 0 ? (PRIOR_READINGS * total(({ proxy }) => proxy ** 2)) / pairs.length : 1;
  const slope =
    (prior + total(({ proxy, authority }) => proxy * authority)) /
    (prior + total(({ proxy }) => proxy ** 2));
  const residue = total(({ proxy, authority }) => (authority - slope * proxy) ** 2);
  const noise = 2 * (run.problem.remote?.authority?.noise ?? 0) ** 2;
  const scatter = Math.sqrt(
    Math.max(noise, (PRIOR_READINGS * noise + residue) / (PRIOR_READINGS + pairs.length)),
  );
  const misses =
    readings.length -
    1 -
    readings.findLastIndex(({ ruling }) => ruling === "better" || ruling === "first");
  return { slope, scatter, pairs: pairs.length, misses };
}

export function hasStoppedPredicting(run: Run): boolean {
  return predictor(run).misses >= MISSES_TO_WARN;
}

export function rationsLeft({ kindState, problem }: Run, nowMs: number): number {
  const { perWindow = 0, windowMs = 0 } = problem.remote?.authority ?? {};
  return perWindow - kindState.tiers.spentAtMs.filter((atMs) => nowMs - atMs < windowMs).length;
}

function isWorthARation(run: Run, node: Node): boolean {
  const { tries, readings } = run.kindState.tiers;
  const measured = proxyGain(run, node);
  const isJudged =
    readings.some((reading) => reading.node === node) || run.approvals.declined.has(node);
  if (!measured || isJudged || (tries.get(node.id) ?? 0) >= limits.faultsPerTask) return false;
  const { slope, scatter } = predictor(run);
  // What the authority has already found to be no gain is not counted again.
  const spent = readings.findLast(({ ruling }) => ruling === "level" || ruling === "worse");
  const gain = measured.gain - ((spent && proxyGain(run, spent.node)?.gain) ?? 0);
  return Math.max(slope, LEAST_SLOPE) * gain > CLEARANCE * Math.hypot(scatter, measured.error);
}

/** What the authority should be asked next, if anything. The last ration of several is kept for the run's end. */
export function checkpoint(run: Run, nowMs: number): Checkpoint<Types> | undefined {
  const authority = run.problem.remote?.authority;
  const [baseline] = run.kindState.crowns;
  const leader = run.kindState.crowns.at(-1)?.node;
  if (!authority || !baseline || !leader) return undefined;
  const { isIrreversible, perWindow, name } = authority;
  const { tries, readings } = run.kindState.tiers;
  const step = ({ id: nodeId }: Node): Checkpoint<Types> => ({
    step: { name: "consult", nodeId, once: isIrreversible ? "approved" : "rationed" },
  });
  const left = rationsLeft(run, nowMs);
  // What the operator approved is what is sent, even if another has taken the lead since.
  const [approved] = run.approvals.approved;
  if (approved && run.kindState.deposed.has(approved.id)) return { revoke: approved };
  if (approved) return left > 0 ? step(approved) : undefined;
  if (!isWorthARation(run, leader)) return undefined;
  if (isIrreversible) {
    const doubt = tries.has(leader.id)
      ? " An earlier try ended with no answer, and may have gone through: look before you approve."
      : "";
    return { ask: leader, question: `submit it to ${name}? That cannot be undone.${doubt}` };
  }
  const isEnding = run.closing && run.closing.status !== "paused";
  if (left <= (perWindow > 1 && !isEnding ? 1 : 0)) return undefined;
  const isBaselineDue =
    !bestReading(run) &&
    readings.length === 0 &&
    (tries.get(baseline.node.id) ?? 0) < limits.faultsPerTask;
  return step(isBaselineDue ? baseline.node : leader);
}

export function spendRation({ kindState: { tiers } }: Run, nodeId: string, atMs: number): void {
  tiers.spentAtMs.push(atMs);
  tiers.tries.set(nodeId, (tiers.tries.get(nodeId) ?? 0) + 1);
}

/** A leader that the authority finds clearly worse is deposed, so that coders go back to what is confirmed. */
export function learnFromAuthority(
  run: Run,
  { nodeId, score, failure }: Outcome & { kind: "consulted" },
): void {
  const { kindState, problem } = run;
  const node = must(run.nodes, nodeId);
  const best = bestReading(run);
  const gain =
    score === undefined || !best
      ? undefined
      : advantage(score, best.score, problem.score.direction);
  const noise = Math.SQRT2 * (problem.remote?.authority?.noise ?? 0);
  const compared =
    gain === undefined ? "first" : gain > noise ? "better" : gain < -2 * noise ? "worse" : "level";
  const ruling = failure ? "worse" : compared;
  const proxy = best?.node && proxyGain(run, node)?.gain;
  const gains = proxy === undefined || gain === undefined ? undefined : { proxy, authority: gain };
  kindState.tiers.readings.push({ node, score, ruling, gains });
  if (score !== undefined && (ruling === "first" || ruling === "better"))
    kindState.tiers.best = { node, score };

  // The user's own figure may be far ahead of a run that is making good progress towards it.
  if (ruling !== "worse" || !node.author || !(failure ?? best?.node)) return;
  const reason = failure
    ? "the authority refused it"
    : "the authority found it worse than the confirmed champion";
  const kept = Math.max(
    0,
    kindState.crowns.findIndex((crown) => crown.node === best?.node),
  );
  for (const crown of kindState.crowns.splice(kept + 1)) {
    const own = crown.node === node;
    const lapse = {
      kind: "failed",
      stage: "benchmark",
      cause: "threshold",
      output: (own && failure?.output) || "",
      feedback: "",
    } as const;
    kindState.deposed.set(crown.node.id, {
      ...lapse,
      reason: own ? reason : `it stood or fell with #${node.number}, and ${reason}`,
    });
  }
  kindState.lead = undefined;
}
