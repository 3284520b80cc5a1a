/**
 * The director's rules. They read each round from confirmed gains alone, and climb one rung of a
 * ladder for each round without one. A model may supply a rung's words, but never chooses the rung.
 */

import { limits } from "../../../shared/base/limits.ts";
import { fenced, keepStart } from "../../../shared/base/text.ts";
import type { Draft, Rung } from "../../../shared/events/events.ts";
import { directorLadder, roundsOfPatience } from "../../../shared/run/rounds.ts";
import { type Node, nextTask, type RunState, whySpent } from "../../../shared/run/state.ts";
import { kinds } from "../../index.ts";
import { freshIsland } from "./migration.ts";

const ROUNDS_TO_STICK = 3;

const fixedTexts: Partial<Record<Rung, string>> = {
  steer:
    "The last round brought no confirmed gain. Do not vary what has just lost. Find out what limits the result now, by measuring if you can, and aim at that.",
  reset:
    "Progress has stopped, so put the fleet's assumptions aside. List three things that every recent attempt took for granted, about the problem, the method or what matters most. Pick the one with the least evidence behind it, and try what follows if it is false. Dead ends are assumptions too: if you can say what the earlier tries missed, challenge one.",
  research:
    "The run is stuck. Before you edit anything, recall how this problem and its near relatives are solved in the literature and in the best libraries. Name three such methods, check with query_knowledge which of them this run has not tried, and try the most promising.",
};

export function endedRound({ kind, rounds, settings }: RunState): Draft | undefined {
  if (rounds.pending || rounds.iterations < settings.policies.roundIterations) return undefined;
  const ended = { type: "round.ended", round: rounds.count + 1 } as const;
  if (rounds.gains > 0) return { ...ended, reading: "improving" };
  const reading = rounds.dry + 1 >= ROUNDS_TO_STICK ? "stuck" : "plateaued";
  // The ladder is for a search. Any other run is left alone until its patience is spent.
  if (!kinds[kind].search)
    return {
      ...ended,
      reading,
      rung: rounds.dry + 1 >= roundsOfPatience(settings) ? "ask" : undefined,
    };
  const ladder = directorLadder(settings);
  return { ...ended, reading, rung: ladder[rounds.dry % ladder.length] };
}

/** What the latest round calls for. Coders wait while its words are being found. */
export function directive(state: RunState, bestParent: Node): Draft | "wait" | undefined {
  const { rounds, steering, settings, tasks } = state;
  const steer = (text: string): Draft => ({
    type: "steering.updated",
    version: steering.version + 1,
    layer: "director",
    text,
  });
  if (!rounds.pending) return rounds.dry === 0 && steering.director ? steer("") : undefined;
  const { rung, hasAsked, advice } = rounds.pending;
  if (rung === "island") return freshIsland(state, bestParent);

  if (settings.director && !hasAsked && (rung === "reset" || rung === "research")) {
    const task = tasks.values().find(({ work }) => work.kind === "counsel");
    if (!task) return nextTask(state, { kind: "counsel", rung });
    if (!whySpent(task)) return "wait";
  }
  // The model may have read the web, so its words go to coders as a suggestion and not as an order.
  const suggestion = advice && fenced(keepStart(advice, limits.steeringChars));
  return steer(
    suggestion
      ? `Progress has stopped. Weigh these suggestions from the director's model:\n${suggestion}`
      : (fixedTexts[rung] ?? ""),
  );
}
