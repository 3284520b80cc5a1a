/** A run's iterations are counted in rounds, and a run ends when too many in a row bring no gain. */
import type { DraftOf, Event } from "../events/events.ts";
import { isGain, type RunState, type Subject } from "./kind.ts";
import type { Rounds } from "./oversight.ts";
import { must } from "./state.ts";
import { attemptIteration } from "./work.ts";

const ROUNDS_UNTIL_STUCK = 3;

export function startRounds(): Rounds {
  return { count: 0, dry: 0, last: undefined, iterations: 0, gains: 0 };
}

export function roundsOfPatience(state: RunState): number {
  const { patience } = state.settings.policies;
  return patience ?? state.kind.planner.limits(state).patience ?? Number.POSITIVE_INFINITY;
}

export function isOutOfPatience(state: RunState): boolean {
  const { gains, dry } = state.rounds;
  return gains === 0 && dry > 0 && dry >= roundsOfPatience(state);
}

/** The end of the round, if it has had all its iterations. */
export function endedRound({ rounds, settings }: RunState): DraftOf<"round.ended"> | undefined {
  if (rounds.iterations < settings.policies.roundIterations) return undefined;
  const withoutGain = rounds.dry + 1 >= ROUNDS_UNTIL_STUCK ? "stuck" : "plateaued";
  const reading = rounds.gains > 0 ? "improving" : withoutGain;
  return { type: "round.ended", round: rounds.count + 1, reading };
}

export function foldRounds(state: RunState, event: Event, { attempt }: Subject): void {
  const { rounds } = state;
  switch (event.type) {
    case "run.resumed":
      if (isOutOfPatience(state)) rounds.dry = 0;
      break;
    case "steering.updated":
      // The operator's word is a fresh start, as a gain is.
      if (event.layer === "operator") rounds.dry = 0;
      break;
    case "node.settled":
      if (isGain(state, must(state.nodes, event.nodeId))) rounds.gains += 1;
      break;
    case "attempt.ended":
      if (attemptIteration(attempt) && ["done", "killed"].includes(event.outcome.kind))
        rounds.iterations += 1;
      break;
    case "round.ended": {
      const { type, round, reading, rung } = event;
      state.rounds = {
        count: round,
        dry: reading === "improving" ? 0 : rounds.dry + 1,
        last: { type, round, reading, rung },
        iterations: 0,
        gains: 0,
      };
    }
  }
}
