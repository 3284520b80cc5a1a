/** How a run ends, and which design it puts forward. */

import { listed, plural } from "../../../shared/base/text.ts";
import type { Ending } from "../../../shared/events/events.ts";
import type { Checkpoint } from "../../../shared/run/moves.ts";
import { isFree } from "../../../shared/run/state.ts";
import { ranked } from "../state/aggregate.ts";
import { isActive } from "../state/machine.ts";
import {
  type Design,
  designState,
  findDesign,
  findSnapshot,
  type Run,
  type Types,
} from "../state/state.ts";
import { assign, findPromoted, whyNoMore } from "./assign.ts";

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

/** The design that is promoted, or else the one that would be. */
export function findLeader(run: Run): Design | undefined {
  return findPromoted(run) ?? frontRunner(run);
}

function isOver(run: Run): boolean {
  const hasWork = run.settings.coders.some((coder) => isFree(run, coder) && assign(run, coder));
  return run.tasks.size === 0 && run.unsettled.size === 0 && !hasWork;
}

export function checkpoint(run: Run): Checkpoint<Types> | undefined {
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
  const count = plural(size, "design");
  return short
    ? { status: "budget_exhausted", reason: `unresolved after ${count}: ${short}` }
    : { status: "done", reason: `unresolved: none of ${count} can be promoted (${whyNone(run)})` };
}

/** What keeps each design from being put forward. Designs with one cause are named together. */
export function whyNone(run: Run): string {
  const causes = Map.groupBy(run.kindState.designs.values(), (design) => {
    const state = designState(run, design);
    if (state === "UNRESOLVED" && design.isWithdrawn) return "the operator pruned it";
    return isActive(state)
      ? "not yet judged"
      : design.reason.replace(/(thresholds|declined it):.*/, "$1");
  });
  return [...causes]
    .map(([cause, designs]) => `${listed(designs.map(({ id }) => id))}: ${cause}`)
    .join("; ");
}
