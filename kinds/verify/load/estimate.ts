/** A guess at a run's claims and cost, from the size of its source. docs/guides/verify.md gives the basis. */
import { formatUsd, toUsd, worstCaseCost } from "../../../shared/base/money.ts";
import { plural } from "../../../shared/base/text.ts";
import { blobReader } from "../../../shared/base/trees.ts";
import type { LoadedRun } from "../../../shared/config/loaded-run.ts";
import { coderModels, type MeteredModel } from "../../../shared/events/settings.ts";
import type { Fact } from "../../../shared/run/kind.ts";
import { measureCoverage } from "../claims/coverage.ts";
import { readTexts } from "../claims/source-text.ts";
import type { Problem } from "../schemas/records.ts";

/** Most lines with a relation define something, or go on from the line before. */
const CLAIMS_PER_LINE = 0.3;
/** The tokens in and out for each role, over all of its calls on one part or one claim. */
const TOKENS = {
  part: { coder: [50_000, 10_000], refuter: [35_000, 3_000], judge: [12_000, 1_000] },
  claim: { coder: [12_000, 1_500], refuter: [10_000, 1_500], judge: [4_000, 500] },
};

export function estimate({ problem, settings, blobs }: LoadedRun<Problem>): {
  json: Record<string, unknown>;
  facts: Fact[];
} {
  // A source on the web is not fetched for a plan.
  if (problem.texts.length === 0) return { json: { estimate: null }, facts: [] };
  const texts = readTexts(problem, blobReader(blobs));
  const { total } = measureCoverage(texts, problem, { claims: [], skips: [] });
  const claims =
    problem.list?.claims.filter(({ check }) => check).length ??
    Math.max(1, Math.round(total * CLAIMS_PER_LINE));
  const parts = problem.list ? 0 : Math.max(1, problem.parts.length);

  const models: Record<string, MeteredModel | undefined> = {
    coder: settings.coders.flatMap(coderModels)[0],
  };
  for (const [role, agent] of Object.entries(settings.reviewers ?? {}))
    if (agent.adapter === "loop") models[role] = agent;
  const costOf = (tokens: Record<string, number[]>): number =>
    Object.entries(tokens).reduce((sum, [role, [input = 0, output = 0]]) => {
      const model = models[role];
      return sum + (model ? worstCaseCost(input, output, model.tariff.slice(0, 1)) : 0);
    }, 0);
  const nanoUsd = parts * costOf(TOKENS.part) + claims * costOf(TOKENS.claim);

  const work = problem.list
    ? plural(claims, "claim")
    : `about ${plural(claims, "claim")} in ${plural(parts, "part")}`;
  const isShort = nanoUsd > settings.budgets.run.nanoUsd;
  const cost = `roughly ${formatUsd(nanoUsd)}${isShort ? ', which the budget will not cover. Raise it, or pick a part with "only"' : ""}`;
  return {
    json: { estimate: { claims, parts, cost_usd: toUsd(nanoUsd) } },
    facts: [["estimate", `${work}, for ${cost}`]],
  };
}
