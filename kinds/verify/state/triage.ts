/** What a claim's failed trials call for. It goes by the gate's failure modes, and by no agent's label. */

import { comparisonKey } from "../../../shared/base/text.ts";
import type { Settings } from "../../../shared/events/settings.ts";
import type { Mode } from "../schemas/records.ts";
import type { Entry, Trial } from "./state.ts";

export interface Triage {
  mode: Mode;
  count: number;
  /** Methods that may not be tried again. */
  spentMethods: string[];
  needsSource: boolean;
}

/** These say nothing about a method. */
const PASSED_OVER: Mode[] = ["no_submission", "no_source", "no_review"];
export const MOST_REQUESTS = 3;

export function trialsLeft(
  { trials, forgiven = 0 }: { trials: Trial[]; forgiven?: number },
  { policies }: Settings,
): number {
  return policies.maxTrials - (trials.length - forgiven);
}

/** Two failures in a row of one mode force another method, and three a new source as well. */
export function triageClaim({ trials, forgiven, requests, revision }: Entry): Triage | undefined {
  // What failed on an earlier check says nothing about this one.
  const telling = trials
    .slice(forgiven)
    .filter(
      ({ mode, node }) => !PASSED_OVER.includes(mode) && (node?.number ?? 0) > revision.number,
    );
  const last = telling.at(-1);
  const streak = telling.slice(telling.findLastIndex(({ mode }) => mode !== last?.mode) + 1);
  if (!last || streak.length < 2) return undefined;
  const hasAsked =
    requests.length >= MOST_REQUESTS ||
    (requests.at(-1)?.number ?? 0) > (streak[2]?.node?.number ?? 0);
  return {
    mode: last.mode,
    count: streak.length,
    spentMethods: streak.flatMap(({ node }) =>
      node?.content?.kind === "evidence" ? comparisonKey(node.content.method) : [],
    ),
    needsSource: streak.length >= 3 && !hasAsked,
  };
}
