/**
 * The director's rules. They read each round from confirmed gains alone, and climb one rung of a
 * ladder for each round without one. A model may supply a rung's words, but never chooses the rung.
 */

import { limits } from "../../../shared/base/limits.ts";
import { fenced, keepStart } from "../../../shared/base/text.ts";
import type { Draft, Rung } from "../../../shared/events/events.ts";
import type { Settings } from "../../../shared/events/settings.ts";
import { endedRound } from "../../../shared/run/rounds.ts";
import { nextTask } from "../../../shared/run/state.ts";
import { whySpent } from "../../../shared/run/work.ts";
import type { Node, Run } from "../state/state.ts";
import { freshIsland } from "./migration.ts";

const fixedTexts: Partial<Record<Rung, string>> = {
  steer:
    "The last round brought no confirmed gain. Do not vary what has just lost. Find out what limits the result now, by measuring if you can, and aim at that.",
  reset:
    "Progress has stopped, so put the fleet's assumptions aside. List three things that every recent attempt took for granted, about the problem, the method or what matters most. Pick the one with the least evidence behind it, and try what follows if it is false. Dead ends are assumptions too: if you can say what the earlier tries missed, challenge one.",
  research:
    "The run is stuck. Before you edit anything, recall how this problem and its near relatives are solved in the literature and in the best libraries. Name three such methods, check with query_knowledge which of them this run has not tried, and try the most promising.",
};

/** One rung for each round without a gain. A fresh island is given three rounds to catch up. */
function ladder({ coders, search }: Settings): Rung[] {
  const escalate: Rung[] = coders.some((coder) => coder.strongerModel) ? ["escalate"] : [];
  const hasIslands = search.policy === "islands" && search.islandCount > 1;
  const island: Rung[] = hasIslands ? ["island", "wait", "wait"] : [];
  return ["steer", "reset", "research", ...escalate, ...island, "ask"];
}

/** A run with no limit of its own ends once the director has tried every rung in vain. */
export function defaultPatience(settings: Settings): number | undefined {
  const isUnlimited =
    settings.policies.maxIterations === undefined &&
    settings.coders.some(({ agent }) => agent.adapter !== "scripted");
  return isUnlimited ? ladder(settings).length : undefined;
}

/** A round does not end while the last one's rung has yet to be acted on. */
export function judgeRound(run: Run): Draft | undefined {
  const ended = run.kindState.directive ? undefined : endedRound(run);
  if (!ended || ended.reading === "improving") return ended;
  const rungs = ladder(run.settings);
  return { ...ended, rung: rungs[run.rounds.dry % rungs.length] };
}

/** Acts on the latest round's rung. Coders wait while the director's model writes its advice. */
export function direct(run: Run, bestParent: Node): Draft | "wait" | undefined {
  const { rounds, steering, settings, tasks, kindState } = run;
  const steer = (text: string): Draft => ({
    type: "steering.updated",
    version: steering.version + 1,
    layer: "director",
    text,
  });
  if (!kindState.directive) return rounds.dry === 0 && steering.director ? steer("") : undefined;
  const { rung, hasAsked, advice } = kindState.directive;
  if (rung === "island") return freshIsland(run, bestParent);

  if (settings.director && !hasAsked && (rung === "reset" || rung === "research")) {
    const task = tasks.values().find(({ work }) => work.kind === "counsel");
    if (!task) return nextTask(run, { kind: "counsel", rung });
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
