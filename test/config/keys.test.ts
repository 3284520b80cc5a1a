/** What a key does, from the file in which it is written. Keys that another suite shows at work are not here. */

import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { promote } from "../../kinds/explore/promotion/promote.ts";
import { kinds } from "../../kinds/index.ts";
import { Digests } from "../../services/scheduler/digest-file.ts";
import { nextEvents } from "../../services/scheduler/plan.ts";
import { isStale } from "../../services/watchdog/rules.ts";
import { runLoop } from "../../services/worker/agents/loop.ts";
import { textFile } from "../../shared/base/files.ts";
import { loadRun } from "../../shared/run/load.ts";
import { totalCharged } from "../../shared/run/spend.ts";
import { nextAttemptId } from "../../shared/run/work.ts";
import {
  changesIn,
  commit,
  exploration,
  openExploration,
  ROLES,
  review,
} from "../support/explore.ts";
import { openRun, recordingLauncher } from "../support/keys.ts";
import { project } from "../support/project.ts";
import { modelRun } from "../support/scheduler.ts";
import { call, KEY, PRICE, startVendor } from "../support/vendor.ts";
import { claim, coders, EVIDENCE, even, FAILS, openBench, paper } from "../support/verify.ts";

const [coder] = modelRun.coders;
const losses = (count) => Array.from({ length: count }, (_, index) => 20 + index);
const load = (dir) => loadRun(kinds, join(dir, "run.yaml"));

/** Claims the first task of a kind, in a run of any kind. */
async function take({ api, state }, isWanted) {
  const task = state.tasks.values().find(({ isLeased, work }) => !isLeased && isWanted(work));
  const job = { runId: state.runId, attemptId: nextAttemptId(task) };
  return { api, job, lease: await api.claim(job, "test") };
}

/** The launches of the step that is waiting. */
async function launchesOf(bench) {
  const { lease } = await take(bench, ({ kind }) => kind === "step");
  const launches = [];
  await bench.run.state.kind.gate.execute(
    lease.stepInput,
    recordingLauncher(bench.run.readBlob, launches),
  );
  expect(launches).not.toEqual([]);
  return launches;
}

describe("the sandbox", () => {
  const MACHINE = { image: "theirs:1", limits: { memory_mb: 100, processes: 20 } };
  const RESOURCES = { image: "theirs:1", memoryMb: 100, processCount: 20 };
  const expectAll = (all, each) => expect(all).toMatchObject(all.map(() => each));

  test.each([
    ["the problem's", { problem: MACHINE }, RESOURCES],
    ["Chi's", { problem: { eval_sandbox_image: "chi:1" } }, { image: "chi:1", memoryMb: 4_096 }],
    [
      "the run file's, before the problem's",
      { run: MACHINE, problem: { image: "old:1", limits: { memory_mb: 999, processes: 999 } } },
      RESOURCES,
    ],
  ])("image and limits, %s, reach every launch and the coder", async (_, files, resources) => {
    const { launches, play } = await openRun(files);
    const [{ context }] = await play(5);
    expectAll([context, ...launches], { resources });
  });

  test("verify's image, limits and timeout_seconds reach the checks and the coder", async () => {
    const bench = await openBench({ run: { ...MACHINE, timeout_seconds: 77 } });
    const { job, lease } = await bench.take();
    const form = { name: "submit_evidence", input: { claim: "a", ...EVIDENCE } };
    const files = { "evidence/a/derivation.md": "Halve it." };
    await bench.api.propose(
      job,
      new Map(Object.entries(files).map(([path, text]) => [path, textFile(text)])),
      { form },
    );
    expect(lease.context.resources).toMatchObject(RESOURCES);
    expectAll(await launchesOf(bench), { resources: RESOURCES, timeoutMs: 77_000 });
  });

  test("explore's reach a design's tests and its branch", async () => {
    const lab = await openExploration(1, { run: { ...MACHINE, timeout_seconds: 77 } });
    const { context } = await lab.submit("d1", { tests: ["true"] });
    expect(context.resources).toMatchObject(RESOURCES);
    expectAll(await launchesOf(lab), { resources: RESOURCES, timeoutMs: 77_000 });
  });

  test("sandbox_image is the coder's alone, in a run of any kind", async () => {
    const own = { sandbox_image: "mine:1" };
    const run = await openRun({ run: { ...MACHINE, coders: [{ ...coder, ...own }] } });
    const bench = await openBench({
      run: { ...MACHINE, coders: [{ ...coders(1, "work")[0], ...own }] },
    });
    const lab = await openExploration(1, {
      run: { ...MACHINE, coders: [{ adapter: "scripted", script: "branches.json", ...own }] },
    });
    const contexts = [(await run.play(5))[0], (await bench.take()).lease, await lab.submit("d1")];
    expect(contexts.map(({ context }) => context.resources.image)).toEqual(Array(3).fill("mine:1"));
    expectAll([...run.launches, (await lab.reviewer("d1", "novelty")).context], {
      resources: RESOURCES,
    });
  });

  test("the set-up, the back end and every other launch each have their own time limit", async () => {
    const entrypoints = { setup: "fetch", correctness: "check" };
    const limits = { timeout_seconds: 7, setup_timeout_seconds: 8, remote_timeout_seconds: 9 };
    const { launches } = await openRun({
      problem: { entrypoints, benchmark_cmd: "far", ...limits },
    });
    expect(Object.fromEntries(launches.map(({ argv, timeoutMs }) => [argv[0], timeoutMs]))).toEqual(
      { check: 7_000, fetch: 8_000, far: 9_000 },
    );
  });
});

describe("score", () => {
  const scored = (score, more) => ({
    score: { metric: "cost", direction: "minimize", ...score },
    ...more,
  });

  test.each([
    [{}, undefined],
    [{ timed: true }, {}],
    [{ unit: "ms" }, {}],
    [{ unit: "ms", timed: false }, undefined],
    [{ cores: 3 }, { cores: 3 }],
  ])("%j gives its launches the timing %j", async (score, timing) => {
    const { launches } = await openRun({ problem: scored(score) });
    expect(launches.at(-1).resources.timing).toEqual(timing);
  });

  test.each([
    ["s", 2],
    ["us", 2_000_000],
  ])("in the unit %s, two seconds on the clock score %d", async (unit, score) => {
    const { state } = await openRun({ problem: scored({ source: "clock", unit }) });
    expect(state.kind.presenter.summary(state).baseline_score).toBeCloseTo(score);
  });

  test.each([
    [{}, {}, [true, true]],
    [{ min_gain_pct: 10 }, {}, [false, true]],
    [{}, { promote_margin_pct: 10 }, [false, true]],
    [{ min_gain_pct: 1 }, { promote_margin_pct: 10 }, [true, true]],
  ])(
    "with %j and %j, a small noisy gain and a large one are crowned: %j",
    async (score, more, crowned) => {
      const [baseline, ...lines] = [10, 9.5, 8].map((each) => ({ score: each, noise: 0.001 }));
      const { play, state } = await openRun({ problem: scored(score, more), baseline });
      const played = await play(...lines);
      const crowns = state.kindState.crowns.map(({ node }) => node.id);
      expect(played.map(({ nodeId }) => crowns.includes(nodeId))).toEqual(crowned);
    },
  );

  test.each([
    [{ max: 60 }, 61, 60, "size is 61, above its limit of 60"],
    [{ min: 40 }, 39, 40, "size is 39, below its limit of 40"],
    [{ max_decrease_pct: 10 }, 44, 45, "size is 44, below its limit of 45"],
  ])("the constraint %j refuses %d and admits %d", async (size, outside, inside, reason) => {
    const { play, state } = await openRun({
      problem: scored({ constraints: { size } }),
      baseline: { score: 10, size: 50 },
    });
    const [refused] = await play({ score: 5, size: outside }, { score: 6, size: inside });
    expect(refused.verdict.reason).toBe(reason);
    expect(state.kind.presenter.summary(state).champion_score).toBe(6);
  });
});

describe("the authority", () => {
  /** The scores of the candidates that it was asked about. */
  async function consulted(problem, ...lines) {
    const run = await openRun({ problem: { confirm_cmd: "confirm {candidate}", ...problem } });
    await run.play(...lines);
    const { readings } = run.state.kindState.tiers;
    return { ...run, readings: readings.map(({ score, ruling }) => `${score} ${ruling}`) };
  }

  test("confirm_cmd scores the baseline and then a leader, with no approval", async () => {
    const { readings, launches } = await consulted(
      { ration_per_window: 9 },
      { score: 5, remote: 6 },
    );
    expect(readings).toEqual(["10 first", "6 better"]);
    expect(launches.findLast(({ isOnHost }) => isOnHost).argv).toEqual([
      "confirm",
      ".pawl/candidate/candidate.sh",
    ]);
  });

  test("leaderboard is named in the question before a submission", async () => {
    const problem = { submit_cmd: "send {candidate}", leaderboard: "sums" };
    const { play, state } = await openRun({ problem });
    await play(5);
    expect(state.approvals.awaiting.question).toContain("submit it to the leaderboard sums?");
  });

  test("current_best stands in for the baseline's reading", async () => {
    const { readings } = await consulted({ ration_per_window: 9, current_best: 3 }, 5);
    expect(readings).toEqual(["5 worse"]);
  });

  test("authority_noise_pct decides which gains are worth a ration", async () => {
    const noisy = await consulted({ ration_per_window: 9, authority_noise_pct: 20 }, 9, 4);
    expect(noisy.readings).toEqual(["10 first", "4 better"]);
    const quiet = await consulted({ ration_per_window: 9, authority_noise_pct: 1 }, 9, 4);
    expect(quiet.readings).toEqual(["10 first", "9 better", "4 better"]);
  });

  test("ration_per_window are spent, less one for the end, and return after ration_window_seconds", async () => {
    const rations = { ration_per_window: 3, ration_window_seconds: 5_000 };
    const { readings, state } = await consulted(rations, 8, 6, 4);
    expect(readings).toEqual(["10 first", "8 better"]);
    const [first] = state.kindState.tiers.spentAtMs;
    expect(nextEvents(state, first + 4_999_999)).toEqual([]);
    expect(nextEvents(state, first + 5_000_000)).toMatchObject([
      { work: { step: { name: "consult" } } },
    ]);
  });
});

describe("the context", () => {
  test("has the goal, and the problem's name and description", async () => {
    const problem = { name: "knapsack", description: "Pack the most value." };
    const { play } = await openRun({ run: { goal: "Keep it readable." }, problem });
    const [{ context }] = await play(5);
    for (const text of ["Keep it readable.", ...Object.values(problem)])
      expect(context.prompt[0]).toContain(text);
  });

  test("has the task of the peer.config that is named", async () => {
    const config = (text) => ({ prompt: { system_message: text } });
    const files = {
      "oe/initial_program.py": "",
      "oe/evaluator.py": "def evaluate(path): pass",
      ...{ "oe/config.yaml": config("Pack circles."), "oe/config_b.yaml": config("Pack squares.") },
    };
    const { problem } = await load(
      project({ run: { problem: "oe", peer: { config: "config_b.yaml" } }, files }),
    );
    expect(problem.description).toContain("Pack squares.");
  });

  test("has the problem's strategies in place of the coder's", async () => {
    const run = { coders: [{ ...coder, strategy: "unroll" }] };
    const { play } = await openRun({ run, problem: { strategies: ["vectorise"] } });
    const [{ context }] = await play(5);
    expect(context.prompt[1]).toContain("vectorise");
    expect(context.prompt[1]).not.toContain("unroll");
  });
});

describe("policies and search", () => {
  const oneRound = { round_iterations: 1 };

  test.each([
    [{ target_score: 6 }, [8, 6, 4], 2, "done", "the target score of 6 is met"],
    [{ ...oneRound, patience: 2 }, losses(4), 2, "done", "no confirmed gain in 2 rounds"],
    [{ ...oneRound, patience: 1, on_stuck: "pause" }, losses(4), 1, "paused", "no confirmed gain"],
    [{ round_iterations: 2, max_rounds: 1 }, [9, 8, 7], 2, "budget_exhausted", "its 1 round"],
  ])("%j ends the run", async (policies, lines, count, status, reason) => {
    const { play, state } = await openRun({ run: { policies } });
    expect(await play(...lines)).toHaveLength(count);
    expect(state.ending).toMatchObject({ status, reason: expect.stringContaining(reason) });
  });

  test.each([
    [2, 4],
    [4, 8],
  ])(
    "with repeat_k %d, the same candidate is proposed %d times before the kill",
    async (k, count) => {
      const { play } = await openRun({ run: { policies: { repeat_k: k, max_kills: 1 } } });
      expect(await play(...Array(12).fill(20))).toHaveLength(count);
    },
  );

  test.each([
    [{ heartbeat_seconds: 1 }, 1_000],
    [{ heartbeat_seconds: 20, lease_seconds: 90 }, 20_000],
    [{ heartbeat_seconds: 20, lease_seconds: 6 }, 2_000],
  ])(
    "with %j, a holder beats each %d ms, and is stale after two are missed",
    async (policies, ms) => {
      const { api, lease } = await (await openRun({ run: { policies } })).take("iteration");
      const [view] = await api.leases();
      expect(lease.policies.heartbeatMs).toBe(ms);
      expect([2, 3].map((beats) => isStale({ ...view, silentMs: beats * ms }))).toEqual([
        false,
        true,
      ]);
    },
  );

  test("stronger_model takes the fifth round without a gain", async () => {
    const { play } = await openRun({
      run: {
        prices: { ...modelRun.prices, "mock/strong": PRICE },
        coders: [{ ...coder, stronger_model: "mock/strong" }],
        policies: oneRound,
      },
    });
    const models = (await play(...losses(6))).map((lease) => lease.coder.agent.model);
    expect(models).toEqual([...Array(4).fill("coder"), "strong", "coder"]);
  });

  const searched = async (search, count) => {
    const policies = { ...oneRound, max_iterations: count };
    const { play } = await openRun({ run: { search, policies } });
    return (await play(5, ...losses(count - 1))).map(({ iteration }) => iteration);
  };

  test.each([
    [{}, true],
    [{ islands: 1 }, false],
    [{ policy: "greedy" }, false],
  ])("with the search %j, a stuck run leaves its first island: %s", async (search, leaves) => {
    const islands = new Set((await searched(search, 8)).map(({ island }) => island));
    expect(islands.size > 1).toBe(leaves);
  });

  test("search.seed fixes the planner's draws", async () => {
    const drawn = async (seed) => (await searched({ seed }, 5)).map(({ strategy }) => strategy);
    const first = await drawn(1);
    expect(await drawn(1)).toEqual(first);
    expect(await drawn(2)).not.toEqual(first);
  });

  test.each([
    ["pause", "paused"],
    ["stop", "stalled"],
  ])("a stuck verify run with on_stuck: %s is %s", async (on_stuck, status) => {
    const bench = await openBench({ run: { policies: { patience: 1, on_stuck } } });
    while (!bench.state.ending) await (await bench.take()).end();
    expect(bench.state.ending).toMatchObject({ status });
  });

  test("max_rounds and round_iterations end an explore run", async () => {
    const policies = { round_iterations: 1, max_rounds: 1 };
    const lab = await openExploration(3, { run: { planner: "serial", policies } });
    await lab.evaluate("d1", { all: review(1) });
    expect(lab.state.ending).toMatchObject({ reason: "the run has had its 1 round" });
  });
});

describe("the digest", () => {
  /** Tells whether `digest.md` is written at a time. */
  function watch(run) {
    const digests = new Digests(run);
    const path = join(run.dir, "digest.md");
    return (nowMs) => {
      rmSync(path, { force: true });
      digests.writeIfDue(nowMs);
      return existsSync(path);
    };
  }

  test("is written each digest_seconds", async () => {
    const { owned } = await openRun({ run: { notify: { digest_seconds: 5 } } });
    expect([0, 4_999, 5_000, 9_999].map(watch(owned))).toEqual([true, false, true, false]);
  });

  test("and each digest_iterations", async () => {
    const { owned, play } = await openRun({ run: { notify: { digest_iterations: 2 } } });
    const isWritten = watch(owned);
    const written = [isWritten(0)];
    for (const line of losses(4)) written.push((await play(line)) && isWritten(0));
    expect(written).toEqual([true, false, true, false, true]);
  });

  test("a mission's digestThreshold counts packets, whose size is its packetSize", async () => {
    const ids = [..."abcdefgh"];
    const claims = ids.map((id, at) => claim(id, 2, { needs: ids.slice(0, at).slice(-1) }));
    const { providers, prices } = modelRun;
    const mission = { paper: "source.md", maxWorkers: 1, packetSize: 1, digestThreshold: 2 };
    const models = { worker: "mock/coder" };
    const file = JSON.stringify({ ...mission, models, providers, prices });
    const bench = await openBench({ claims, files: { "run.yaml": file } });
    const isWritten = watch(bench.run);
    expect(isWritten(0)).toBe(true);
    await bench.list(claims);
    expect([bench.jobs(), isWritten(3_600_000)]).toEqual([["work a"], false]);
    await bench.work();
    expect(isWritten(3_600_000)).toBe(true);
  });
});

describe("a model's keys", () => {
  const SAMPLING = { max_output_tokens: 777, context_tokens: 5_500, effort: "low" };

  /** Its model calls a tool once, having read so much that SAMPLING's context is nearly full. */
  async function openVendor(provider) {
    const vendor = await startVendor(
      (_, turn) => ({ inputTokens: 5_000, calls: turn === 0 ? [call("look")] : [] }),
      provider,
    );
    vi.stubEnv("MOCK_KEY", KEY);
    onTestFinished(() => void vi.unstubAllEnvs());
    const prices = Object.fromEntries(
      ["coder", "own", "all"].map((name) => [`mock/${name}`, PRICE]),
    );
    return {
      run: { providers: vendor.config.providers, prices, coders: vendor.config.coders },
      /** The requests of one attempt. */
      async ask(attempt) {
        const { agent, model, coder: seated } = attempt.lease;
        const tools = { specs: [], endsTurn: () => false, use: async () => "Nothing." };
        const { signal } = new AbortController();
        await runLoop(agent ?? model ?? seated.agent, { ...attempt, signal }, tools);
        return vendor.requests.splice(0);
      },
    };
  }
  const sampled = (model) => [{ model, max_tokens: 777, reasoning_effort: "low" }];

  test.each([
    ["chat", { max_tokens: 777, reasoning_effort: "low" }],
    ["messages", { max_tokens: 777, output_config: { effort: "low" } }],
    ["responses", { max_output_tokens: 777, reasoning: { effort: "low" } }],
  ])("shape a coder's calls over %s", async (api, request) => {
    const { run, ask } = await openVendor({ api });
    const { take: lease } = await openRun({ run: { ...run, coders: [{ ...coder, ...SAMPLING }] } });
    expect(await ask(await lease("iteration"))).toMatchObject([request]);
  });

  test("and the director's", async () => {
    const { run, ask } = await openVendor();
    const director = { model: "mock/own", ...SAMPLING };
    const opened = await openRun({ run: { ...run, director, policies: { round_iterations: 1 } } });
    await opened.play(...losses(2));
    expect(await ask(await opened.take("counsel"))).toMatchObject(sampled("own"));
  });

  test.each(["refuter", "judge"])("and the %s's, and not the other reviewer's", async (role) => {
    const { run, ask } = await openVendor();
    const reviewers = { [role]: { model: "mock/own", ...SAMPLING } };
    const bench = await openBench({ run: { ...run, reviewers } });
    const reviews = { refuter: null, judge: null };
    await (await bench.take()).prove("a", { kinds: ["step"] });
    for (const each of Object.keys(reviews)) {
      const attempt = await take(bench, (work) => work.role === each);
      expect(await ask(attempt)).toMatchObject(
        each === role ? sampled("own") : Array(2).fill({ model: "coder", max_tokens: 8_192 }),
      );
      const findings = { attempts: [{ tried: "Halving it.", found: "Nothing." }], objections: [] };
      await bench.api.ask(attempt.job, { kind: "review", input: findings });
      await bench.api.finish(attempt.job, { outcome: { kind: "done" } });
    }
  });

  async function exploreReviews(reviewers) {
    const { run, ask } = await openVendor();
    const lab = await openExploration(1, { run: { ...run, reviewers } });
    await lab.submit("d1");
    const requests = [];
    for (const role of ROLES)
      requests.push(await ask(await take(lab, (work) => work.role === role)));
    return requests;
  }

  test("and each of explore's reviewers'", async () => {
    const own = (index) => ({ model: "mock/own", ...SAMPLING, max_output_tokens: 700 + index });
    const requests = await exploreReviews(
      Object.fromEntries(ROLES.map((role, at) => [role, own(at)])),
    );
    expect(requests).toMatchObject(
      ROLES.map((_, at) => [{ ...sampled("own")[0], max_tokens: 700 + at }]),
    );
  });

  test("a role that names no model has those of all, and its own before them", async () => {
    const all = { model: "mock/all", ...SAMPLING };
    const [first, second, third] = ROLES;
    const own = { [first]: { effort: "high" }, [second]: { max_output_tokens: 600 } };
    const [one, two, three, four] = await exploreReviews({
      ...{ all, ...own },
      [third]: { context_tokens: 100_000 },
    });
    const [usual] = sampled("all");
    expect(one).toMatchObject([{ ...usual, reasoning_effort: "high" }]);
    expect(two).toMatchObject([{ ...usual, max_tokens: 600 }]);
    expect(three).toMatchObject([usual, usual]);
    expect(four).toMatchObject([usual]);
  });

  test("each part of a call is charged at its own price", async () => {
    const prices = { "mock/coder": { input: 1, cached_input: 2, cache_write: 3, output: 4 } };
    const { take: lease, state } = await openRun({ run: { prices } });
    const { api, job } = await lease("iteration");
    const usage = { input: 1, cachedInput: 10, cacheWrite: 100, output: 1_000 };
    const asked = { id: `${job.attemptId}.1`, inputTokens: 111, outputTokens: 1_000 };
    await api.reserve(job, asked, new AbortController().signal);
    await api.settle(job, asked.id, { usage });
    expect(totalCharged(state.spend)).toBe(4_321_000);
  });
});

describe("verify", () => {
  test("checks names the folder whose checks are run", async () => {
    const files = { "strict/even.sh": even(`[ $n = 2 ] && { ${FAILS}; exit; }`) };
    const bench = await openBench({ run: { checks: "strict" }, files });
    await bench.work();
    expect(bench.labels()).toEqual({ a: "refuted" });
  });

  test("a claim's regime is put to its coder", async () => {
    const bench = await openBench({ claims: [claim("a", 2, { regime: "for small k" })] });
    expect((await bench.take()).prompt).toContain("for small k");
  });

  test("a claim's line picks one of the places where its quotation stands", async () => {
    const files = { "source.md": "# Twice\n(a) 2 = 2k\n\n(a) 2 = 2k\n" };
    await expect(load(paper({ files }))).rejects.toThrow("stands at source.md:2, source.md:4");
    const bench = await openBench({ claims: [claim("a", 2, { line: 4 })], files });
    expect(bench.document("claims.md")).toContain("The source (source.md, line 4) says");
  });
});

describe("explore", () => {
  test("project and branches name what is recorded", async () => {
    const lab = await openExploration(2, { run: { project: "ledger", branches: ["x", "y"] } });
    expect(lab.record()).toMatchObject({
      project: "ledger",
      candidates: [{ branch: "x" }, { branch: "y" }],
    });
  });

  test.each(["evidence_quality", "architecture_fit", "testability"])(
    "thresholds.%s holds back a design that the default would pass",
    async (category) => {
      const lab = await openExploration(1, { run: { thresholds: { [category]: 5 } } });
      await lab.evaluate("d1");
      expect(lab.node("d1").verdict.reason).toBe(`short of the thresholds: ${category} 4 of 5`);
    },
  );

  test("thresholds.disagreement leaves a design unresolved", async () => {
    const lab = await openExploration(1, { run: { thresholds: { disagreement: 0 } } });
    await lab.evaluate("d1", { novelty: review(5) });
    expect(lab.states()).toEqual({ d1: "UNRESOLVED" });
  });

  test("promote.folder and promote.index are where a design is written and listed", async () => {
    const run = { promote: { folder: "decided/sums", index: "research/pricing.org" } };
    const lab = await openExploration(1, { run });
    await lab.evaluate("d1");
    promote(lab.notesDir, lab.promotion("d1"));
    expect(changesIn(lab.notesDir)).toEqual([
      expect.stringMatching(/^decided\/sums\/\d+-method-d1\.org$/),
      "research/pricing.org",
    ]);
    expect(readFileSync(join(lab.notesDir, "research/pricing.org"), "utf8")).toContain("Method d1");
  });

  test("repository.scope is all of the repository that the run holds", async () => {
    const files = { "code/src/sum.sh": "inside the scope", "code/vendor/big.sh": "outside it" };
    const dir = exploration({ files, run: { repository: { path: "code", scope: "src" } } });
    commit(join(dir, "code"));
    const held = (await load(dir)).blobs.map(String);
    expect(Object.values(files).map((text) => held.includes(text))).toEqual([true, false]);
  });
});

describe("a key that does nothing says so", () => {
  test.each([
    ["coders[0].sandbox", { run: { ...modelRun, coders: [{ ...coder, sandbox: "docker" }] } }],
    ["sandbox_network", { run: { ...modelRun, coders: [{ ...coder, sandbox_network: "host" }] } }],
    ["dir", { problem: { dir: "elsewhere" } }],
    ["eval_backend", { problem: { eval_backend: "popcorn" } }],
    ["eval_sandbox", { problem: { eval_sandbox: "docker" } }],
    ["correctness.tolerance", { problem: { correctness: { seeds: [1], tolerance: 0.1 } } }],
    ["score.repeats", { problem: { score: { repeats: 3, direction: "minimize" } } }],
  ])("%s", async (key, files) => {
    const { notices } = await load(project(files));
    expect(notices).toEqual([expect.stringContaining(`${key}: accepted, but has no effect`)]);
  });

  test.each([
    ["stronger_model", "verify", { stronger_model: "mock/coder" }],
    ["stronger_model", "explore", { stronger_model: "mock/coder" }],
    ["strategy", "explore", { strategy: "be bold" }],
  ])("%s, in %s", async (key, kind, more) => {
    const run = { ...modelRun, coders: [{ ...coder, ...more }] };
    const { notices } = await load({ verify: paper, explore: exploration }[kind]({ run }));
    expect(notices).toContainEqual(expect.stringContaining(`${key}: accepted, but has no effect`));
  });
});
