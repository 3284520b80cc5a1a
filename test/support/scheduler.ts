/** A real scheduler and ledger with the test in the place of the other services. */

import { join } from "node:path";
import { onTestFinished } from "vitest";
import { kinds } from "../../kinds/index.ts";
import { optimize } from "../../kinds/optimize/index.ts";
import { loadRunFile } from "../../kinds/optimize/load/run-file.ts";
import { createApi } from "../../services/scheduler/api.ts";
import { createRun, ownRun, resumeRun } from "../../services/scheduler/run-directory.ts";
import { textFile } from "../../shared/base/files.ts";
import { findFile } from "../../shared/base/layers.ts";
import { fromTree } from "../../shared/base/trees.ts";
import { nextAttemptId } from "../../shared/run/work.ts";
import { project, scoring } from "./project.ts";

const sandbox = { asked: "none", used: "none" };

export const modelRun = {
  providers: { mock: { base_url: "http://127.0.0.1:1/v1" } },
  prices: { "mock/coder": { input: 0, output: 100 } },
  coders: [{ id: "m", model: "mock/coder" }],
};

export const candidate = (score) => new Map([["candidate.sh", textFile(scoring(score))]]);

export async function openScheduler(runFile) {
  const dir = project({ run: runFile });
  const { kind, problem, settings, blobs, places } = loadRunFile(join(dir, "run.yaml"));
  const started = {
    runId: "toy",
    kind,
    problem,
    settings,
    sandbox,
    origin: { problemDir: dir, places },
  };
  const runDir = await createRun(kinds, join(dir, "runs"), started, blobs);
  const scheduler = {
    dir,
    runDir,
    /** The jobs that the dispatcher would offer now. */
    jobs: (work) =>
      [...scheduler.run.state.tasks.values()]
        .filter((task) => !task.isLeased && (!work || task.work.kind === work))
        .map((task) => ({ runId: "toy", attemptId: nextAttemptId(task) })),
    async restart() {
      const isResume = scheduler.run !== undefined;
      scheduler.run?.[Symbol.dispose]();
      scheduler.run = await ownRun(kinds, runDir);
      scheduler.api = createApi(scheduler.run);
      if (isResume) resumeRun(scheduler.run, { sandbox });
      else scheduler.run.commit([]);
    },
    /** Runs the real recipe, on launches that report the score written in the candidate, unless `fails` says not. */
    async evaluate(lease) {
      const launcher = {
        files: async (tree) => fromTree(tree, scheduler.run.readBlob),
        async launch({ layers, isTimed }) {
          const [, score = "wrong"] =
            /score=(.*)/.exec(findFile(layers, "candidate.sh").bytes) ?? [];
          const hasFailed = score === "wrong" || scheduler.fails?.({ score, isTimed });
          const ending = { kind: "exited", code: hasFailed ? 1 : 0 };
          return {
            ending,
            stdout: `{"score": ${score}}`,
            stderr: "",
            durationMs: 1,
            costMs: 1,

            tamperSignals: [],
            kept: new Map(),
          };
        },
        seed: () => "0",
        nowMs: () => 0,
        hardware: () => ({ cpu: "", cores: 1, memoryMb: 1, os: "", sandbox: "" }),
      };
      return {
        outcome: {
          kind: "done",
          result: await optimize.gate.execute(lease.stepInput, launcher),
        },
      };
    },
    async drainGate() {
      for (let [job] = scheduler.jobs("step"); job; [job] = scheduler.jobs("step")) {
        await scheduler.api.finish(
          job,
          await scheduler.evaluate(await scheduler.api.claim(job, "test")),
        );
      }
    },
  };
  await scheduler.restart();
  onTestFinished(() => scheduler.run[Symbol.dispose]());
  return scheduler;
}
