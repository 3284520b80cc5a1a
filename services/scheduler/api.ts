/** The API over one owned run. Each check and the write that it guards share one synchronous step. */

import { type Lease, LeaseLost, type SchedulerApi } from "../../shared/api.ts";
import { fromTree, sha256 } from "../../shared/files.ts";
import { kinds } from "../../shared/kinds/kinds.ts";
import type { Job } from "../../shared/queue/queue.ts";
import {
  type Attempt,
  leftMsOf,
  must,
  nextAttemptId,
  type Task,
  taskIdOf,
} from "../../shared/run/state.ts";
import { reserve, settle } from "./calls.ts";
import type { OwnedRun } from "./owned-run.ts";
import { retire } from "./plan.ts";
import { propose, search } from "./proposals.ts";

/** `clock` is monotonic, so that neither a change of date nor a suspend looks like silence. */
export function createApi(run: OwnedRun, clock = (): number => performance.now()): SchedulerApi {
  const { state } = run;
  const heardMs = new WeakMap<Attempt, number>();
  const find = (job: Job): Attempt | undefined =>
    job.runId === state.runId ? state.attempts.get(job.attemptId) : undefined;
  const fence = (job: Job): Attempt => {
    const attempt = find(job);
    if (!attempt) throw new LeaseLost(`attempt ${job.attemptId} is not live`);
    return attempt;
  };

  const losses = new Map<string, (error: LeaseLost) => void>();
  run.listeners.add((event) => {
    if (event.type !== "attempt.ended") return;
    losses.get(event.attemptId)?.(new LeaseLost(`attempt ${event.attemptId} has ended`));
    losses.delete(event.attemptId);
  });

  return {
    async claim(job, holder) {
      const task = state.tasks.get(taskIdOf(job.attemptId));
      const isWanted = task && !task.isLeased && nextAttemptId(task) === job.attemptId;
      if (!isWanted || state.ending || job.runId !== state.runId) return undefined;
      const lease = leaseFor(run, task);
      const packs = lease.kind === "iteration" ? [Buffer.from(JSON.stringify(lease.pack))] : [];
      const [pack] = packs.map(sha256);
      run.commit([{ type: "attempt.started", attemptId: job.attemptId, holder, pack }], packs);
      if (!find(job)) return undefined;
      heardMs.set(fence(job), clock());
      return lease;
    },
    async heartbeat(job) {
      heardMs.set(fence(job), clock());
    },
    awaitLoss: (job) => new Promise((_, reject) => losses.set(fence(job).id, reject)),
    async note(job, text) {
      const { id: attemptId, noteCount } = fence(job);
      run.commit([{ type: "attempt.noted", attemptId, number: noteCount + 1, text }]);
    },
    async finish(job, { outcome, blobs, retirement }) {
      const { id: attemptId, task } = fence(job);
      const retired =
        retirement && task.work.kind === "iteration"
          ? retire(state, task.work.coderId, retirement)
          : [];
      run.commit([{ type: "attempt.ended", attemptId, outcome }, ...retired], blobs);
    },
    readBlob: async (job, hash) => fence(job) && run.readBlob(hash),
    readFiles: async (job, tree) => fence(job) && fromTree(tree, run.readBlob),

    propose: async (job, files) => propose(run, fence(job), files),
    async awaitVerdict(job, nodeId, signal) {
      const node = must(state.nodes, nodeId);
      while (fence(job) && state.unsettled.has(node)) await run.nextCommit(signal);
      return kinds[state.kind].tell(state, node);
    },
    search: async (job, query) => fence(job) && search(state, query),
    async reportDeadEnd(job, deadEnd) {
      run.commit([{ type: "finding.recorded", attemptId: fence(job).id, ...deadEnd }]);
    },

    async openSeat(job, socket) {
      run.commit([{ type: "seat.opened", attemptId: fence(job).id, socket }]);
    },
    async record(job, from, text) {
      const { id: attemptId, messageCount } = fence(job);
      const bytes = Buffer.from(text);
      run.commit(
        [
          {
            type: "message.recorded",
            attemptId,
            number: messageCount + 1,
            from,
            content: sha256(bytes),
          },
        ],
        [bytes],
      );
    },

    async reserve(job, call, signal) {
      for (;;) {
        const answer = reserve(run, fence(job), call);
        if (answer !== "wait") return answer === "reserved" ? undefined : answer;
        await run.nextCommit(signal);
      }
    },
    async settle(runId, callId, usage) {
      if (runId === state.runId) settle(run, callId, usage);
    },

    leases: async () =>
      [...state.attempts.values()].map((attempt) => ({
        runId: state.runId,
        attemptId: attempt.id,
        silentMs: clock() - (heardMs.get(attempt) ?? 0),
        leaseMs: state.settings.policies.leaseMs,
      })),
    async expire(job, silentMs) {
      if (!find(job)) return;
      const outcome = { kind: "expired", silentMs: Math.round(silentMs) } as const;
      run.commit([{ type: "attempt.ended", attemptId: job.attemptId, outcome }]);
    },
  };
}

function leaseFor({ state, readBlob }: OwnedRun, { work }: Task): Lease {
  const { policies, coders } = state.settings;
  if (work.kind === "step") {
    const brief = kinds[state.kind].brief(state, work.step, leftMsOf(state, Date.now()));
    return { kind: "step", policies, runKind: state.kind, brief };
  }
  const coder = coders.find(({ id }) => id === work.coderId);
  if (!coder) throw new Error(`coder ${work.coderId} has a task but no settings`);
  const pack = kinds[state.kind].pack(state, work, readBlob);
  return { kind: "iteration", policies, iteration: work, coder, pack };
}
