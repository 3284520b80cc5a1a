/** Where iterations start, and with what strategy and model. */

import { describe, expect, test } from "vitest";
import { EXACT, SimulatedRun, simulatedCoders } from "../../bench/simulated-run.ts";
import { kinds } from "../../kinds/index.ts";
import { nextEvents } from "../../services/scheduler/plan.ts";
import { resumeRun } from "../../services/scheduler/run-directory.ts";
import { modelName } from "../../shared/events/settings.ts";
import { coderContext } from "../../shared/run/coder-context.ts";
import { advance } from "../../shared/run/fold.ts";
import { eventsOf, random } from "../support/project.ts";
import { candidate, modelRun, openScheduler } from "../support/scheduler.ts";

/** Plays `count` iterations, each of which proposes a candidate of the cost that `costOf` gives. */
async function play(overrides, count, costOf) {
  const run = new SimulatedRun(1, EXACT, { coders: simulatedCoders(1), ...overrides });
  await run.calibrate();
  const played = [];
  while (played.length < count) {
    const { attemptId, work } = run.begin();
    const context = coderContext(run.state, work, run.readBlob).prompt[1];
    const node = await run.submit(
      attemptId,
      costOf(work, played.length, run, attemptId),
      `program ${played.length}`,
    );
    run.commit({ type: "attempt.ended", attemptId, outcome: { kind: "done" } });
    played.push({ work, node, context });
  }
  return { run, played };
}

const search = (policy, seed = 1) => ({ search: { policy, islandCount: 3, seed } });
/** One early gain, and then only programs that beat the baseline and not the champion. */
const plateau = (_, index) => (index === 0 ? 0.5 : 0.8);

describe("islands", () => {
  test("case 7: each of thirty parallel children lands on the island that it was planned for", async () => {
    const run = new SimulatedRun(1, EXACT, { coders: simulatedCoders(30), ...search("islands") });
    const draw = random(7);
    await run.calibrate();
    const islands = new Set();
    for (let wave = 0; wave < 3; wave++) {
      const attempts = Array.from({ length: 30 }, () => run.begin()).toSorted(() => draw() - 0.5);
      for (const [index, { attemptId, work }] of attempts.entries()) {
        // Each is a little better than the last, so that it is sure of a place.
        const node = await run.submit(
          attemptId,
          wave + index === 0 ? 0.1 : 0.9 - (30 * wave + index) / 1e6,
        );
        const homes = [...run.state.kindState.islands.byName.values()].filter(({ members }) =>
          members.some((member) => member.node === node),
        );
        expect(homes.map(({ name }) => name)).toEqual([work.island]);
        islands.add(work.island[0]);
        run.commit({ type: "attempt.ended", attemptId, outcome: { kind: "done" } });
      }
    }
    expect([...islands].sort()).toEqual(["1", "2", "3"]);
  });

  test("a run that keeps gaining stays with its champion", async () => {
    const { played } = await play(search("islands"), 40, (_, index) => 0.9 ** (index + 1));
    expect(played.slice(1).map(({ work }) => work.from)).toEqual(
      played.slice(0, -1).map(({ node }) => node.id),
    );
  });

  test("on a plateau, an island is founded by rewrites, takes in the champion to cross with, and gives way", async () => {
    const { run, played } = await play(
      { ...search("islands"), policies: { roundIterations: 1_000 } },
      120,
      plateau,
    );
    const away = played.filter(({ work }) => work.island === "2");
    expect(away[0].work).toMatchObject({
      from: run.state.problem.trees.baseline,
      strategy: "rethink",
    });
    expect(away[0].context).toContain("You are on a fresh island.");
    expect(away.slice(0, 3).map(({ node }) => node.id)).toContain(away[3].work.from);
    const crossed = away.find(({ work }) => work.with);
    expect([crossed.work.from, crossed.work.with]).toContain(played[0].node.id);
    expect(crossed.context).toMatch(/# Another island's best: #\d.*program \d/s);
    expect(played.map(({ work }) => work.island)).toContain("2.1");
  });
});

test("greedy always starts from the champion, and independent from the coder's own best", async () => {
  const greedy = await play(search("greedy"), 40, plateau);
  expect(new Set(greedy.played.slice(1).map(({ work }) => work.from))).toEqual(
    new Set([greedy.played[0].node.id]),
  );

  const { played } = await play(
    { ...search("independent"), coders: simulatedCoders(2) },
    4,
    plateau,
  );
  expect(played.slice(2).map(({ work }) => work.from)).toEqual(
    played.slice(0, 2).map(({ node }) => node.id),
  );
});

test("the same seed makes the same choices, and another seed other ones", async () => {
  const choices = async (seed) =>
    (await play(search("islands", seed), 60, plateau)).played.map(({ work }) => work);
  expect(await choices(1)).toEqual(await choices(1));
  expect(await choices(2)).not.toEqual(await choices(1));
});

test("every choice can be made again from the ledger alone", async () => {
  const scheduler = await openScheduler({
    ...modelRun,
    coders: [{ ...modelRun.coders[0], count: 3 }],
    policies: { max_iterations: 15 },
  });
  for (let count = 0; count < 40; count++) {
    await scheduler.drainGate();
    const [job] = scheduler.jobs("iteration");
    await scheduler.api.claim(job, "test");
    await scheduler.api.propose(job, candidate(count === 0 ? 1 : 5 + count / 100));
    await scheduler.drainGate();
    await scheduler.api.finish(job, { outcome: { kind: "done" } });
  }
  let state: ReturnType<typeof advance>;
  const planned = [];
  for (const event of eventsOf(scheduler.dir)) {
    if (event.work?.kind === "iteration") {
      expect(nextEvents(state, 0)[0].work).toEqual(event.work);
      planned.push(event.work.island);
    }
    state = advance(kinds, state, event);
  }
  expect(new Set(planned).size).toBeGreaterThan(2);
});

describe("the bandit", () => {
  const share = (played, isCounted) =>
    played.slice(100).filter(({ work }) => isCounted(work)).length / 100;
  const charge = (run, attemptId, model, nanoUsd) => {
    const call = { callId: attemptId, attemptId, role: "coder", vendor: "sim", model };
    run.commit({ type: "call.reserved", ...call, tariff: [], tokens: 0, nanoUsd });
    run.commit({ type: "call.forfeited", callId: attemptId });
  };

  test("learns which strategy gains", async () => {
    const { played } = await play(search("greedy"), 200, ({ strategy }, index) =>
      strategy === "tune" ? 0.99 ** (index + 1) : 2,
    );
    expect(share(played, ({ strategy }) => strategy === "tune")).toBeGreaterThan(0.9);
  });

  test("prefers the cheaper of two models that gain alike", async () => {
    const coders = simulatedCoders(1, ["dear", "cheap"]);
    const { played } = await play(
      { ...search("greedy"), coders },
      200,
      ({ model }, index, run, attemptId) => {
        charge(run, attemptId, model, model === "sim/dear" ? 1e8 : 1e7);
        return 0.99 ** (index + 1);
      },
    );
    expect(share(played, ({ model }) => model === "sim/cheap")).toBeGreaterThan(0.9);
  });

  test("does not starve a paid model that gains for a free one that never does", async () => {
    const coders = simulatedCoders(1, ["paid", "free"]);
    const { played } = await play(
      { ...search("greedy"), coders },
      200,
      ({ model }, index, run, attemptId) => {
        if (model === "sim/free") return 2;
        charge(run, attemptId, model, 1e8);
        return 0.99 ** (index + 1);
      },
    );
    expect(share(played, ({ model }) => model === "sim/paid")).toBeGreaterThan(0.8);
  });

  test("case 5: stopped with three models and resumed with four in another order, statistics follow names", async () => {
    const names = ["mock/a", "mock/b", "mock/c", "mock/d"];
    const scheduler = await openScheduler({
      ...modelRun,
      prices: Object.fromEntries(names.map((name) => [name, { input: 0, output: 0 }])),
      coders: [{ id: "m", model: names.slice(0, 3) }],
      policies: {},
    });
    const iterate = async (count) => {
      await scheduler.drainGate();
      const [job] = scheduler.jobs("iteration");
      const { coder } = await scheduler.api.claim(job, "test");
      await scheduler.api.propose(
        job,
        candidate(coder.agent.model === "b" ? 9 - count / 10 : 20 + count),
      );
      await scheduler.drainGate();
      await scheduler.api.finish(job, { outcome: { kind: "done" } });
      return modelName(coder.agent);
    };
    for (let count = 0; count < 6; count++) await iterate(count);
    const before = structuredClone(scheduler.run.state.models.arms);
    expect([...before].filter(([, arm]) => arm.gains > 0).map(([name]) => name)).toEqual([
      "mock/b",
    ]);

    await scheduler.restart();
    const { settings, sandbox } = scheduler.run.state;
    const [coder] = settings.coders;
    const [b, c] = coder.otherModels;
    const reordered = {
      ...coder,
      agent: { ...c, adapter: "loop" },
      otherModels: [{ ...b, model: "d" }, { ...b, model: "a" }, b],
    };
    resumeRun(scheduler.run, { sandbox, settings: { ...settings, coders: [reordered] } });
    expect(scheduler.run.state.models.arms).toEqual(before);
    await iterate(6);
    expect(scheduler.run.state.models.arms.get("mock/d")).toMatchObject({ plays: 1, gains: 0 });
    expect(await iterate(7)).toBe("mock/d");
  });
});
