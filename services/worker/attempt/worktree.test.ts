import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { textFile } from "../../../shared/base/files.ts";
import { limits } from "../../../shared/base/limits.ts";
import { prepareSandboxes } from "../../../shared/sandbox/choose.ts";
import { Worktree } from "./worktree.ts";

const signal = new AbortController().signal;
const resources = { memoryMb: 1024, processCount: 128 };
const filesOf = (texts) =>
  new Map(Object.entries(texts).map(([path, text]) => [path, textFile(text)]));

function sandboxesOf(name) {
  const needs = { hasModelCoders: false, images: [undefined], programs: [], concealed: [] };
  return prepareSandboxes(name, randomUUID(), needs, () => {});
}

test("a worktree opens its sandbox for the first command, and reads the same before and after", async () => {
  const sandboxes = await sandboxesOf("none");
  const from = filesOf({ a: "1", "b/c": "2", d: "3" });
  await using worktree = new Worktree({
    ...{ sandboxes, signal, job: { runId: "run", attemptId: "t1.1" } },
    context: { resources, scope: { include: ["."], exclude: [], ignores: [] } },
    ...{ from, layers: [{ files: from, mtimeMs: 0 }], readOnly: [], setup: new Map() },
    repository: async () => ({ files: new Map(), mtimeMs: 0 }),
  });
  await worktree.apply([
    ["a/inner", "4"],
    ["b", "5"],
  ]);
  const expected = filesOf({ d: "3", "a/inner": "4", b: "5" });
  expect(await worktree.candidate()).toEqual(expected);
  await expect(worktree.read(() => true, { ...limits.candidate, fileCount: 2 })).rejects.toThrow(
    "at most 2 files",
  );
  expect(await sandboxes.list()).toEqual([]);
  expect((await worktree.exec(["cat", "a/inner", "b", "d"], 60_000)).stdout).toBe("453");
  expect(await worktree.candidate()).toEqual(expected);
});
