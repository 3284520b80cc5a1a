/** An `optimize` run from its files: the real loader, scheduler and recipes, on launches that are recorded. */

import { join } from "node:path";
import { optimize } from "../../kinds/optimize/index.ts";
import { textFile } from "../../shared/base/files.ts";
import { findFile } from "../../shared/base/layers.ts";
import { fromTree, toTree } from "../../shared/base/trees.ts";
import { project } from "./project.ts";
import { modelRun, openScheduler } from "./scheduler.ts";

/** A candidate is the line that its benchmark prints. It may give its `noise`, its `remote` score, and `failsEvery` for its check. */
const textOf = (line) => JSON.stringify(typeof line === "number" ? { score: line } : line);

/** Every launch ends at once, and is added to `launches`. One with no such candidate fails. */
export function recordingLauncher(readBlob, launches = [], costMsOf = () => 1) {
  let checks = 0;
  return {
    files: async (tree) => fromTree(tree, readBlob),
    async launch(spec) {
      launches.push(spec);
      const path = spec.isOnHost ? ".pawl/candidate/candidate.sh" : "candidate.sh";
      const text = `${(spec.files.get(path) ?? findFile(spec.layers ?? [], path))?.bytes}`;
      const line = text.startsWith("{") ? JSON.parse(text.split("\n")[0]) : {};
      const isUnlucky =
        line.failsEvery && spec.argv[1] === "check.sh" && checks++ % line.failsEvery === 0;
      const isWhole = text.startsWith("{") && !isUnlucky;
      const here = line.score * (1 + (line.noise ?? 0) * Math.sin(launches.length));
      const score = spec.isOnHost ? (line.remote ?? line.score) : here;
      const stdout = JSON.stringify({ ...line, score });
      spec.onStdout?.(Buffer.from(stdout));
      const ran = { ending: { kind: "exited", code: isWhole ? 0 : 1 }, stdout, stderr: "" };
      return {
        ...ran,
        durationMs: 2_000,
        costMs: costMsOf(spec),
        tamperSignals: [],
        kept: new Map(),
      };
    },
    store: (files) => toTree(files).hash,
    storeArtifact: async (files) => toTree(files).hash,
    seed: () => "0",
    nowMs: () => 0,
    hardware: () => ({ cpu: "", cores: 1, memoryMb: 1, os: "", sandbox: "" }),
  };
}

export async function openRun({ run = {}, problem = {}, baseline = 10, costMsOf } = {}) {
  const dir = project({ problem, files: { "problem/candidate.sh": textOf(baseline) } });
  const scheduler = await openScheduler({
    ...modelRun,
    ...run,
    policies: { compare_by: "bytes", ...run.policies },
    problem: join(dir, "problem"),
  });
  const { api, run: owned } = scheduler;
  const launches = [];
  const launcher = recordingLauncher(owned.readBlob, launches, costMsOf);

  async function take(work) {
    const [job] = scheduler.jobs(work);
    return job && { api, job, lease: await api.claim(job, "test") };
  }
  async function gate() {
    for (let step = await take("step"); step; step = await take("step")) {
      const result = await optimize.gate.execute(step.lease.stepInput, launcher);
      await api.finish(step.job, { outcome: { kind: "done", result } });
    }
  }
  /** One iteration for each line, for as long as the run hands any out. */
  async function play(...lines) {
    const played = [];
    for (const line of lines) {
      const coder = await take("iteration");
      if (!coder) break;
      const files = new Map([["candidate.sh", textFile(textOf(line))]]);
      const { nodeId } = await api.propose(coder.job, files);
      await gate();
      if (owned.state.attempts.has(coder.job.attemptId))
        await api.finish(coder.job, { outcome: { kind: "done" } });
      await gate();
      played.push({ ...coder.lease, nodeId, verdict: owned.state.nodes.get(nodeId).verdict });
    }
    return played;
  }
  await gate();
  return { owned, state: owned.state, launches, take, gate, play };
}
