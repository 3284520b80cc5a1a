/** A proxy and a rationed authority, remote back ends, and approvals. */

import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { SimulatedRun } from "../../bench/simulated-run.ts";
import { refuseFork } from "../../cli/io/summary.ts";
import { optimize } from "../../kinds/optimize/index.ts";
import { loadRunFile } from "../../kinds/optimize/load/run-file.ts";
import { rationsLeft } from "../../kinds/optimize/state/tiers.ts";
import { readPopcorn } from "../../kinds/optimize/steps/remote.ts";
import { beginClosing } from "../../services/scheduler/endings.ts";
import { SLOW } from "../support/components.ts";
import {
  eventsOf,
  folder,
  launch,
  pawl,
  project,
  RUN,
  root,
  run,
  runDirOf,
  scoring,
  sleepers,
  uniqueSeconds,
  verdictsOf,
} from "../support/project.ts";

/** Each candidate is its cost by the proxy, and its true cost. */
async function twoTiers(candidates, rations = 10) {
  const sim = new SimulatedRun(
    1,
    { noise: 0, isTimed: false, authority: { noise: 0.01, rations } },
    { policies: { maxIterations: candidates.length } },
  );
  await sim.calibrate();
  const starts = [];
  for (const [cost, trueCost] of candidates) {
    const { attemptId, work } = sim.begin();
    starts.push(sim.state.nodes.get(work.from).number);
    await sim.submit(attemptId, cost, "", trueCost);
    sim.commit({ type: "attempt.ended", attemptId, outcome: { kind: "done" } });
  }
  await sim.calibrate();
  const { state } = sim;
  const readings = state.kindState.tiers.readings.map(
    ({ node, ruling }) => `#${node.number} ${ruling}`,
  );
  return {
    state,
    starts,
    readings,
    summary: optimize.presenter.summary(state),
    facts: Object.fromEntries(optimize.presenter.facts(state)),
  };
}

describe("rations", () => {
  test("none is spent on a gain inside the noise, and the leader is not called the champion", async () => {
    const { readings, summary, facts } = await twoTiers([[0.99, 0.99]]);
    expect(readings).toEqual([]);
    expect(summary).toMatchObject({
      champion_score: 1,
      tiers: { leader_proxy_score: 0.99, rations_spent: 0 },
    });
    expect(facts.leader).toContain("not confirmed");
  });

  test("small gains add up to one, and the baseline is measured first", async () => {
    const { readings, summary } = await twoTiers([0.99, 0.98, 0.94].map((cost) => [cost, cost]));
    expect(readings).toEqual(["#0 first", "#3 better"]);
    expect(summary.champion_score).toBe(0.94);
  });

  test("a leader that the authority finds worse is deposed, and coders go back to the confirmed champion", async () => {
    const { readings, starts, summary } = await twoTiers([
      [0.8, 0.8],
      [0.5, 1.2],
      [0.9, 0.9],
    ]);
    expect(readings).toEqual(["#0 first", "#1 better", "#2 worse"]);
    expect(starts).toEqual([0, 1, 1]);
    expect(summary.champion_score).toBe(0.8);
  });

  test("a proxy whose gains are not real is distrusted, and the operator is warned", async () => {
    const { summary, facts } = await twoTiers([0.9, 0.7, 0.4, 0.1].map((cost) => [cost, 1.001]));
    expect(summary.tiers.proxy).toMatchObject({
      is_predicting: false,
      slope: expect.toSatisfy((slope) => slope < 0.4),
    });
    expect(facts.proxy).toContain("HAS STOPPED PREDICTING");
  });

  test("no more are spent than the window has, the last goes to the final leader, and they come back", async () => {
    const { state, readings } = await twoTiers(
      [0.8, 0.6, 0.4, 0.2].map((cost) => [cost, cost]),
      3,
    );
    expect(readings).toEqual(["#0 first", "#1 better", "#4 better"]);
    expect([rationsLeft(state, 0), rationsLeft(state, 1)]).toEqual([0, 3]);
  });
});

describe("a submission", () => {
  /** Its command logs what it was sent, and the secret that it was given. */
  function submitting(options = {}, then = "") {
    const log = join(folder(), "log");
    const dir = project({
      ...options,
      problem: {
        leaderboard: "toy",
        auto_submit: true,
        submit_cmd: "sh submit.sh {candidate}",
        ration_per_window: 5,
        ...options.problem,
      },
      files: {
        "problem/submit.sh": `. "./$1"\necho "$score $BOARD_SECRET" >> ${log}\n${then}\necho "{\\"score\\": $score}"\n`,
      },
    });
    return {
      dir,
      sent: () => (existsSync(log) ? readFileSync(log, "utf8").trim().split("\n") : []),
    };
  }
  const env = { BOARD_SECRET: "hush" };

  test(
    "waits for an approval of that very candidate, whatever auto_submit says, and fires once",
    SLOW,
    async () => {
      const { dir, sent } = submitting({
        script: [scoring(7), scoring(5, 'test -z "$BOARD_SECRET" || test -e submit.sh\n')],
      });
      const { json, code, stderr } = await run(dir, [], env);
      expect([code, json.status, json.champion_score, sent()]).toEqual([
        0,
        "awaiting_approval",
        10,
        [],
      ]);
      expect(stderr).toContain("auto_submit: is not obeyed");
      expect(json.held).toEqual([json.tiers.leader_hash]);

      for (const which of [[], ["1"]])
        expect((await pawl(dir, ["approve", json.run_id, ...which], env)).code).toBe(2);
      const approved = await pawl(
        dir,
        ["approve", json.run_id, json.held[0].slice(0, 12), "--json"],
        env,
      );
      expect(approved.json).toMatchObject({
        status: "done",
        champion_score: 5,
        held: [],
        tiers: { confirmed_score: 5, rations_spent: 1 },
      });
      await pawl(dir, ["resume", json.run_id], env);
      expect(sent()).toEqual(["5 hush"]);
    },
  );

  test("that is rejected is not asked about again", SLOW, async () => {
    const { dir, sent } = submitting();
    const { json } = await run(dir);
    expect((await pawl(dir, ["reject", json.run_id, "1", "--json"])).json).toMatchObject({
      status: "done",
      held: [],
      champion_score: 10,
    });
    expect(sent()).toEqual([]);
  });

  test(
    "that a crash cut short ends with Pawl, and is asked about, and not repeated",
    SLOW,
    async () => {
      const seconds = uniqueSeconds();
      const { dir, sent } = submitting({}, `sleep ${seconds}`);
      const { json } = await run(dir);
      const approving = launch(dir, ["approve", json.run_id, "1"]);
      await expect.poll(() => sleepers(seconds)).toHaveLength(1);
      approving.child.kill("SIGKILL");
      await approving.ended;
      await expect.poll(() => sleepers(seconds)).toEqual([]);

      const resumed = await pawl(dir, ["resume", runDirOf(dir), "--json"]);
      expect(resumed.json).toMatchObject({
        status: "awaiting_approval",
        tiers: { rations_spent: 1 },
      });
      expect(resumed.stderr).toContain("may have gone through");
      expect(sent()).toHaveLength(1);
    },
  );

  async function approved() {
    const sim = new SimulatedRun(1, {
      noise: 0,
      isTimed: false,
      authority: { noise: 0.01, rations: 1 },
    });
    sim.state.problem.remote.authority.isIrreversible = true;
    await sim.propose(0.5);
    const nodeId = sim.state.approvals.awaiting.node.id;
    sim.commit({ type: "approval.closed", number: 1, nodeId, decision: "approved" });
    const submission = () => sim.state.tasks.values().find(({ work }) => work.step?.once);
    return { sim, nodeId, submission };
  }

  test("can be taken back until it starts", async () => {
    const { sim, nodeId, submission } = await approved();
    expect(submission()).toBeDefined();
    sim.commit({ type: "approval.revoked", nodeId });
    expect([submission(), sim.state.approvals.awaiting]).toEqual([undefined, undefined]);
  });

  test("that is under way is waited for by a run that is closing", async () => {
    const { sim, submission } = await approved();
    const attemptId = `${submission().id}.1`;
    sim.commit({ type: "attempt.started", attemptId, holder: "test" });
    for (const draft of beginClosing(sim.state, { status: "done", reason: "" })) sim.commit(draft);
    expect([[...sim.state.attempts.keys()], sim.state.ending]).toEqual([[attemptId], undefined]);
  });

  test("cannot be made from a copy of a fleet's run", async () => {
    const { sim } = await approved();
    expect(() => refuseFork({ ...sim.state, sandbox: { asked: "fleet" } })).toThrow("Add --server");
  });

  test("cannot be passed off as a benchmark", () => {
    const dir = project({
      problem: { benchmark_cmd: "popcorn submit {candidate} --mode  leaderboard" },
    });
    expect(() => loadRunFile(join(dir, "run.yaml"))).toThrow("Put that command under submit_cmd");
  });
});

describe("a remote benchmark", () => {
  test(
    "alone has the credentials. Exit 1 is a verdict, and any other is tried again",
    SLOW,
    async () => {
      const once = join(folder(), "once");
      const remote = `[ "$SECRET" = hush ] || exit 9\n. "./$1"\n[ $score = 7 ] && exit 1\n[ $score = 5 ] && mkdir ${once} && exit 255\necho "{\\"score\\": $score}"`;
      const dir = project({
        script: [scoring(7), scoring(5)],
        problem: {
          benchmark_cmd: "sh remote.sh {candidate}",
          entrypoints: { correctness: `sh -c '. ./candidate.sh && test -z "$SECRET"'` },
        },
        files: { "problem/remote.sh": remote },
      });
      const { json, stderr } = await run(dir, [], { SECRET: "hush" });
      expect(verdictsOf(dir).map(({ kind }) => kind)).toEqual(["baseline", "failed", "better"]);
      expect(stderr).toContain("the remote back end failed in 1 of");
      expect(json.champion_score).toBe(5);
    },
  );

  test("popcorn-cli's shapes and its ranked score are read in the problem's unit", () => {
    const shapes = "n: 32\n ⏱ 20.0 ± 0.70 µs\nn: 64\n ⏱ 2.00 ± 0.01 ms\n";
    expect(readPopcorn(shapes).score).toBeCloseTo(200);
    expect(
      readPopcorn(
        `Geomean score (secret) on B200: 0.5 s\nGeomean score (public) on B200: 0.0066 s\n${shapes}`,
        1,
      ).score,
    ).toBeCloseTo(6.6);
    expect(readPopcorn("Waiting...")).toBe("printed no timing");
  });

  test.each([
    ["ssh", "sh on-ssh.sh gpu-box sh bench.sh", 'shift 3\nexec sh -c "$*"'],
    [
      "srun",
      "sh on-slurm.sh sh bench.sh",
      'while expr "x$1" : x- >/dev/null; do shift; done\nexec "$@"',
    ],
  ])(
    "the recipe for %s carries the candidate there and the score back, through a stand-in",
    async (program, command, standIn) => {
      const bin = folder({ [program]: `#!/bin/sh\n${standIn}\n` });
      chmodSync(join(bin, program), 0o755);
      const recipe = command.split(" ")[1];
      const dir = project({
        script: [scoring(7, "exit 3\n"), scoring(5)],
        problem: { benchmark_cmd: `${command} candidate.sh`, entrypoints: {}, correctness: {} },
        files: { [`problem/${recipe}`]: readFileSync(join(root, "examples/remote", recipe)) },
      });
      const { json, stderr } = await pawl(dir, RUN, { PATH: `${bin}:${process.env.PATH}` });
      expect(json.champion_score, stderr).toBe(5);
      expect(eventsOf(dir, "node.settled")[1].verdict.reason).toBe(
        "the remote back end refused it",
      );
    },
  );
});
