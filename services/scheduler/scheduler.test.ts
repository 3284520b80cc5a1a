/** Leases, fences and caps, at the scheduler's API and through the watchdog. */
import { describe, expect, test } from "vitest";
import { textFile } from "../../shared/base/files.ts";
import { limits } from "../../shared/base/limits.ts";
import { LeaseLost } from "../../shared/protocol/api.ts";
import { totalCharged } from "../../shared/run/spend.ts";
import { eventsOf, verdictsOf } from "../../test/support/project.ts";
import { candidate, modelRun, openScheduler } from "../../test/support/scheduler.ts";

const never = new AbortController().signal;

async function leasedCoder(runFile = {}) {
  const scheduler = await openScheduler({ ...modelRun, ...runFile });
  await scheduler.drainGate();
  const [job] = scheduler.jobs("iteration");
  await scheduler.api.claim(job, "test");
  return { scheduler, job, api: scheduler.api };
}

describe("the scheduler", () => {
  test("plans no coder's task until the baseline has a score", async () => {
    const scheduler = await openScheduler(modelRun);
    expect(scheduler.jobs("iteration")).toEqual([]);
    await scheduler.drainGate();
    expect(scheduler.jobs("iteration")).toHaveLength(1);
  });

  test("leases an attempt to one of its claimants", async () => {
    const { api, jobs } = await openScheduler(modelRun);
    const [job] = jobs();
    const leases = await Promise.all(["a", "b", "c"].map((holder) => api.claim(job, holder)));
    expect(leases.filter(Boolean)).toHaveLength(1);
  });

  test("case 4: twenty submissions to a slow evaluator meet a cap, and a clear refusal", async () => {
    const { scheduler, api, job } = await leasedCoder();
    const answers = await Promise.all(
      Array.from({ length: 20 }, (_, n) => api.propose(job, candidate(100 + n))),
    );
    expect(answers.filter((answer) => answer.nodeId)).toHaveLength(limits.pendingNodes);
    expect(answers.at(-1).refused).toBe(
      "you already have 3 waiting at the gate, which is the limit: wait for a verdict",
    );
    await scheduler.drainGate();
    expect(await api.propose(job, candidate(1))).toMatchObject({ isRepeat: false });
  });

  test.each([
    [{ "check.sh": textFile("") }, "check.sh is not part of the candidate"],
    [{ "candidate.sh/../../x": textFile("") }, "is not part of the candidate"],
    [{ "candidate.sh": { mode: "link", bytes: Buffer.from("check.sh") } }, "is a link"],
    [{ "candidate.sh": textFile("x".repeat(limits.candidate.bytes + 1)) }, "at most 32 MiB"],
    [
      Object.fromEntries(Array.from({ length: 10_001 }, (_, n) => [`f${n}`, textFile("")])),
      "at most 10000 files",
    ],
    [{}, "no files"],
  ])("refuses proposal %# before any evaluation", async (files, reason) => {
    const { scheduler, api, job } = await leasedCoder();
    expect((await api.propose(job, new Map(Object.entries(files)))).refused).toContain(reason);
    expect(scheduler.jobs("step")).toEqual([]);
  });

  test("case 23: twenty calls at once, of up to $0.30 each, get three reservations under a $1 cap", async () => {
    const { scheduler, api, job } = await leasedCoder({ budgets: { total_usd: 1 } });
    const calls = Array.from({ length: 20 }, (_, n) => ({
      id: `${job.attemptId}.${n}`,
      inputTokens: 0,
      outputTokens: 3000,
    }));
    const answers = calls.map((each) => api.reserve(job, each, never));
    await answers[0];
    expect(scheduler.run.state.spend.open.size).toBe(3);
    // They shared a transaction, and the first was not answered before all were on disk.
    expect(eventsOf(scheduler.dir, "call.reserved")).toHaveLength(3);
    for (const { id } of calls.slice(0, 3))
      await api.settle(job, id, {
        usage: { input: 0, cachedInput: 0, cacheWrite: 0, output: 3000 },
      });
    expect((await Promise.all(answers)).filter((answer) => answer.refusal)).toHaveLength(17);
    expect(totalCharged(scheduler.run.state.spend)).toBe(0.9e9);
  });

  test("a call that is refused takes nothing from those that arrived with it", async () => {
    const { scheduler, api, job } = await leasedCoder();
    const stranger = { ...job, attemptId: "t99.1" };
    const answers = await Promise.allSettled(
      [job, stranger, job].map((each) => api.notice(each, "a")),
    );
    expect(answers.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "fulfilled"]);
    expect(eventsOf(scheduler.dir, "notice.given").map(({ number }) => number)).toEqual([1, 2]);
  });

  test("a fault is retried and never cached: the run fails with the error, and a resume tries again", async () => {
    const scheduler = await openScheduler(modelRun);
    for (let tries = 0; tries < limits.faultsPerTask; tries++) {
      const [job] = scheduler.jobs();
      await scheduler.api.claim(job, "test");
      await scheduler.api.finish(job, { outcome: { kind: "fault", error: "the engine is down" } });
    }
    expect(scheduler.run.state.ending).toMatchObject({
      status: "failed",
      reason: expect.stringContaining("the engine is down"),
    });
    expect(verdictsOf(scheduler.dir)).toEqual([]);
    await scheduler.restart();
    await scheduler.drainGate();
    expect(verdictsOf(scheduler.dir)).toMatchObject([{ kind: "baseline", score: 10 }]);
  });

  test("a superseded attempt's writes are all refused", async () => {
    const { api, job } = await leasedCoder();
    await api.expire(job, 1);
    const late = [
      api.heartbeat(job),
      api.propose(job, candidate(1)),
      api.ask(job, { kind: "note", text: "a" }),
      api.reserve(job, { id: "c", inputTokens: 1, outputTokens: 1 }, never),
      api.finish(job, { outcome: { kind: "done" } }),
    ];
    for (const { reason } of await Promise.allSettled(late))
      expect(reason).toBeInstanceOf(LeaseLost);
  });
});
