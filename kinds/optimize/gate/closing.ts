/** The end of a run that has crowned a candidate: its champion is trimmed, and then certified. */

import type { Move } from "../../../shared/run/moves.ts";
import { wallTimeLeftMs } from "../../../shared/run/state.ts";
import { found } from "../../../shared/run/work.ts";
import { keepsOutput } from "../schemas/problem.ts";
import type { Step } from "../schemas/records.ts";
import {
  findChampion,
  findFindings,
  findResult,
  hasLuck,
  type Node,
  type Run,
  type Types,
} from "../state/state.ts";
import { closingMs } from "../steps/step-input.ts";
import { hasRefuter, winnerMove } from "./winner.ts";

export function closingStep(run: Run): Step | undefined {
  const node = findResult(run)?.node;
  if (!node?.author || found(node, "certified")) return undefined;
  return { name: isTrimDue(run, node) ? "trim" : "certify", nodeId: node.id };
}

/** An authority, a kept output and a change under review are each tied to the very bytes that were judged. */
function isTrimDue(run: Run, node: Node): boolean {
  const { problem, kindState } = run;
  const isFixed =
    problem.remote !== undefined || keepsOutput(problem) || problem.trees.change !== undefined;
  const isDone = found(node, "trimmed") !== undefined || kindState.trims.has(node.id);
  return !isFixed && !isDone && !hasLuck(run) && hasTime(run);
}

function hasTime(run: Run): boolean {
  return (wallTimeLeftMs(run, run.clock.latestMs) ?? Number.POSITIVE_INFINITY) > 2 * closingMs(run);
}

/** The trimmed champion is a new program, and goes through the gate before it takes the old one's place. */
export function revision(run: Run): { nodeId: string; author: string } | undefined {
  const champion = findChampion(run)?.node;
  const nodeId = champion && found(champion, "trimmed")?.tree;
  return nodeId && champion.author && run.kindState.trims.has(nodeId)
    ? { nodeId, author: champion.author.coderId }
    : undefined;
}

/** For a trimmed champion that has passed its check. `whole` is the champion that it was made from. */
export function revisionMove(run: Run, node: Node, whole: Node): Move<Types> {
  const dropped = (reason: string): Move<Types> => ({
    verdict: { kind: "failed", stage: "comparison", cause: "declined", reason },
  });
  if (findChampion(run)?.node !== whole)
    return dropped(`#${whole.number} is no longer the champion`);
  const { hunks, score } = found(whole, "trimmed") ?? {};
  const move = winnerMove(run, node);
  if (move && !hasTime(run)) return dropped("too little time is left to judge it");
  // The champion is good as it is, so the user is not asked about this form of it.
  if (move && "hold" in move) return dropped(`${move.hold[0]}`);
  const isOnlyFormatted = hunks?.dropped === 0;
  if (move && !("work" in move && isOnlyFormatted)) return move;
  // A hunk that earns nothing may be what keeps an edge case right.
  if (hasRefuter(run) && !isOnlyFormatted && findFindings(whole) && !findFindings(node))
    return dropped("the refuter could not review it");
  return { verdict: { kind: "trimmed", rival: whole.id, score } };
}
