/** Looks into a peer's problem, and launches it without a run around it. */
import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { split } from "shlex";
import { expect } from "vitest";
import { loadPeerProblem } from "../../kinds/optimize/load/peers/peers.ts";
import { blobReader, fromTree } from "../../shared/base/trees.ts";

/** Runs the problem's benchmark in its folder, as a launch would. */
export function benchmark(dir, options = {}, env = {}) {
  const { problem, files } = loadPeerProblem(dir, options);
  for (const [path, file] of files) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), file.bytes);
  }
  const [, ...args] = split(problem.entrypoints.benchmark).map((word) =>
    word === "{candidate}" ? problem.candidate : word,
  );
  const settings = { cwd: dir, encoding: "utf8", env: { ...process.env, ...env } };
  const { status, stdout, stderr } = spawnSync("python3", args, settings);
  expect(stdout).toMatch(status === 0 ? /^.+\n$/ : /^$/);
  const reason = status === 0 ? undefined : stderr.trimEnd().split("\n").at(-1);
  return { line: status === 0 ? JSON.parse(stdout) : undefined, reason, stderr };
}

/** The paths in each of a loaded problem's trees. */
export function rolesOf({ problem: { trees }, blobs }) {
  const pathsOf = (tree) => [...fromTree(tree, blobReader(blobs)).keys()].toSorted();
  return {
    candidate: pathsOf(trees.baseline),
    visible: pathsOf(trees.visible),
    evaluator: pathsOf(trees.evaluator),
  };
}
