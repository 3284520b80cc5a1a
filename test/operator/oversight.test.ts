/** What a run that nobody watches writes down, and in which kind's words. */

import * as fs from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { describe, expect, test } from "vitest";
import { EXACT, SimulatedRun, simulatedCoders } from "../../bench/simulated-run.ts";
import { loadRunFile } from "../../kinds/optimize/load/run-file.ts";
import { Digests, writeDigest } from "../../services/scheduler/digest-file.ts";
import { coderContext } from "../../shared/run/coder-context.ts";
import { eventsOf, project } from "../support/project.ts";
import { modelRun, openScheduler } from "../support/scheduler.ts";
import { claim, openBench } from "../support/verify.ts";

const digestIn = (runDir) => fs.readFileSync(join(runDir, "digest.md"), "utf8");

describe("a verify run", () => {
  test("is watched in its own words", async () => {
    const bench = await openBench({ run: { policies: { eval_recency_iters: 4 } } });
    const prompts = [];
    for (let count = 0; count < 3; count++) {
      const coder = await bench.take();
      prompts.push(coder.prompt);
      await coder.end();
    }
    expect(eventsOf(bench.dir, "watchdog.acted")).toMatchObject([
      { action: "nudge", evidence: "1 iteration in a row with no new submission" },
      { action: "redirect", evidence: "2 iterations in a row with no new submission" },
    ]);
    expect(prompts[1]).toContain("Only a new submission moves the run on.");
    expect(prompts[2]).toContain("submit the result before you do anything else");
    writeDigest(bench.run);
    expect([...prompts, digestIn(bench.runDir)].join()).not.toMatch(/candidate|director|champion/);
  });

  test("keeps its last ten waves in the nodal note", async () => {
    const policies = { max_trials: 20, patience: 20, eval_recency_iters: 100 };
    const bench = await openBench({ run: { policies } });
    for (let count = 0; count < 10; count++) await (await bench.take()).end();
    await bench.work();
    const rows = bench.document("notes/nodal.md").match(/^\| \d.*/gm);
    expect(rows.map((row) => Number.parseInt(row.slice(1), 10))).toEqual([
      2, 3, 4, 5, 6, 7, 8, 9, 10, 11,
    ]);
    expect(rows.at(-1)).toBe("| 11 | 1 | 1 | 1 | 0 | 0 |");
  });

  test("has its digest rewritten after so many iterations, however little time has passed", async () => {
    const bench = await openBench({
      claims: [claim("a", 2), claim("b", 4)],
      run: { notify: { digest_iterations: 2 } },
    });
    const digests = new Digests(bench.run);
    const solid = [];
    digests.writeIfDue(0);
    for (let count = 0; count < 2; count++) {
      await bench.work();
      digests.writeIfDue(0);
      solid.push(Number(/(\d+) solid/.exec(digestIn(bench.runDir))?.[1] ?? 0));
    }
    expect(solid).toEqual([0, 2]);
  });
});

describe("an optimize run", () => {
  test("tells its coders to follow up a gain, with no word from the operator", async () => {
    const sim = new SimulatedRun(1, EXACT, {
      coders: simulatedCoders(1),
      policies: { roundIterations: 1 },
    });
    await sim.propose(0.5);
    const [, context] = coderContext(sim.state, sim.begin().work, sim.readBlob).prompt;
    expect(context).toMatch(/# Next focus\s+The last round .* brought a confirmed gain/);
    expect(context).not.toContain("From the operator");
  });

  test("asks a coder that timed out for a short route at once", async () => {
    const sim = new SimulatedRun(1, EXACT, { coders: simulatedCoders(1) });
    await sim.calibrate();
    const { attemptId } = sim.begin();
    sim.commit({ type: "attempt.ended", attemptId, outcome: { kind: "done", isTimedOut: true } });
    const [, context] = coderContext(sim.state, sim.begin().work, sim.readBlob).prompt;
    expect(context).toMatch(
      /1 iteration that ran out of time with nothing submitted.*shortest different route/,
    );
  });

  test("takes stronger_model, on_stuck and Chi's json_stream from its file", () => {
    const run = {
      ...modelRun,
      prices: { ...modelRun.prices, "mock/strong": { input: 1, output: 1 } },
      coders: [
        { id: "m", model: "mock/coder", stronger_model: "mock/strong" },
        { id: "j", adapter: "json_stream", command: "agent {prompt_file}" },
      ],
      policies: { on_stuck: "pause" },
    };
    expect(loadRunFile(join(project({ run }), "run.yaml")).settings).toMatchObject({
      coders: [
        { strongerModel: { model: "strong" } },
        { agent: { adapter: "cli", cli: "command" } },
      ],
      policies: { onStuck: "pause" },
    });
  });

  test("can be read with any SQLite client while it is written", async () => {
    const { runDir, run } = await openScheduler(modelRun);
    using database = new DatabaseSync(join(runDir, "ledger.db"), { readOnly: true });
    expect(database.prepare("PRAGMA journal_mode").get().journal_mode).toBe("wal");
    expect(database.prepare("SELECT count(*) AS count FROM events").get().count).toBe(
      run.head.length,
    );
  });
});
