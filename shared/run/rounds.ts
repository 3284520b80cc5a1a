/** What the director counts. Its rules are in kinds/optimize/planner/director.ts. */
import { kinds } from "../../kinds/index.ts";
import type { DraftOf, Event, Rung } from "../events/events.ts";
import type { Settings } from "../events/settings.ts";
import { type Attempt, must, type RunState } from "./state.ts";

export interface Rounds {
  /** Rounds ended so far, and how many in a row have had no confirmed gain. */
  count: number;
  dry: number;
  last: DraftOf<"round.ended"> | undefined;
  /** In the round that is under way. */
  iterations: number;
  gains: number;
  /** The rung that has yet to be acted on, and what the director's model has said for it. */
  pending: { rung: Rung; hasAsked: boolean; advice?: string | undefined } | undefined;
}

export function startRounds(): Rounds {
  return { count: 0, dry: 0, last: undefined, iterations: 0, gains: 0, pending: undefined };
}

/** One rung for each round without a gain. A fresh island is given three rounds to catch up. */
export function directorLadder({ coders, search }: Settings): Rung[] {
  const escalate: Rung[] = coders.some((coder) => coder.strongerModel) ? ["escalate"] : [];
  const hasIslands = search.policy === "islands" && search.islandCount > 1;
  const island: Rung[] = hasIslands ? ["island", "wait", "wait"] : [];
  return ["steer", "reset", "research", ...escalate, ...island, "ask"];
}

/** The rounds without a gain that end or pause the run. A run with a limit of its own has no such number. */
export function roundsOfPatience(settings: Settings): number {
  const { patience, maxIterations } = settings.policies;
  const isUnlimited =
    maxIterations === undefined &&
    settings.coders.some(({ agent }) => agent.adapter !== "scripted");
  return patience ?? (isUnlimited ? directorLadder(settings).length : Number.POSITIVE_INFINITY);
}

export function isOutOfPatience({ rounds, settings }: RunState): boolean {
  return rounds.gains === 0 && rounds.dry >= roundsOfPatience(settings);
}

export function foldRounds(state: RunState, event: Event, attempt: Attempt | undefined): void {
  const { rounds } = state;
  switch (event.type) {
    case "run.resumed":
      if (isOutOfPatience(state)) rounds.dry = 0;
      break;
    case "steering.updated":
      // The operator's word is a fresh start, as a gain is.
      if (event.layer === "operator") rounds.dry = 0;
      else rounds.pending = undefined;
      break;
    case "island.founded":
      if (rounds.pending?.rung === "island") rounds.pending = undefined;
      break;
    case "node.settled":
      if (kinds[state.kind].assess(state, must(state.nodes, event.nodeId)).outcome === "gain")
        rounds.gains += 1;
      break;
    case "attempt.ended": {
      const { outcome } = event;
      const work = attempt?.task.work;
      if (work?.kind === "iteration" && ["done", "killed"].includes(outcome.kind))
        rounds.iterations += 1;
      if (work?.kind === "counsel" && outcome.kind === "done" && rounds.pending)
        rounds.pending = { ...rounds.pending, hasAsked: true, advice: outcome.advice };
      break;
    }
    case "round.ended": {
      const { round, reading, rung } = event;
      const needsAction = rung && ["steer", "reset", "research", "island"].includes(rung);
      state.rounds = {
        count: round,
        dry: reading === "improving" ? 0 : rounds.dry + 1,
        last: { type: event.type, round, reading, rung },
        iterations: 0,
        gains: 0,
        pending: needsAction ? { rung, hasAsked: false } : undefined,
      };
    }
  }
}
