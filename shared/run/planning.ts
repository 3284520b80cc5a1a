/** What every kind's planner is built from. Each draw is seeded, so the ledger alone replays every choice. */

import { random } from "../base/random.ts";
import type { Draft, Iteration } from "../events/events.ts";
import { type Coder, coderModels, type MeteredModel, modelName } from "../events/settings.ts";
import { play } from "./bandit.ts";
import { coderConduct } from "./conduct.ts";
import type { RunState } from "./kind.ts";
import { endedRound, roundsOfPatience } from "./rounds.ts";
import { coderState, isFree, nextTask, seedNode } from "./state.ts";

/** What a coder is to work on. `strategy` names the job, and `packet` lists the ids that it is about. */
export type Assignment = Pick<Iteration, "strategy" | "packet">;

/** An iteration names the population that its nodes join. A run that keeps only one calls it this. */
export const FIRST_ISLAND = "1";

/** A planner's `next`, for a kind whose coders all start from the user's own node. */
export function assignWork<Run extends RunState>(
  run: Run,
  assign: (run: Run, coder: Coder) => Assignment | undefined,
): Draft | undefined {
  const ended = endedRound(run);
  if (ended) {
    // `ask` tells the operator that the run is stuck. Such a kind has no director to try anything first.
    const isLast = ended.reading !== "improving" && run.rounds.dry + 1 >= roundsOfPatience(run);
    return { ...ended, rung: isLast ? "ask" : undefined };
  }
  for (const coder of run.settings.coders) {
    const assignment = isFree(run, coder) && assign(run, coder);
    if (!assignment) continue;
    const start = { from: seedNode(run).id, island: FIRST_ISLAND };
    const model = chooseModel(run, coder, drawsForNextTask(run));
    return nextIteration(run, coder, { ...start, ...assignment, model });
  }
  return undefined;
}

export function nextIteration(
  run: RunState,
  coder: Coder,
  choices: Omit<Iteration, "kind" | "coderId" | "number">,
): Draft {
  const number = coderState(run, coder.id).iterations + 1;
  return nextTask(run, { kind: "iteration", coderId: coder.id, number, ...choices });
}

export function drawsForNextTask({ settings, taskCount }: RunState): () => number {
  return random(settings.search.seed, taskCount);
}

/** One of the models that this coder can still call. It is one of `preferred`, if any of those is usable. */
export function chooseModel(
  run: RunState,
  coder: Coder,
  draw: () => number,
  preferred: MeteredModel[] = [],
): string | undefined {
  const { droppedModels } = coderState(run, coder.id);
  const usable = (models: MeteredModel[]): string[] =>
    models.map(modelName).filter((name) => !droppedModels.includes(name));
  const own = usable(coderModels(coder));
  const others = own.filter((name) => name !== barredWork(run, coder)?.model);
  const names = [usable(preferred), others].find((each) => each.length > 0) ?? own;
  return play(run.models.arms, names, draw);
}

/** The iteration whose line of work the watchdog has told the coder to drop. */
export function barredWork(run: RunState, coder: Coder): Iteration | undefined {
  const { alarm } = coderConduct(run, coder.id);
  return alarm && alarm.action !== "nudge" ? coderState(run, coder.id).work : undefined;
}
