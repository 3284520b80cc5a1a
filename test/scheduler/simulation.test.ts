/**
 * The real scheduler and ledger under seeded faults. Holders are simulated, and take one step at a
 * time in a random order. Jobs are delivered twice and late, leases expire under holders that carry
 * on writing, and the scheduler crashes, sometimes tearing the mirror's last line.
 */

import { statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { audit } from "../../shared/ledger/audit.ts";
import { LeaseLost } from "../../shared/protocol/api.ts";
import { totalCharged } from "../../shared/run/spend.ts";
import { eventsOf, random } from "../support/project.ts";
import { candidate, modelRun, openScheduler } from "../support/scheduler.ts";

const CAP_NANO_USD = 5e9;
const never = new AbortController().signal;

async function* holder(scheduler, job, draw, seen) {
  const lease = await scheduler.api.claim(job, "sim");
  if (!lease) return void seen.duplicates++;
  yield;
  if (draw() < 0.05)
    return scheduler.api.finish(job, { outcome: { kind: "fault", error: "simulated" } });
  let finish = { outcome: { kind: "done" } };
  if (lease.kind === "step") finish = await scheduler.evaluate(lease);
  else {
    const id = `${job.attemptId}.1`;
    expect(
      await scheduler.api.reserve(job, { id, inputTokens: 0, outputTokens: 100 }, never),
    ).toMatchObject({ grant: { outputTokens: 100 } });
    seen.billedNanoUsd += 40 * 100_000;
    yield;
    for (const _ of draw() < 0.3 ? [1, 2] : [1]) {
      await scheduler.api.settle(job, id, {
        usage: { input: 0, cachedInput: 0, cacheWrite: 0, output: 40 },
      });
    }
    yield;
    const score = draw() < 0.2 ? "wrong" : Math.floor(draw() * 20);
    for (const _ of draw() < 0.3 ? [1, 2] : [1]) await scheduler.api.propose(job, candidate(score));
    seen.scores.add(score);
  }
  yield;
  await scheduler.api.finish(job, finish);
  yield;
  await scheduler.api.finish(job, finish);
  throw new Error("an attempt was finished twice");
}

async function simulate(seed) {
  const draw = random(seed);
  const pick = (items) => items[Math.floor(draw() * items.length)];
  const coders = [{ id: "m", model: "mock/coder", count: 4 }];
  const scheduler = await openScheduler({ ...modelRun, coders, policies: { max_iterations: 5 } });
  const seen = {
    duplicates: 0,
    lateWrites: 0,
    crashes: 0,
    billedNanoUsd: 0,
    scores: new Set([10]),
  };
  const [delivered, holders] = [[], []];

  for (let step = 0; step < 50_000; step++) {
    const { ending } = scheduler.run.state;
    if (ending && !ending.reason.includes("every coder")) await scheduler.restart();
    else if (ending) return { scheduler, seen };
    const roll = draw();
    if (roll < 0.01) {
      const mirror = join(scheduler.runDir, "ledger.jsonl");
      if (draw() < 0.5) truncateSync(mirror, statSync(mirror).size - Math.floor(draw() * 400));
      await scheduler.restart();
      seen.crashes++;
    } else if (roll < 0.04) {
      const lease = pick(await scheduler.api.leases());
      if (lease) await scheduler.api.expire(lease, 1);
    } else if (roll < 0.3) {
      const job = draw() < 0.3 ? pick(delivered) : pick(scheduler.jobs());
      if (job) delivered.push(job);
      if (job) holders.push(holder(scheduler, job, draw, seen));
    } else if (holders.length > 0) {
      const chosen = pick(holders);
      const { done } = await chosen.next().catch((error) => {
        if (!(error instanceof LeaseLost)) throw error;
        seen.lateWrites++;
        return { done: true };
      });
      if (done) holders.splice(holders.indexOf(chosen), 1);
    }
  }
  throw new Error("the run made no progress");
}

test.each(Array.from({ length: 30 }, (_, seed) => seed))(
  "seed %i settles each candidate exactly once, and again only if it was reopened",
  async (seed) => {
    const { scheduler, seen } = await simulate(seed);
    const { dir, run } = scheduler;
    expect(Math.min(seen.duplicates, seen.lateWrites, seen.crashes)).toBeGreaterThan(0);

    const idsOf = (type) =>
      eventsOf(dir, type)
        .map(({ nodeId }) => nodeId)
        .sort();
    expect(idsOf("node.settled")).toEqual(
      [...idsOf("node.proposed"), ...idsOf("node.reopened")].sort(),
    );
    expect(idsOf("node.proposed")).toHaveLength(seen.scores.size);
    const verdicts = eventsOf(dir, "node.settled").map(({ verdict }) => verdict);
    expect(verdicts.filter(({ kind }) => kind === "baseline")).toHaveLength(1);
    expect(run.state.kindState.crowns.at(-1).figures.score).toBe(
      Math.min(...[...seen.scores].filter(Number.isFinite)),
    );
    expect([...run.state.coderStates.values()].map(({ iterations }) => iterations)).toEqual([
      5, 5, 5, 5,
    ]);
    expect(totalCharged(run.state.spend)).toBeGreaterThanOrEqual(seen.billedNanoUsd);
    expect(totalCharged(run.state.spend)).toBeLessThanOrEqual(CAP_NANO_USD);
    expect((await audit(scheduler.runDir, { isLive: false })).breaks).toEqual([]);
  },
);
