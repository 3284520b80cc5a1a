/** All that an agent has for one attempt: its lease, its worktree and its way to the gate. */
import type { Logger } from "pino";
import { textFile, toTree } from "../../../shared/base/files.ts";
import type { Unusable } from "../../../shared/events/events.ts";
import type { IterationLease } from "../../../shared/protocol/api.ts";
import type { Holding } from "../../../shared/protocol/lease.ts";
import { FORM_FILE } from "../../../shared/run/kind.ts";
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

  constructor(attempt: Attempt) {
    this.attempt = attempt;
  }

  get #noun(): string {
    return this.attempt.lease.context.forms ? "submission" : "candidate";
  }

  /** Proposes the worktree's candidate and waits for the verdict, worded for the coder. */
  async evaluate(form?: { name: string; input: unknown }): Promise<string> {
    const { api, job, worktree, signal, clock } = this.attempt;
    const found = await worktree.candidate();
    const files =
      form && !("refused" in found)
        ? new Map([...found, [FORM_FILE, textFile(JSON.stringify(form))]])
        : found;
    this.#submitted = "refused" in files ? files.refused : toTree(files).hash;
    const proposal =
      "refused" in files ? files : await api.propose(job, files, ++this.#submissions);
    if ("refused" in proposal)
      return proposal.isAnswer ? proposal.refused : this.refuse(proposal.refused);
    this.hasProposed = true;
    const verdict = await clock.pauseFor(api.awaitVerdict(job, proposal.nodeId, signal));
    if (!proposal.isRepeat) return verdict;
    return `This repeats an earlier ${this.#noun}, so it was not run again. Try something different. The verdict then was:\n${verdict}`;
  }

  async refuse(reason: string): Promise<string> {
    this.#submitted ??= reason;
    await this.attempt.api.notice(this.attempt.job, `a ${this.#noun} was refused: ${reason}`);
    return `Refused${this.attempt.lease.context.forms ? " before the gate" : " without an evaluation"}: ${reason}.`;
  }

  /** Evaluates the worktree if it has changed since it was last submitted. */
  async submitEdits(): Promise<string | undefined> {
    const { worktree, lease } = this.attempt;
    if (!worktree.isUsed || lease.context.forms) return undefined;
    const files = await worktree.candidate();
    const now = "refused" in files ? files.refused : toTree(files).hash;
    return now === this.#submitted || now === lease.context.trees.from
      ? undefined
      : this.evaluate();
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
    const { api, job } = this.attempt;
    await this.submitEdits();
    if (this.#submitted === undefined && !isStopping)
      await api.notice(job, `the iteration ended with no ${this.#noun}`);
  }
}
