/** STAR's records of a run and its designs, with its metrics, under STAR's own names. */
import { toUsd } from "../../../shared/base/money.ts";
import { chargedTo } from "../../../shared/run/spend.ts";
import { isRepeat } from "../gate/validator.ts";
import { findPromoted } from "../planner/assign.ts";
import { frontRunner } from "../planner/endings.ts";
import { OVERRIDES } from "../planner/overrides.ts";
import type { Rejection, Veto } from "../schemas/records.ts";
import { branchSeconds, type Cost, totalCost } from "../state/accounts.ts";
import { aggregateFor, listScorings } from "../state/aggregate.ts";
import { citedSources, listEvidence } from "../state/citations.ts";
import { overlap } from "../state/planners.ts";
import {
  configurationHash,
  type Design,
  designState,
  findDesign,
  findSnapshot,
  type Run,
} from "../state/state.ts";

export interface Metrics {
  seconds: number;
  tokens: number;
  output_tokens: number;
  usd: number;
  branches: Record<string, Cost & { seconds: number }>;
  by_state: Record<string, number>;
  sources: number;
  /** The mean distance between two designs' sets of sources, from 0 to 1. */
  source_diversity: number | null;
  citation_failures: number;
  /** Snapshots with a fault in their evidence, and those that repeated a hypothesis. */
  evidence_defects: number;
  duplicates: number;
  /** The share of scores whose five reviewers were within a point, and their mean range. */
  reviewer_agreement: number | null;
  reviewer_disagreement: number | null;
  vetoes: Record<string, number>;
  deterministic_veto_rate: number | null;
  valid_rate: number | null;
  /** The share that met the thresholds. Null in a run with no reviewers. */
  accepted_rate: number | null;
  promotion_rate: number | null;
  repeated_research_rate: number | null;
  /** Those that reviewers named in the design that was put forward. */
  unresolved_risks: number | null;
  human_override_rate: number | null;
  human_corrections: number;
  implementation_rework: number;
  implementation_rejection_rate: number | null;
}

const EVIDENCE_CHECKS = [
  "citations_resolve",
  "claims_have_evidence",
  "inferences_labelled",
  "contrary_evidence",
];

const share = (part: number, whole: number): number | null => (whole === 0 ? null : part / whole);
const meanOf = (values: number[]): number | null =>
  share(
    values.reduce((sum, value) => sum + value, 0),
    values.length,
  );
const tally = (keys: string[]): Record<string, number> =>
  Object.fromEntries([...Map.groupBy(keys, (key) => key)].map(([key, all]) => [key, all.length]));

function listVetoes({ nodes }: Design): Veto[] {
  return nodes.flatMap(({ verdict }) => (verdict && "vetoes" in verdict ? verdict.vetoes : []));
}

export function computeMetrics(run: Run): Metrics {
  const { accounts, records } = run.kindState;
  const designs = [...run.kindState.designs.values()];
  const rate = (test: (design: Design) => unknown): number | null =>
    share(designs.filter(test).length, designs.length);
  const snapshots = designs.flatMap(({ nodes }) =>
    nodes.flatMap((node) => findSnapshot(node) ?? []),
  );
  const failing = (...names: string[]): number =>
    snapshots.filter(({ findings }) => findings.some(({ check }) => names.includes(check))).length;
  const cited = designs.flatMap(({ nodes }) =>
    nodes.length > 0 ? citedSources(findSnapshot(nodes.at(-1))?.proposal) : [],
  );
  const ranges = designs.flatMap((design) =>
    Object.values(aggregateFor(design)?.disagreement ?? {}),
  );
  const said = (...statuses: string[]): typeof records =>
    records.filter(({ status }) => statuses.includes(status));
  const promoted = findPromoted(run);
  const chosen = (promoted ?? frontRunner(run))?.nodes.at(-1);
  const { earlierMs, sinceMs, latestMs } = run.clock;
  return {
    seconds: (earlierMs + latestMs - sinceMs) / 1000,
    tokens: chargedTo(run.spend, "run").tokens,
    output_tokens: totalCost(accounts, () => true).output_tokens,
    usd: toUsd(chargedTo(run.spend, "run").nanoUsd),
    branches: Object.fromEntries(
      designs.map(({ id }) => [
        id,
        {
          ...totalCost(accounts, ({ design, isReview }) => design === id && !isReview),
          seconds: branchSeconds(accounts, id),
        },
      ]),
    ),
    by_state: tally(designs.map((design) => designState(run, design))),
    sources: new Set(cited.flatMap((sources) => [...sources])).size,
    source_diversity: meanOf(
      cited.flatMap((a, index) => cited.slice(index + 1).map((b) => 1 - overlap(a, b))),
    ),
    citation_failures: failing("citations_resolve"),
    evidence_defects: failing(...EVIDENCE_CHECKS),
    duplicates: failing("not_duplicate"),
    reviewer_agreement: share(ranges.filter((range) => range <= 1).length, ranges.length),
    reviewer_disagreement: meanOf(ranges),
    vetoes: tally(designs.flatMap(listVetoes).map(({ code }) => code)),
    deterministic_veto_rate: rate((design) =>
      listVetoes(design).some(({ by }) => by === "validator" || by === "gate"),
    ),
    valid_rate: rate(({ nodes }) => nodes.at(-1)?.verdict?.kind === "evaluated"),
    accepted_rate: run.problem.method.hasReviewers ? rate(isAccepted) : null,
    promotion_rate: rate((design) => design === promoted),
    repeated_research_rate: rate((design) => {
      const proposal = findSnapshot(design.nodes.at(-1))?.proposal;
      return proposal && run.problem.earlier.some((each) => isRepeat(each, proposal));
    }),
    unresolved_risks: chosen ? listScorings(chosen).flatMap(({ risks }) => risks).length : null,
    human_override_rate: rate(({ id }) =>
      said(...OVERRIDES, "declined").some(({ subject }) => subject === id),
    ),
    human_corrections: said("correction").length,
    implementation_rework: said("rework").length,
    implementation_rejection_rate: promoted ? Number(said("rejection").length > 0) : null,
  };
}

function isAccepted({ nodes }: Design): boolean {
  const verdict = nodes.at(-1)?.verdict;
  return verdict?.kind === "evaluated" && verdict.recommendation === "promote";
}

export function runRecord(run: Run): object {
  const { runId, problem, settings, ending, kindState } = run;
  const { method } = problem;
  const { run: cap, wallMs } = settings.budgets;
  return {
    id: runId,
    project: problem.project,
    question: problem.question,
    status: ending?.status ?? "running",
    source_node: problem.sourceNode,
    repository_commit: problem.commit ?? null,
    created_at: kindState.runLog[0]?.timestamp,
    budget: {
      wall_clock_seconds: wallMs ? wallMs / 1000 : null,
      tokens: cap.tokens ?? null,
      usd: toUsd(cap.nanoUsd),
      max_candidates: method.maxCandidates,
      max_active_branches: method.maxActive,
      max_depth: method.maxDepth,
    },
    planner: { strategy: method.planner, configuration_hash: configurationHash(problem) },
    thresholds: method.thresholds,
    candidate_ids: [...kindState.designs.keys()],
    promoted_candidate: findPromoted(run)?.id ?? null,
    metrics: computeMetrics(run),
    stop_reason: ending?.reason ?? null,
    candidates: [...kindState.designs.values()].map((design) => designRecord(run, design)),
  };
}

function designRecord(run: Run, design: Design): object {
  const node = design.nodes.at(-1);
  const proposal = findSnapshot(node)?.proposal;
  return {
    id: design.id,
    run_id: run.runId,
    parent_ids: design.parents.map((parent) => findDesign(run, parent)?.id),
    branch: design.branch,
    state: designState(run, design),
    snapshot: node?.id ?? null,
    title: proposal?.title,
    problem: proposal?.problem,
    hypothesis: proposal?.hypothesis,
    predicted_result: proposal?.prediction,
    falsifier: proposal?.falsifier,
    evidence_for: proposal?.support,
    evidence_against: proposal?.against,
    implementation_sketch: proposal?.sketch,
    acceptance_criteria: proposal?.criteria,
    estimated_cost: proposal?.cost,
    actual_cost: totalCost(run.kindState.accounts, (charge) => charge.design === design.id),
    review_results: design.nodes.flatMap((each) =>
      listScorings(each).map((scoring) => ({ snapshot: each.id, ...scoring })),
    ),
    aggregate: aggregateFor(design) ?? null,
    vetoes: listVetoes(design),
    created_at: design.createdAt,
    updated_at: design.updatedAt,
  };
}

export function listRejections(run: Run): Rejection[] {
  return [...run.kindState.designs.values()].flatMap((design) => {
    const proposal = findSnapshot(design.nodes.at(-1))?.proposal;
    if (!proposal || designState(run, design) !== "PRUNED") return [];
    const { title, hypothesis } = proposal;
    return {
      id: `${run.runId}/${design.id}`,
      title,
      hypothesis,
      evidence: listEvidence(proposal),
      why: design.reason,
    };
  });
}
