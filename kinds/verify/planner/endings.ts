/** When a `verify` run ends. */

import { listed, plural } from "../../../shared/base/text.ts";
import type { Ending } from "../../../shared/events/events.ts";
import { isFree, must } from "../../../shared/run/state.ts";
import { found } from "../../../shared/run/work.ts";
import type { Run } from "../state/state.ts";
import { surveyClaims } from "../state/survey.ts";
import { trialsLeft } from "../state/triage.ts";

export function halt({ problem, nodes }: Run): Ending | undefined {
  const node = nodes.get(problem.trees.checks ?? "");
  if (node?.verdict?.kind !== "rejected") return undefined;
  const output = found(node, "controlled")?.faults[0]?.reading.output;
  return {
    status: "failed",
    reason: [node.verdict.reason, output].filter(Boolean).join("\n"),
    blame: "claims",
  };
}

export function conclude(run: Run): Ending | undefined {
  const { kindState, settings } = run;
  if (run.held.size > 0)
    return { status: "awaiting_approval", reason: "the list of claims awaits your word" };
  const { counts, frontier } = surveyClaims(kindState);
  const unlisted = kindState.listings.filter(({ isListed }) => !isListed);
  if (unlisted.length === 0 && counts.open === 0)
    return {
      status: "done",
      reason: kindState.entries.size > 0 ? "every claim is settled" : "the source makes no claim",
    };
  // With no iterations to run, the run is a validation.
  if (settings.policies.maxIterations === 0) return undefined;
  if (run.rounds.dry >= (settings.policies.patience ?? Number.POSITIVE_INFINITY))
    return {
      status: "stalled",
      reason: `no claim has been settled in ${plural(run.rounds.dry, "round")}`,
    };
  if (!settings.coders.some((coder) => isFree(run, coder)))
    return {
      status: "budget_exhausted",
      reason: "the coders have had their iterations, and claims are still open",
    };
  const trials = plural(settings.policies.maxTrials, "trial");
  const more = "resume with a higher policies.max_trials";
  const spent = frontier.filter((id) => trialsLeft(must(kindState.entries, id), settings) <= 0);
  const failed = unlisted
    .filter((each) => trialsLeft(each, settings) <= 0)
    .map(({ title }) => title);
  const reason =
    failed.length > 0
      ? `no list of claims passed the gate in ${trials}, for ${listed(failed, 3)}. Bring your own, or ${more}`
      : spent.length > 0
        ? `${listed(spent)} could not be settled in ${trials}. Read claims.md, and override or ${more}`
        : `no coder can take ${listed(frontier) || "the decomposition"}: see their scripts and strategies`;
  return { status: "stalled", reason };
}
