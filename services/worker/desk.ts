/** All that an agent has for one attempt: its lease, its worktree and its way to the gate. */
import type { Logger } from "pino";
import type { IterationLease, SchedulerApi } from "../../shared/api.ts";
import { LimitError } from "../../shared/errors.ts";
import type { Job } from "../../shared/queue/queue.ts";
import type { Worktree } from "./worktree.ts";

export interface Attempt {
  api: SchedulerApi;
  job: Job;
  lease: IterationLease;
  worktree: Worktree;
  signal: AbortSignal;
  log: Logger;
}

export class Desk {
  readonly attempt: Attempt;
  hasProposed = false;

  constructor(attempt: Attempt) {
    this.attempt = attempt;
  }

  /** Proposes the worktree's candidate and waits for the verdict, worded for the coder. */
  async evaluate(): Promise<string> {
    const { api, job, worktree, signal, log } = this.attempt;
    const proposal = await worktree.takeCandidate().then(
      (files) => api.propose(job, files),
      (error: unknown) => {
        if (error instanceof LimitError) return { refused: error.message };
        throw error;
      },
    );
    if ("refused" in proposal) {
      log.info({ ...job, ...proposal }, "proposal refused");
      return `Refused without an evaluation: ${proposal.refused}.`;
    }
    this.hasProposed = true;
    const verdict = await api.awaitVerdict(job, proposal.nodeId, signal);
    if (!proposal.isRepeat) return verdict;
    return `This repeats an earlier candidate, so it was not run again. Try something different. The verdict then was:\n${verdict}`;
  }
}
