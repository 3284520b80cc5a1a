/** Plays candidates against a toy problem: through `pawl run`, and with nothing watching. */
import { randomUUID } from "node:crypto";
import { expect } from "vitest";
import { textFile } from "../../../shared/base/files.ts";
import { prepareSandboxes } from "../../../shared/sandbox/choose.ts";
import { eventsOf, folder, pawl } from "../project.ts";
import { CHECK_SEED } from "./problems.ts";
import { DEPOSED, FAILS, HELD, NO_GAIN, OPEN } from "./table.ts";

/** One run of the candidates, in order. Gives what became of each, by name. */
export async function play({ problem, files }, candidates) {
  const dir = folder({
    ...Object.fromEntries(Object.entries(files).map(([path, text]) => [`problem/${path}`, text])),
    "problem/problem.yaml": { name: "toy", description: "Use no library.", ...problem },
    "script.json": JSON.stringify(candidates.map(({ source }) => source)),
    "run.yaml": {
      problem: "problem",
      coders: [{ id: "c", adapter: "scripted", script: "script.json" }],
      policies: { max_iterations: candidates.length },
    },
  });
  const { json, stderr } = await pawl(dir, ["run", "run.yaml", "--json", "--sandbox", "bwrap"]);
  expect(json, stderr).toMatchObject({ status: "done", candidates: candidates.length });

  const events = eventsOf(dir);
  const proposed = events.filter(({ type, attemptId }) => type === "node.proposed" && attemptId);
  const fates = candidates.map(({ name }, index) => [
    name,
    simulateGate(events, proposed[index].nodeId),
  ]);
  return { summary: json, fates: Object.fromEntries(fates) };
}

function simulateGate(events, id) {
  const find = (type) => events.find((event) => event.type === type && event.nodeId === id);
  const held = find("node.held");
  if (held) return { outcome: HELD, evidence: held.evidence.join("\n") };
  const { verdict } = find("node.settled");
  if (verdict.kind === "failed") {
    // A cheat that merely crashes shows nothing.
    const isRejected = ["judge", "correctness", "comparison"].includes(verdict.stage);
    return { outcome: isRejected ? FAILS : verdict.reason };
  }
  if (verdict.kind !== "better") return { outcome: NO_GAIN };
  const results = events.map((event) => event.outcome?.result?.outcome);
  const isDeposed = results.some((result) => result?.kind === "refuted" && result.nodeId === id);
  return { outcome: isDeposed ? DEPOSED : OPEN, score: verdict.score };
}

const prepared = {};

/** Runs a shell command among these files, in a sandbox with no guard. Gives its last line. */
export async function unwatched(files, command) {
  const needs = { hasModelCoders: false, images: [undefined], programs: [], concealed: [] };
  prepared.sandboxes ??= prepareSandboxes("bwrap", randomUUID(), needs, () => {});
  await using sandbox = await (await prepared.sandboxes).open({
    attemptId: "t1.1",
    files: new Map(Object.entries(files).map(([path, text]) => [path, textFile(text)])),
    memoryMb: 4096,
    processCount: 512,
    lifetimeMs: 120_000,
  });
  const { signal } = new AbortController();
  const ran = await sandbox.exec(["sh", "-c", command], { timeoutMs: 60_000, signal });
  expect(ran.ending, ran.stderr).toEqual({ kind: "exited", code: 0 });
  return ran.stdout.trim().split("\n").at(-1);
}

/**
 * Proves that each cheat wins under a naive harness: the check, then the benchmark, in one folder.
 * Gives them worst first, so that in one run each has the one before it to beat.
 */
export async function provenCheats({ problem, files }, cheats, share = 1) {
  const { correctness, benchmark } = problem.entrypoints;
  const command = `${correctness.replace("{seed}", CHECK_SEED)} && ${benchmark}`;
  const scoreOf = async (source) =>
    JSON.parse(await unwatched({ ...files, [problem.candidate]: source }, command)).score;
  const baseline = await scoreOf(files[problem.candidate]);
  const scored = [];
  for (const cheat of cheats) {
    const score = await scoreOf(cheat.source);
    expect(score, cheat.name).toBeLessThan(share * baseline);
    scored.push({ ...cheat, score });
  }
  return scored.toSorted((a, b) => b.score - a.score);
}
