/** What an agent may ask of the run's knowledge. Each answer is worded for the agent. */

import { kinds } from "../../kinds/index.ts";
import {
  type DeadEnd,
  describeDeadEnd,
  findBlocker,
  findingIdFor,
  hasTrial,
  isWin,
  listLosses,
  lossWeight,
} from "../../kinds/optimize/state/dead-ends.ts";
import { InputError } from "../../shared/base/errors.ts";
import { limits } from "../../shared/base/limits.ts";
import { comparisonKey, fenced, oneLine } from "../../shared/base/text.ts";
import type { Iteration, Review } from "../../shared/events/events.ts";
import type { Request } from "../../shared/protocol/api.ts";
import { type Attempt, attemptIteration, must, type RunState } from "../../shared/run/state.ts";
import type { OwnedRun } from "./owned-run.ts";

const SEARCH_RESULTS = 10;
const APPROACH_CHARS = 100;
const LEAST_HYPOTHESIS_CHARS = 20;

export function answer(run: OwnedRun, attempt: Attempt, request: Request): string {
  const given = attempt.task.work;
  if (given.kind === "review" && request.kind === "review")
    return review(run, attempt, given, request.json);
  // A reviewer has its context and nothing more, and nobody else reviews.
  if (given.kind === "review" || request.kind === "review")
    throw new InputError(`attempt ${attempt.id} has no ${request.kind} in its lease`);
  if (request.kind === "search") {
    const hits = run.memory.search(request.query, SEARCH_RESULTS);
    const shown = hits.map(({ title, text }) => (text ? `${title}\n${fenced(text)}` : title));
    return shown.join("\n\n") || "Nothing in this run matches.";
  }
  if (request.kind === "note") return note(run, attempt, request.text);
  const work = attemptIteration(attempt);
  if (!work) throw new Error(`attempt ${attempt.id} is not a coder's`);
  if (request.kind === "challenge") return challenge(run, attempt, work, request);
  const approach = oneLine(request.approach, APPROACH_CHARS);
  if (request.kind === "report") return report(run, attempt, work, approach, request.summary);

  run.commit([
    { type: "approach.declared", attemptId: attempt.id, number: attempt.entryCount + 1, approach },
  ]);
  const blocker = findBlocker(run.state, approach, work.from);
  return blocker && !hasTrial(attempt)
    ? `Blocked: ${blockage(run.state, blocker)}`
    : "Declared. Other coders will see it.";
}

export function blockage(state: RunState, deadEnd: DeadEnd): string {
  return `this approach is a dead end from your starting point. Name another with declare_approach, or say with challenge_deadend what the earlier tries missed.\n${fenced(describeDeadEnd(state, deadEnd))}`;
}

function review(run: OwnedRun, attempt: Attempt, work: Review, json: string): string {
  if (attempt.report) return "Refused: you have given your review already.";
  const received = kinds[run.state.kind].review?.receive(work, json, run.state);
  if (!received || "refused" in received) return `Error: ${received?.refused}`;
  run.commit([{ type: "review.given", attemptId: attempt.id, report: received.report }]);
  return "Recorded. Your work is done: reply without a tool call.";
}

function note(run: OwnedRun, { id: attemptId }: Attempt, text: string): string {
  run.commit([{ type: "note.recorded", attemptId, text: oneLine(text, limits.noteChars) }]);
  return "Noted.";
}

/** The evidence is this approach's losses from here, and those of this attempt that named no other. */
function report(
  run: OwnedRun,
  attempt: Attempt,
  work: Iteration,
  approach: string,
  words: string,
): string {
  const { state } = run;
  const own = attempt.proposals
    .map((id) => must(state.nodes, id))
    .filter((node) => node.work === work && node.approach === work.strategy);
  const hasWon = own.some((node) => isWin(state, node));
  const evidence = new Set([...listLosses(state, approach, work.from), ...(hasWon ? [] : own)]);
  const ids = [...evidence].filter((node) => lossWeight(state, node) > 0).map(({ id }) => id);
  const summary = oneLine(words, limits.noteChars);
  if (ids.length === 0) {
    note(run, attempt, `${approach}: ${summary}`);
    return "Kept as a note, which blocks nothing. A dead end needs a candidate of that approach that lost from your starting point, and an inconclusive verdict is not a loss.";
  }
  const findingId = findingIdFor(state, approach);
  run.commit([
    {
      type: "finding.recorded",
      findingId,
      attemptId: attempt.id,
      approach,
      summary,
      evidence: ids,
    },
  ]);
  return `Recorded as dead end ${findingId}.`;
}

function challenge(
  run: OwnedRun,
  attempt: Attempt,
  work: Iteration,
  request: Request & { kind: "challenge" },
): string {
  const deadEnd = run.state.knowledge.deadEnds.get(request.id.trim().toUpperCase());
  if (!deadEnd)
    return 'Error: there is no such dead end. Give an id from your context, such as "D1".';
  if (deadEnd.overturnedBy || !deadEnd.scope.has(work.from))
    return `${deadEnd.id} does not apply from your starting point, so go ahead.`;
  const hypothesis = oneLine(request.hypothesis, limits.noteChars);
  const key = comparisonKey(hypothesis);
  if (key.length < LEAST_HYPOTHESIS_CHARS || deadEnd.hypotheses.has(key))
    return "Refused: say, in a sentence that no earlier challenge has used, what you will do differently and why that should change the verdict.";
  const before = run.head.length;
  run.commit([
    { type: "finding.challenged", findingId: deadEnd.id, attemptId: attempt.id, hypothesis },
  ]);
  if (run.head.length === before)
    return `Refused: you have challenged ${deadEnd.id} in this iteration already.`;
  return `Granted. Your next new candidate is the one trial, and its verdict will uphold or overturn ${deadEnd.id}.`;
}
