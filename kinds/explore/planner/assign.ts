/** The branch supervisor: which design a free coder takes, within the run's bounds. */
import { limits } from "../../../shared/base/limits.ts";
import { formatUsd, worstCaseCost } from "../../../shared/base/money.ts";
import type { Coder } from "../../../shared/events/settings.ts";
import type { Assignment } from "../../../shared/run/planning.ts";
import { type Amount, chargedTo } from "../../../shared/run/spend.ts";
import { must, wallTimeLeftMs } from "../../../shared/run/state.ts";
import { Role } from "../schemas/records.ts";
import { ranked } from "../state/aggregate.ts";
import { citedSources } from "../state/citations.ts";
import { type Field, planners } from "../state/planners.ts";
import {
  type Design,
  designState,
  findSnapshot,
  isStale,
  type Node,
  type Run,
} from "../state/state.ts";

/** What is kept back for one review: this many calls, each with this much to read and its whole output. */
const REVIEW = { calls: 2, inputTokens: 12_000 };
/** A design starts only if each branch would still have this share of its reviews' cost to work with. */
const BRANCH_SHARE = 0.5;
/** No branch starts in this last share of the wall time, which is for those under way and their reviews. */
const CLOSING_SHARE = 0.25;

export function assign(run: Run, _: Coder): Assignment | undefined {
  const { designs } = run.kindState;
  const { method } = run.problem;
  const open = [...run.tasks.values()].flatMap(({ work }) =>
    work.kind === "iteration" ? (work.packet?.[0] ?? []) : [],
  );
  if (findPromoted(run) || open.length >= method.maxActive) return undefined;
  const atGate = [...run.unsettled].map((node) => node.work?.packet?.[0]);
  const waiting = designs
    .values()
    .find((design) => isOnBranch(run, design) && ![...open, ...atGate].includes(design.id));
  if (waiting) {
    const parents = waiting.parents.filter((parent) => !isStale(run, parent));
    const strategy = waiting.nodes.length > 0 ? "revise" : "design";
    return { strategy, packet: [waiting.id, waiting.branch, ...parents.map(({ id }) => id)] };
  }
  if (designs.size >= method.maxCandidates || whyNoMore(run)) return undefined;
  const next = planners[method.planner](surveyField(run));
  const parents = next?.parents.map(({ id }) => `${must(designs, id).nodes.at(-1)?.id}`) ?? [];
  return next && { strategy: "design", packet: [`d${designs.size + 1}`, next.branch, ...parents] };
}

export function isOnBranch(run: Run, design: Design): boolean {
  return ["QUEUED", "EXPLORING", "PROPOSING"].includes(designState(run, design));
}

function isUnderWay(run: Run, design: Design): boolean {
  return (
    isOnBranch(run, design) || ["VALIDATING", "VIRTUAL-REVIEW"].includes(designState(run, design))
  );
}

export function findPromoted(run: Run): Design | undefined {
  return run.kindState.designs.values().find((design) => designState(run, design) === "PROMOTED");
}

function surveyField(run: Run): Field {
  const { method } = run.problem;
  const all = [...run.kindState.designs.values()];
  const isSound = (node: Node | undefined): boolean => {
    const verdict = node?.verdict;
    return verdict?.kind === "evaluated" && verdict.vetoes.length === 0;
  };
  const able = all.filter(
    (design) =>
      isSound(design.nodes.at(-1)) &&
      !isUnderWay(run, design) &&
      !design.isWithdrawn &&
      design.depth < method.maxDepth,
  );
  return {
    method,
    started: all.length,
    active: all.filter((design) => isUnderWay(run, design)).length,
    pool: ranked(able).map(({ id, branch, nodes }) => ({
      id,
      branch,
      sources: citedSources(findSnapshot(nodes.at(-1))?.proposal),
    })),
    order: all.map(({ id }) => id),
  };
}

function reviewCost({ settings, problem }: Run, roles: readonly string[]): Amount {
  const cost = { nanoUsd: 0, tokens: 0 };
  for (const role of problem.method.hasReviewers ? roles : []) {
    const agent = settings.reviewers?.[role];
    if (agent?.adapter !== "loop") continue;
    // A limit that the user did not set shrinks to fit the budget, so less is kept back for it.
    const outputTokens = agent.ceilingTokens
      ? Math.min(agent.maxOutputTokens, limits.outputTokens.plain)
      : agent.maxOutputTokens;
    cost.nanoUsd += REVIEW.calls * worstCaseCost(REVIEW.inputTokens, outputTokens, agent.tariff);
    cost.tokens += REVIEW.calls * (REVIEW.inputTokens + outputTokens);
  }
  return cost;
}

/** For every review that a design under way has yet to have. */
export function reserve(run: Run): Amount {
  const owed = [...run.kindState.designs.values()].flatMap((design) => {
    const given =
      designState(run, design) === "VIRTUAL-REVIEW" ? (design.nodes.at(-1)?.reviews ?? []) : [];
    return isUnderWay(run, design)
      ? Role.options.filter(
          (role) => !given.some((review) => review.role === role && review.report),
        )
      : [];
  });
  return reviewCost(run, owed);
}

/** Why the budget allows no new design now, if it does not. */
export function whyNoMore(run: Run): string | undefined {
  const { run: cap, wallMs = 0 } = run.settings.budgets;
  if ((wallTimeLeftMs(run, run.clock.latestMs) ?? 0) < CLOSING_SHARE * wallMs)
    return "the last quarter of its wall time is kept for reviews";
  const [spent, kept, own] = [
    chargedTo(run.spend, "run"),
    reserve(run),
    reviewCost(run, Role.options),
  ];
  const branches =
    1 + [...run.kindState.designs.values()].filter((design) => isOnBranch(run, design)).length;
  const lacks = (unit: keyof Amount): boolean =>
    spent[unit] + kept[unit] + own[unit] * (1 + BRANCH_SHARE * branches) >
    (cap[unit] ?? Number.POSITIVE_INFINITY);
  if (lacks("nanoUsd"))
    return `another design's reviews could cost ${formatUsd(own.nanoUsd)}, and too little is left`;
  return lacks("tokens")
    ? `another design's reviews could take ${own.tokens} tokens, and too few are left`
    : undefined;
}
