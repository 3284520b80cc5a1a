/** All that an agent has for one attempt: its lease, its worktree and its way to the gate. */

import type { Logger } from "pino";
import type { Files } from "../../../shared/base/files.ts";
import { treeHash } from "../../../shared/base/trees.ts";
import type { Unusable } from "../../../shared/events/events.ts";
import type { IterationLease, VerdictReport } from "../../../shared/protocol/api.ts";
import type { Holding } from "../../../shared/protocol/lease.ts";
import { watchdogWarning } from "../../../shared/run/coder-context.ts";
import { automaticForm, type FilledForm } from "../../../shared/run/context.ts";
import type { Presenter } from "../../../shared/run/kind.ts";
import type { Refusal } from "../../../shared/run/moves.ts";
import type { Tool } from "../toolbox/tool.ts";
import type { Clock } from "./clock.ts";
import type { Worktree } from "./worktree.ts";

export interface Attempt extends Holding<IterationLease> {
  worktree: Worktree;
  clock: Clock;
  log: Logger;
}

const CLOCK_MS = 100;

export class AgentSession {
  readonly attempt: Attempt;
  hasProposed = false;
  isTimedOut = false;
  /** Set if its model answered, and nothing that it said was of any use. */
  unusable: Unusable | undefined;
  /** Those for the web, if its context allows any. */
  researchTools: Tool<{ attempt: Holding }>[] = [];
  /** What the vendor said, if it turned every call of the attempt away. */
  outage: string | undefined;
  /** The tree that was last submitted, or why it could not be. */
  #submitted: string | undefined;
  #submissions = 0;
  readonly #presenter: Presenter;

  constructor(attempt: Attempt, presenter: Presenter) {
    this.attempt = attempt;
    this.#presenter = presenter;
  }

  /** Submits the worktree's files with a form, and waits for the verdict, worded for the agent. */
  async submit(form: FilledForm): Promise<string> {
    const { api, job, lease, worktree, signal, clock } = this.attempt;
    const files = await worktree.candidate();
    this.#submitted = fingerprint(files);
    const proposal =
      "refused" in files
        ? files
        : await api.propose(job, files, {
            form,
            from: lease.context.trees.from,
            number: ++this.#submissions,
          });
    if ("refused" in proposal)
      return proposal.isAnswer ? proposal.refused : this.refuse(proposal.refused);
    this.hasProposed = true;
    const report = await clock.pauseFor(api.awaitVerdict(job, proposal.nodeId, signal));
    return wordVerdict(this.#presenter, report, proposal.isRepeat);
  }

  async refuse(reason: string): Promise<string> {
    const { api, job } = this.attempt;
    this.#submitted ??= reason;
    await api.notice(job, `a ${this.#presenter.noun} was refused: ${reason}`);
    return `Refused before the gate: ${reason.replace(/(?<![.?])$/, ".")}`;
  }

  /** Submits the worktree if it has changed since it was last submitted, and needs no arguments. */
  async submitEdits(): Promise<string | undefined> {
    const { worktree, lease } = this.attempt;
    const form = automaticForm(lease.context);
    if (!form || !worktree.isUsed) return undefined;
    const now = fingerprint(await worktree.candidate());
    const isNew = now !== this.#submitted && now !== lease.context.trees.from;
    return isNew ? this.submit(form) : undefined;
  }

  /** For an agent that paces itself. */
  whenTimeIsUp(act: () => void): Disposable {
    return setInterval(() => {
      this.isTimedOut = this.attempt.clock.leftMs <= 0;
      if (this.isTimedOut) act();
    }, CLOCK_MS);
  }

  /** Edits were paid for, so they are evaluated even if the agent never asked. */
  async finish(isStopping: boolean): Promise<void> {
    const { api, job, lease } = this.attempt;
    await this.submitEdits();
    if (this.#submitted === undefined && !isStopping && !lease.context.isOptional)
      await api.notice(job, `the iteration ended with no ${this.#presenter.noun}`);
  }
}

function wordVerdict(
  { tell, noun }: Presenter,
  { feedback, alarm }: VerdictReport,
  isRepeat = false,
): string {
  const repeat = `This repeats an earlier ${noun}, so it was not run again. Try something different. The verdict then was:`;
  return [isRepeat && repeat, tell(feedback), alarm && watchdogWarning(alarm, noun)]
    .filter(Boolean)
    .join("\n");
}

function fingerprint(files: Files | Refusal): string {
  return "refused" in files ? files.refused : treeHash(files);
}
