/** Coders whose models have only ever refused, or have never made a tool call that could be run. */

import { plural } from "../base/text.ts";
import type { Event, Unusable } from "../events/events.ts";
import type { RunState } from "./kind.ts";
import { coderState } from "./state.ts";
import { type Attempt, attemptIteration } from "./work.ts";

const explanations: Record<Unusable, string> = {
  refused:
    "refused the task in %s. Reword the problem's description and the goal, or choose another model",
  "no tool call":
    "made no tool call that could be run in %s. Choose a model that can call tools. A local server may need them turned on: --jinja for llama.cpp, or --enable-auto-tool-choice and --tool-call-parser for vLLM",
};

export function foldUnusable(state: RunState, event: Event, attempt: Attempt | undefined): void {
  if (event.type === "run.resumed") for (const each of state.unusable.values()) each.count = 0;
  const work = attemptIteration(attempt);
  if (!work || event.type !== "attempt.ended" || event.outcome.kind !== "done") return;
  const latest = event.outcome.unusable;
  const before = state.unusable.get(work.coderId);
  if (latest && (before || work.number === 1))
    state.unusable.set(work.coderId, { count: (before?.count ?? 0) + 1, latest });
  else state.unusable.delete(work.coderId);
}

/** What happened and what to change, if this coder has never been of use. */
export function whyUnusable(state: RunState, coderId: string): string | undefined {
  const latest = state.unusable.get(coderId)?.latest;
  const { work, iterations } = coderState(state, coderId);
  const explained = latest && explanations[latest].replace("%s", plural(iterations, "iteration"));
  return explained && `${work?.model ?? "its model"} ${explained}`;
}
