/** Launches that fail by chance: good work survives them, and work that is wrong now and then does not. */

import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { flaws, simulateGate, UNLUCKY } from "../../bench/luck.ts";
import { STEADY } from "../../bench/noise.ts";
import { SimulatedRun, simulatedCoders } from "../../bench/simulated-run.ts";
import { listLosses } from "../../kinds/optimize/state/dead-ends.ts";
import { errorShare } from "../../kinds/optimize/statistics/evidence.ts";
import { blobReader, fromTree } from "../../shared/base/trees.ts";
import { unwrap } from "../../shared/http/parcel.ts";
import { remoteApi } from "../../shared/http/remote-api.ts";
import { audit } from "../../shared/ledger/audit.ts";
import { found } from "../../shared/run/work.ts";
import { SLOW } from "../support/components.ts";
import { eventsOf, folder, pawl, project, run, scoring, verdictsOf } from "../support/project.ts";
import { candidate, modelRun, openScheduler } from "../support/scheduler.ts";
import { call, KEY, startVendor } from "../support/vendor.ts";

const never = new AbortController().signal;

describe("when a tenth of all launches fail", () => {
  test("a twofold gain is crowned in at least 99 runs of 100", async () => {
    expect((await simulateGate(UNLUCKY, { cost: 0.5, runs: 200 })).crowned).toBeGreaterThanOrEqual(
      198,
    );
  });

  test.each(Object.entries(flaws).slice(0, -1))(
    "a candidate that %s is never crowned, however it insists",
    async (_, flaw) => {
      expect(
        (await simulateGate(UNLUCKY, { cost: 0.5, runs: 50, flaw, insists: true })).crowned,
      ).toBe(0);
    },
  );
});

test("where nothing fails by chance, a slow candidate costs four launches and a wrong one two", async () => {
  expect((await simulateGate(STEADY, { cost: 3, runs: 5 })).launches).toBe(4);
  expect((await simulateGate(STEADY, { cost: 0.5, runs: 5, flaw: () => true })).launches).toBe(2);
});

describe("real launches", SLOW, () => {
  /** Each command fails at its first launch and at every seventh after it, whoever's turn that is. */
  function flaky() {
    const counts = folder();
    const script = `name=$1; shift; echo >>${counts}/$name
[ $(( $(wc -l <${counts}/$name) % 7 )) != 1 ] || { [ $name = benchmark ]; exit; }
exec "$@"`;
    return {
      files: { "problem/flaky.sh": script },
      of: (name, rest) => `sh flaky.sh ${name} ${rest}`,
    };
  }

  test("a failure in the set-up, a build, a check, a stage or the benchmark loses nothing, and the user is told", async () => {
    const { files, of } = flaky();
    const entrypoints = {
      setup: of("setup", "true"),
      build: of("build", "true"),
      correctness: of("check", "sh check.sh {candidate} {seed}"),
      benchmark: of("benchmark", "sh bench.sh {candidate}"),
    };
    const stages = [{ name: "quick", command: of("stage", "true") }];
    const dir = project({
      script: [scoring(5)],
      problem: { entrypoints, stages },
      files,
    });
    const { json, stderr } = await run(dir);
    expect(json, stderr).toMatchObject({
      ...{ status: "done", champion_score: 5, champion_changes: 1 },
      certificate: { confirmed: true },
    });
    expect(json.flaky.map(({ command }) => command).sort()).toEqual([
      ...["benchmark", "build", "correctness", "setup", 'stage "quick"'],
    ]);
    expect(stderr.match(/flaky evaluator: .*the correctness check failed in \d+ of/g)).toHaveLength(
      1,
    );
  });

  test("nor does one in generate, solve or the judge", async () => {
    const { files, of } = flaky();
    const sealed = {
      generate: of("generate", "sh generate.sh {seed} {input}"),
      solve: of("solve", "sh candidate.sh {output}"),
      judge: of("judge", "cat {output}"),
    };
    const answering = (score) => `echo '{"score": ${score}}' >"$1"`;
    const dir = project({
      script: [answering(5)],
      problem: { entrypoints: undefined, correctness: undefined, sealed, visible: ["flaky.sh"] },
      files: {
        ...files,
        "problem/candidate.sh": answering(10),
        "problem/generate.sh": 'echo "$1" >"$2"',
      },
    });
    const { json, stderr } = await run(dir);
    expect(json, stderr).toMatchObject({ champion_score: 5, certificate: { confirmed: true } });
  });

  test("a wrong candidate is shown its own failure, though its last launch failed in another way", async () => {
    const latch = join(folder(), "once");
    const dir = project({
      script: [
        scoring(5, `mkdir ${latch} 2>/dev/null && answer=0 || { echo port in use; exit 1; }`),
      ],
    });
    await run(dir);
    const results = eventsOf(dir, "attempt.ended").map(({ outcome }) => outcome.result?.outcome);
    expect(results.find((result) => result?.kind === "failed").feedback).toMatch(
      /^wrong answer.*In another launch:\nport in use/s,
    );
  });

  test("validate says that a check is flaky, and how often it fails", async () => {
    const { files, of } = flaky();
    const entrypoints = {
      correctness: of("check", "sh check.sh {candidate}"),
      benchmark: "sh bench.sh {candidate}",
    };
    const dir = project({ problem: { entrypoints }, files });
    const { json } = await pawl(dir, ["validate", "problem", "--json", "--sandbox", "none"]);
    expect(json.flaky).toEqual([{ command: "correctness", failures: 3, launches: 16 }]);
  });

  test("a coder that calls run_eval again gets one second verdict, and then a repeat", async () => {
    const write = call("write_file", { path: "candidate.sh", content: "exit 1" });
    const calls = [[write, call("run_eval")], [call("run_eval")], [call("run_eval")]];
    const vendor = await startVendor((_, turn) => ({ calls: calls[turn] }));
    const dir = project({ run: vendor.config });
    expect((await run(dir, [], { MOCK_KEY: KEY })).json.candidates).toBe(1);
    const [second, third] = vendor.requests.slice(2).map(({ messages }) => messages.at(-1).content);
    expect(second).toMatch(/^Candidate #1: rejected.*its second verdict/);
    expect(third).toMatch(/^This repeats an earlier candidate/);
  });

  test("a change to comments alone is crowned where it lowers the score, and is not a loop", async () => {
    const padded = (count) => `${"# padding\n".repeat(count)}answer=42\n`;
    const dir = project({
      script: [6, 5, 4, 3, 2, 1].map(padded),
      files: {
        "problem/candidate.sh": padded(7),
        "problem/bench.sh": 'echo "{\\"score\\": $(wc -c <"$1")}"',
      },
    });
    expect((await run(dir)).json).toMatchObject({ champion_score: 20, champion_changes: 6 });
    expect(eventsOf(dir, "watchdog.acted")).toEqual([]);
  });
});

/** A coder at a real scheduler. The test says which launches fail. */
async function seated(runFile = {}) {
  const scheduler = await openScheduler({
    ...modelRun,
    search: "greedy",
    policies: {},
    ...runFile,
  });
  await scheduler.drainGate();
  const [job] = scheduler.jobs("iteration");
  await scheduler.api.claim(job, "test");
  let number = 0;
  const submit = async (score) => {
    const answer = await scheduler.api.propose(job, candidate(score), { number: ++number });
    await scheduler.drainGate();
    return { ...answer, node: scheduler.run.state.nodes.get(answer.nodeId) };
  };
  return { scheduler, job, submit, state: scheduler.run.state };
}

/** Fails the first `count` launches that match. */
const first = (count, matches) => {
  let left = count;
  return (launch) => matches(launch) && left-- > 0;
};

describe("whose fault a failure is", () => {
  test("a champion's mishap costs neither it nor its challenger anything", async () => {
    const { scheduler, submit, state } = await seated();
    await submit(8);
    scheduler.fails = first(2, ({ score, isTimed }) => isTimed && score === "8");
    expect((await submit(5)).node.verdict.kind).toBe("better");
    expect(state.kindState.crowns.map(({ figures }) => [figures.score, figures.isExact])).toEqual([
      ...[10, 8, 5].map((score) => [score, true]),
    ]);
  });

  test("a champion that goes on failing where the baseline passes is deposed", async () => {
    const { scheduler, submit, state } = await seated();
    const { nodeId } = await submit(8);
    scheduler.fails = ({ score, isTimed }) => isTimed && score === "8";
    await submit(5);
    expect([...state.kindState.deposed.keys()]).toEqual([nodeId]);
    expect(state.kindState.crowns.map(({ figures }) => figures.score)).toEqual([10, 5]);
  });

  test("a spell in which every launch fails is held against nobody", async () => {
    const { scheduler, submit, state } = await seated();
    await submit(8);
    let count = 0;
    scheduler.fails = ({ isTimed }) => isTimed && ++count > 1 && count < 12;
    expect((await submit(5)).node.verdict.kind).toBe("better");
    expect(state.kindState.deposed.size).toBe(0);
  });

  test("a race that a second try would hide is rejected, with the counts", async () => {
    const { scheduler, submit } = await seated();
    let count = 0;
    scheduler.fails = ({ score, isTimed }) => !isTimed && score === "5" && ++count % 8 === 0;
    const { node } = await submit(5);
    expect(node.verdict).toMatchObject({ kind: "failed", stage: "correctness", cause: "flaky" });
    expect(node.verdict.reason).toMatch(/failed in \d+ of its \d+ launches, against 0 of \d+/);
    expect((await submit(5)).isRepeat).toBe(true);
  });

  test("a candidate that failed on one seed meets that seed again, however many others it passes", async () => {
    const sim = new SimulatedRun(1, STEADY, { coders: simulatedCoders(1) });
    Object.assign(sim.state.problem, {
      entrypoints: { ...sim.state.problem.entrypoints, benchmark: ["bench", "{seed}"] },
    });
    await sim.calibrate();
    let badSeed = null;
    sim.nextFlaw = ({ isTimed, seed }) => {
      if (isTimed) badSeed ??= seed;
      return seed === badSeed;
    };
    const { attemptId } = sim.begin();
    const node = await sim.submit(attemptId, 0.5);
    await sim.resubmit(attemptId, node);
    expect([node.isReopened, node.verdict.reason]).toEqual([true, "the benchmark failed"]);
  });
});

describe("a second verdict", () => {
  test("crowns what failed by chance, overturns its dead end, and replaces the first everywhere", async () => {
    const { scheduler, job, submit, state } = await seated();
    const ask = (request) => scheduler.api.ask(job, request);
    await ask({ kind: "tool", name: "declare_approach", input: { approach: "caching" } });
    scheduler.fails = first(2, ({ score }) => score === "5");
    const { node } = await submit(5);
    expect(node.verdict.kind).toBe("failed");
    await ask({
      kind: "tool",
      name: "report_deadend",
      input: { approach_class: "caching", summary: "it broke" },
    });
    expect(await ask({ kind: "search", query: "Candidate" })).toContain("#1: rejected");

    expect(await submit(5)).toMatchObject({ nodeId: node.id, isRepeat: false });
    const { feedback } = await scheduler.api.awaitVerdict(job, node.id, never);
    expect(feedback.verdict.kind).toBe("better");
    expect(state.kind.presenter.tell(feedback)).toContain("new best");
    expect(state.settled.map(({ number }) => number)).toEqual([0, 1]);
    expect(state.kindState.deadEnds.byId.get("D1").overturnedBy).toBe(node);
    expect(await ask({ kind: "search", query: "Candidate" })).not.toContain("#1: rejected");
    expect(eventsOf(scheduler.dir, "watchdog.acted")).toEqual([]);
    await scheduler.restart();
    expect(scheduler.run.state.kindState.crowns.at(-1).node.id).toBe(node.id);
    expect((await audit(scheduler.runDir, { isLive: false })).breaks).toEqual([]);
  });

  test("is given once, counts as one loss, and does not put off the watchdog", async () => {
    const { scheduler, job, submit, state } = await seated();
    await scheduler.api.ask(job, {
      kind: "tool",
      name: "declare_approach",
      input: { approach: "caching" },
    });
    const repeats = [];
    for (let count = 0; count < 6; count++) repeats.push((await submit("wrong")).isRepeat);
    expect(repeats).toEqual([false, false, true, true, true, true]);
    expect(listLosses(state, "caching", state.problem.trees.baseline)).toHaveLength(1);
    expect(eventsOf(scheduler.dir, "watchdog.acted").at(-1).action).toBe("kill");
  });

  test("is not given to an exact loser", async () => {
    const { submit } = await seated();
    await submit(20);
    expect((await submit(20)).isRepeat).toBe(true);
  });

  test("of an inconclusive duel spends a new share of the error allowance", async () => {
    const sim = new SimulatedRun(1, STEADY, { coders: simulatedCoders(1) });
    await sim.calibrate();
    const { attemptId } = sim.begin();
    let node = await sim.submit(attemptId, 1);
    while (node.verdict.kind !== "inconclusive") node = await sim.submit(attemptId, 1);
    const { duels } = sim.state.kindState;
    await sim.resubmit(attemptId, node);
    expect(found(node, "dueled").level).toBe(errorShare(duels + 1));
  });

  test("mends a check that objected to the layout alone", async () => {
    const { scheduler, submit } = await seated();
    scheduler.fails = ({ score }) => score === "5  ";
    await submit("5  ");
    const { node } = await submit(5);
    expect([node.twin.number, node.verdict.kind]).toEqual([1, "better"]);
  });
});

test("the same call to propose, made again, is answered alike and leaves no trace", async () => {
  const { scheduler, job } = await seated();
  const send = (number) => scheduler.api.propose(job, candidate("wrong"), { number });
  const [answer, ...others] = await Promise.all([send(1), send(1), send(1)]);
  await scheduler.drainGate();
  const events = eventsOf(scheduler.dir);
  expect(answer.isRepeat).toBe(false);
  expect([...others, await send(1)]).toEqual([answer, answer, answer]);
  expect(eventsOf(scheduler.dir)).toEqual(events);

  for (const number of [2, 2, 3, 3]) await send(number).then(scheduler.drainGate);
  const counts = ["reopened", "repeated"].map(
    (type) => eventsOf(scheduler.dir, `node.${type}`).length,
  );
  expect(counts).toEqual([1, 1]);
  expect(verdictsOf(scheduler.dir)).toHaveLength(3);
});

test("a proposal whose answer is lost on its way over HTTP is sent again, and is no repeat", async () => {
  const { scheduler, job } = await seated();
  const numbers = [];
  await using server = createServer(async (request, response) => {
    const { json, blobs } = await unwrap(request.headers["content-type"], request);
    const files = fromTree(json.tree, blobReader(blobs));
    const answer = await scheduler.api.propose(job, files, json);
    if (numbers.push(json.number) === 1) request.socket.destroy();
    else response.setHeader("content-type", "application/json").end(JSON.stringify(answer));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const there = { ...job, scheduler: `http://127.0.0.1:${server.address().port}` };
  expect(await remoteApi("", never).propose(there, candidate(5), { number: 7 })).toMatchObject({
    isRepeat: false,
  });
  expect([numbers, scheduler.run.state.attempts.get(job.attemptId).proposals.length]).toEqual([
    [7, 7],
    1,
  ]);
});
