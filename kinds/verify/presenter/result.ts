/** How a run ends, and what it has to show. */

import { didYouMean, listed, oneLine, plural } from "../../../shared/base/text.ts";
import type { Ending, Override } from "../../../shared/events/events.ts";
import { found } from "../../../shared/events/steps.ts";
import type { Fact, Headline } from "../../../shared/run/kind.ts";
import { isFree, must } from "../../../shared/run/state.ts";
import type { Run } from "../state/state.ts";
import { surveyClaims } from "../state/survey.ts";
import { trialsLeft } from "../state/triage.ts";
import { describeAssurance } from "./sheets.ts";
import { tally } from "./wording.ts";

const OVERRIDES = ["solid", "refuted", "open"];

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
  if (kindState.entries.size > 0 && counts.open === 0)
    return { status: "done", reason: "every claim is settled" };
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
  const reason =
    trialsLeft(kindState, settings) <= 0 && kindState.entries.size === 0
      ? `no list of claims passed the gate in ${trials}. Bring your own, or ${more}`
      : spent.length > 0
        ? `${listed(spent)} could not be settled in ${trials}. Read claims.md, and override or ${more}`
        : `no coder can take ${listed(frontier) || "the decomposition"}: see their scripts and strategies`;
  return { status: "stalled", reason };
}

export function refuseOverride(
  { kindState }: Run,
  { subject, status, reason }: Override,
): string | undefined {
  const ids = [...kindState.entries.keys()];
  if (!kindState.entries.has(subject))
    return `this run has no claim "${subject}".${didYouMean(subject, ids) || " claims.md lists them."}`;
  if (!OVERRIDES.includes(status)) return `the status must be one of ${listed(OVERRIDES)}.`;
  return reason.trim() ? undefined : "give a reason. It is shown with the claim.";
}

export function summary({ kindState }: Run): Record<string, unknown> {
  const { assumed, ...claims } = surveyClaims(kindState).counts;
  const overridden = kindState.entries.values().filter(({ override }) => override);
  return {
    claims,
    assumptions: assumed,
    overridden: overridden.map(({ claim }) => claim.id).toArray(),
  };
}

export function facts(run: Run): Fact[] {
  const { marks } = surveyClaims(run.kindState);
  const entries = [...run.kindState.entries.values()];
  const refuted = entries
    .filter(({ claim }) => must(marks, claim.id).status === "refuted")
    .map(({ claim, settlement, supersededBy, override }) => {
      const witness =
        override?.reason ?? (settlement && found(settlement, "tested")?.reading.witness);
      return `${claim.id}: ${oneLine(witness ?? "", 200)}${supersededBy ? ` (superseded by ${supersededBy})` : ""}`;
    });
  const labelled = (label: string): Fact => [
    label.replace("_", " "),
    listed([...marks].flatMap(([id, mark]) => (mark.label === label ? id : []))),
  ];
  const tainted = [...marks].flatMap(([id, mark]) => (mark.overriddenBeneath.length > 0 ? id : []));
  const levels = new Set(entries.filter(({ settlement }) => settlement).map(describeAssurance));
  const all: Fact[] = [
    ["claims", tally(run)],
    ["refuted", refuted.slice(0, 12).join("\n")],
    ...["unsupported", "conditional", "approximate", "empirical", "existence_only", "assumed"].map(
      labelled,
    ),
    ["overridden", listed(entries.flatMap(({ claim, override }) => (override ? claim.id : [])))],
    ["on an override", listed(tainted)],
    ["assurance", [...levels].join("\n")],
  ];
  return all.filter(([, value]) => value);
}

export function validationReport({ problem }: Run): {
  json: Record<string, unknown>;
  facts: Fact[];
} {
  const claims = problem.list?.claims;
  const checks = claims?.filter(({ check }) => check).length ?? 0;
  return {
    json: { texts: problem.texts, claims: claims?.length ?? null, checks },
    facts: [
      ["source", listed(problem.texts)],
      [
        "claims",
        claims
          ? `${claims.length}, with ${plural(checks, "check")} that passed the controls`
          : "none yet: a coder will list them",
      ],
    ],
  };
}

export function glance({ kindState }: Run): Headline {
  const counts = Object.entries(surveyClaims(kindState).counts).filter(([, count]) => count > 0);
  const said = counts.map(([status, count]) => `${count} ${status}`);
  return { headline: said.join(", ") || "no claims yet" };
}
