/** A problem that brings its own Dockerfile. */

import { randomUUID } from "node:crypto";
import { join } from "node:path";
import Docker from "dockerode";
import { pino } from "pino";
import { expect, onTestFinished, test } from "vitest";
import { kinds } from "../../kinds/index.ts";
import { loadRunFile } from "../../kinds/optimize/load/run-file.ts";
import { startEvaluator } from "../../services/evaluator/main.ts";
import { createRun, ownRun, startScheduler } from "../../services/scheduler/main.ts";
import { startWorker } from "../../services/worker/main.ts";
import { sha256 } from "../../shared/base/files.ts";
import { fromTree } from "../../shared/base/trees.ts";
import { inProcessQueue } from "../../shared/queue/in-process.ts";
import { dockerSandboxes } from "../../shared/sandbox/docker.ts";
import { podManifest } from "../../shared/sandbox/pod-manifest.ts";
import { podOptionsFrom } from "../../shared/sandbox/pod-options.ts";
import { suite } from "../support/components.ts";
import { pawl, project, verdictsOf } from "../support/project.ts";

const BASE = "FROM node:24-bookworm-slim";

function load(steps, { problem, files } = {}) {
  const dir = project({
    problem: {
      dockerfile: "env/Dockerfile",
      visible: ["judge"],
      entrypoints: undefined,
      correctness: undefined,
      sealed: { solve: "cp candidate.sh {output}", judge: "sh /judge {output}" },
      ...problem,
    },
    files: {
      "problem/env/Dockerfile": `${BASE}\n${steps}\n`,
      "problem/judge": '. "./$1"\necho "{\\"score\\": $score}"\n',
      ...files,
    },
  });
  const loaded = loadRunFile(join(dir, "run.yaml"));
  const blobs = new Map(loaded.blobs.map((blob) => [sha256(blob), blob]));
  const readTree = async (tree) => fromTree(tree, (hash) => blobs.get(hash));
  const spec = { attemptId: "t1.1", files: new Map(), lifetimeMs: 60_000, readTree };
  return { ...loaded, dir, spec: { ...spec, ...loaded.problem.sandbox } };
}

/** Steps that no earlier test has left in the engine's cache. */
function loadAfresh(steps) {
  const loaded = load(`LABEL test=${randomUUID()}\n${steps}`);
  onTestFinished(() =>
    new Docker()
      .getImage(loaded.spec.image)
      .remove()
      .catch(() => {}),
  );
  return loaded;
}

test("the image is named for what it is built from, and hidden files are no part of that", () => {
  const { image } = load("COPY . /all").spec;
  expect(load("COPY . /all", { files: { "problem/check.sh": "other" } }).spec.image).toBe(image);
  expect(load("COPY . /all", { files: { "problem/judge": "other" } }).spec.image).not.toBe(image);
  expect(load("COPY . /other").spec.image).not.toBe(image);
});

test.each([
  [{ image: "mine:1" }, /dockerfile: .*"image"/],
  [{ dockerfile: "env/dockerfile" }, /has no file env\/dockerfile.*env\/Dockerfile/],
  [{ dockerfile: "../Dockerfile" }, /has no file \.\.\/Dockerfile/],
])("%j is bad input", (problem, message) => {
  expect(() => load("", { problem })).toThrow(message);
});

test("a pod says to build, push and name the image", () => {
  expect(() => podManifest("owner", load("").spec, podOptionsFrom({}))).toThrow(
    /Build it, push it.*"image"/,
  );
});

suite("a problem's Dockerfile", ["docker"], () => {
  test("is built once for sandboxes that open together, without the hidden files", async () => {
    const { spec } = loadAfresh("COPY . /all");
    const said = [];
    const sandboxes = await dockerSandboxes(randomUUID(), (line) => said.push(line));
    const list = async () => {
      await using sandbox = await sandboxes.open(spec);
      const options = { timeoutMs: 60_000, signal: new AbortController().signal };
      return (await sandbox.exec(["ls", "/all"], options)).stdout;
    };
    expect(await Promise.all([list(), list()])).toEqual(Array(2).fill("candidate.sh\njudge\n"));
    expect(said).toEqual([`building the image ${spec.image} (once)`]);
  });

  test("makes pawl run choose Docker, and is built before the run starts", async () => {
    const { dir } = loadAfresh("COPY judge /judge");
    const { json, stderr } = await pawl(dir, ["run", "run.yaml", "--json"]);
    expect(json, stderr).toMatchObject({ status: "done", champion_score: 5 });
    expect(stderr).toMatch(/sandbox: docker.*building the image pawl-problem:.*run: /s);
  });

  test("that fails shows the end of its log", async () => {
    const { spec } = loadAfresh("RUN echo no such $((6 * 7)); false");
    await expect((await dockerSandboxes(randomUUID())).open(spec)).rejects.toThrow(
      /could not build the problem's dockerfile.*no such 42/s,
    );
  });

  test("is built by the service that first needs it, from the ledger's files", async () => {
    const { dir, kind, problem, settings, blobs, places } = loadAfresh("COPY judge /judge");
    const sandbox = { asked: "docker", used: "docker" };
    const origin = { problemDir: dir, places };
    const started = { runId: "toy", kind, problem, settings, sandbox, origin };
    using run = await ownRun(kinds, await createRun(kinds, join(dir, "runs"), started, blobs));
    const log = pino({ level: "silent" });
    await using queue = inProcessQueue();
    const scheduler = startScheduler(run, queue, log);
    const parts = {
      kinds,
      api: scheduler.api,
      queue,
      sandboxes: await dockerSandboxes(randomUUID()),
      log,
    };
    await using _evaluator = startEvaluator(parts);
    await using _worker = startWorker(parts, { queueNames: ["agent"], slots: 1 });
    await scheduler.drive({});
    expect(verdictsOf(dir).map(({ score }) => score)).toEqual([10, 5]);
  });
});
