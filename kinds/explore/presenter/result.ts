/** How a run ends, whom it puts forward, and the words for both. */

import {
  didYouMean,
  fenced,
  keepStart,
  listed,
  oneLine,
  plural,
} from "../../../shared/base/text.ts";
import type { Ending, Override } from "../../../shared/events/events.ts";
import type { Checkpoint, Fact, Headline } from "../../../shared/run/kind.ts";
import { isFree, type Node } from "../../../shared/run/state.ts";
import { findExercises } from "../gate/gate.ts";
import { assign, findPromoted, whyNoMore } from "../planner/assign.ts";
import { ranked } from "../state/aggregate.ts";
import {
  type Design,
  designState,
  findDesign,
  findSnapshot,
  isDisputed,
  nodeContent,
  nodeVerdict,
  type Run,
} from "../state/state.ts";

/** What only a person can know. Overrides act on the run, and records go into its metrics. */
export const OVERRIDES = ["pruned", "unblocked", "resolved"];
const RECORDS = ["correction", "rework", "rejection"];

/** Time that runs out ends a run at once. It closes a little sooner, so as to put a design forward. */
const CLOSING_MS = 5_000;

export function closingMs(run: Run): number {
  return frontRunner(run) ? CLOSING_MS : 0;
}

export function halt(run: Run): Ending | undefined {
  for (const node of run.unsettled) {
    const { design, crash } = findSnapshot(node) ?? {};
    if (crash === undefined || findDesign(run, node)?.isWithdrawn) continue;
    const reason = `the validator failed, and is never bypassed: ${crash}. To go on without ${design}, override it as pruned`;
    return { status: "failed", reason };
  }
  return undefined;
}

/** Only a design that met the thresholds with no veto stays EVALUATED. */
export function frontRunner(run: Run): Design | undefined {
  return ranked(
    [...run.kindState.designs.values()].filter(
      (design) => designState(run, design) === "EVALUATED",
    ),
  )[0];
}

function isOver(run: Run): boolean {
  const hasWork = run.settings.coders.some((coder) => isFree(run, coder) && assign(run, coder));
  return run.tasks.size === 0 && run.unsettled.size === 0 && !hasWork;
}

export function checkpoint(run: Run): Checkpoint | undefined {
  const design = frontRunner(run);
  const node = design?.nodes.at(-1);
  if (!design || !node || !(isOver(run) || run.closing?.status === "budget_exhausted"))
    return undefined;
  return {
    ask: node,
    question: `promote ${design.id} into the notes? ${design.reason.replace(/^i/, "I")}.`,
    isFinal: true,
  };
}

export function conclude(run: Run): Ending | undefined {
  const { size } = run.kindState.designs;
  const promoted = findPromoted(run);
  if (promoted) return { status: "done", reason: `${promoted.id} is promoted` };
  if (!isOver(run)) return undefined;
  if (frontRunner(run)) return { status: "done", reason: `${plural(size, "design")} explored` };
  if (!run.settings.coders.some((coder) => isFree(run, coder))) return undefined;
  const short = size < run.problem.method.maxCandidates && whyNoMore(run);
  return short
    ? { status: "budget_exhausted", reason: `unresolved after ${plural(size, "design")}: ${short}` }
    : { status: "done", reason: `unresolved: none of ${plural(size, "design")} can be promoted` };
}

export function refuseOverride(
  run: Run,
  { subject, status, reason }: Override,
): string | undefined {
  const { designs } = run.kindState;
  const design = designs.get(subject);
  if (!design)
    return `this run has no design "${subject}".${didYouMean(subject, designs.keys()) || ` It has: ${listed([...designs.keys()])}.`}`;
  const state = designState(run, design);
  if (!reason.trim()) return "give a reason. It is kept with the design.";
  if (RECORDS.includes(status))
    return status === "correction" || state === "PROMOTED"
      ? undefined
      : `${subject} was not promoted, so it has no implementation.`;
  if (!OVERRIDES.includes(status))
    return `a design may be overridden as ${listed(OVERRIDES)}, or have a ${listed(RECORDS)} recorded. No score or veto can be overruled.`;
  if (findPromoted(run))
    return "the run has promoted a design, and is closed. Start another to change it.";
  if (design.isWithdrawn) return `${subject} has been pruned.`;
  if (status === "resolved" && !isDisputed(run, design))
    return `only a disagreement between reviewers can be resolved, and ${subject} is ${[state, design.reason].filter(Boolean).join(": ")}.`;
  return status === "unblocked" && state !== "BLOCKED"
    ? `${subject} is ${state}, and not BLOCKED.`
    : undefined;
}

/** It holds no word of an agent's. */
export function progress(run: Run, node: Node): string {
  const design = findDesign(run, node);
  const verdict = nodeVerdict(node);
  if (!design) return `  read ${plural(run.problem.notes.length, "note")}`;
  const isReady = verdict?.kind === "evaluated" && verdict.recommendation === "promote";
  const revision =
    verdict?.kind === "evaluated" && verdict.recommendation === "revise"
      ? "; it gets one revision"
      : "";
  const reason =
    verdict && "reason" in verdict ? verdict.reason : verdict ? "blocked" : "at the gate";
  return `${isReady ? "★" : " "} #${node.number} ${design.id}  ${reason}${revision}`;
}

export function tell(run: Run, node: Node): string {
  const content = nodeContent(node);
  const verdict = nodeVerdict(node);
  const details = [
    ...(content?.kind === "design"
      ? [content.proposal.hypothesis, ...content.findings.map(({ fault }) => fault)]
      : [content?.dependency]),
    ...(verdict && "vetoes" in verdict ? verdict.vetoes.map(({ reason }) => reason) : []),
    findExercises(node)?.find(({ exitCode }) => exitCode !== 0)?.output,
  ].filter(Boolean);
  const more =
    details.length > 0 ? `\n${fenced(keepStart([...new Set(details)].join("\n"), 4_000))}` : "";
  return `${progress(run, node).slice(2)}${more}`;
}

export function facts(run: Run): Fact[] {
  const { question, brokenLinks } = run.problem;
  const lines = [...run.kindState.designs.values()].map((design) => {
    const title = oneLine(findSnapshot(design.nodes.at(-1))?.proposal.title ?? "", 60);
    return `${design.id} ${[designState(run, design), title, design.reason].filter(Boolean).join(": ")}`;
  });
  const disputed = [...run.kindState.designs.values()].filter((design) => isDisputed(run, design));
  const all: Fact[] = [
    ["question", oneLine(question, 200)],
    ["promoted", findPromoted(run)?.id ?? "none"],
    ["designs", lines.join("\n")],
    [
      "disputed",
      disputed.length > 0 && !findPromoted(run)
        ? `${listed(disputed.map(({ id }) => id))}. Read the reviews, and "override" one as resolved to put it forward`
        : "",
    ],
    [
      "broken links",
      listed(
        brokenLinks.map(({ path, line }) => `${path}:${line}`),
        5,
      ),
    ],
  ];
  return all.filter(([, value]) => value);
}

export function glance(run: Run): Headline {
  const promoted = findPromoted(run);
  const designs = plural(run.kindState.designs.size, "design");
  return { headline: promoted ? `${designs}, ${promoted.id} promoted` : designs };
}
