/** What an agent may ask of the run, apart from a verdict. Each answer is worded for the agent. */

import { InputError } from "../../shared/base/errors.ts";
import { fenced } from "../../shared/base/text.ts";
import type { Review } from "../../shared/events/events.ts";
import type { Request } from "../../shared/protocol/api.ts";
import { recordNote } from "../../shared/run/state.ts";
import type { Attempt } from "../../shared/run/work.ts";
import type { OwnedRun } from "./owned-run.ts";

const SEARCH_RESULTS = 10;

export function answer(run: OwnedRun, attempt: Attempt, request: Request): string {
  const { work } = attempt.task;
  if (work.kind === "review" && request.kind === "review")
    return review(run, attempt, work, request.input);
  // A reviewer has its context and nothing more, and nobody else reviews.
  if (work.kind === "review" || request.kind === "review")
    throw new InputError(`attempt ${attempt.id} has no ${request.kind} in its lease`);
  if (request.kind === "search") return search(run, request.query);
  if (request.kind === "note") {
    run.commit([recordNote(attempt, request.text)]);
    return "Noted.";
  }
  const answered = run.state.kind.planner.knowledge?.answer?.(run.state, attempt, request);
  if (!answered) throw new InputError(`attempt ${attempt.id} has no ${request.name} in its lease`);
  if (answered.events) run.commit(answered.events);
  return answered.text;
}

function search({ memory }: OwnedRun, query: string): string {
  const hits = memory.search(query, SEARCH_RESULTS);
  const shown = hits.map(({ title, text }) => (text ? `${title}\n${fenced(text)}` : title));
  return shown.join("\n\n") || "Nothing in this run matches.";
}

function review(run: OwnedRun, attempt: Attempt, work: Review, input: unknown): string {
  if (attempt.report) return "Refused: you have given your review already.";
  const received = run.state.kind.gate.reviews?.receive(run.state, work, input, run.readBlob);
  if (!received || "refused" in received) return `Error: ${received?.refused}`;
  run.commit([{ type: "review.given", attemptId: attempt.id, report: received.report }]);
  return "Recorded. Your work is done: reply without a tool call.";
}
