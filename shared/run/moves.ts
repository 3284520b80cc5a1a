/** What passes between the scheduler and a kind's gate. */

import type { Files } from "../base/files.ts";
import type { Fetch, Iteration, Review } from "../events/events.ts";
import type { BaseProblem } from "../events/problem.ts";
import type { Step } from "../events/steps.ts";
import type { FilledForm } from "./context.ts";
import type { Attempt, Node, Types } from "./work.ts";

/** An agent's files, and the form that it sent them with. */
export interface Submission {
  attempt: Attempt;
  work: Iteration;
  files: Files;
  form: FilledForm | undefined;
}

export interface Received<T extends Types = Types> {
  files: Files;
  content?: T["content"];
}

export interface Refusal {
  refused: string;
  /** It answers a form that asked a question, and is no fault. */
  isAnswer?: boolean | undefined;
}

/**
 * What a node needs next: a step, one review or fetch, several reviews at once, or its verdict. To
 * hold a node is to leave it, with this evidence, for a person to approve or reject.
 */
export type Move<T extends Types = Types> =
  | { step: Step<T["stepName"]> }
  | { work: Review | Fetch }
  | { reviews: Review[] }
  | { verdict: T["verdict"] }
  | { hold: string[] };

/** An approval that `isFinal` is the act itself, and no step follows it. */
export type Checkpoint<T extends Types = Types> =
  | { step: Step<T["stepName"]> }
  | { ask: Node<T>; question: string; isFinal?: boolean }
  | { revoke: Node<T> };

/** All that a step needs to know of its run. Each kind adds its own fields. */
export interface StepInput {
  problem: BaseProblem;
  name: string;
  node: { nodeId: string };
}
