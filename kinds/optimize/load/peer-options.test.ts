import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { InputError } from "../../../shared/base/errors.ts";
import { suite } from "../../../test/support/components.ts";
import { pawl, project } from "../../../test/support/project.ts";
import { loadRunFile } from "./run-file.ts";

const peerProject = (run, evaluator = "") =>
  project({
    run: { problem: "oe", ...run },
    script: [""],
    files: {
      "oe/initial_program.py": "",
      "oe/evaluator.py": evaluator,
      "oe/big/own.txt": "1",
      "store/big/n.txt": "0",
      "store/corpus/n.txt": "20",
    },
  });
const load = (dir) => loadRunFile(join(dir, "run.yaml"));

describe("a run file's keys for a peer's folder", () => {
  test("mount data from inside and outside it, hidden unless it is said to be visible", () => {
    const shown = { from: "store/big", at: "a/b", visible: true };
    const dir = peerProject({ data: ["big", "store/corpus", shown] });
    expect(load(dir).problem.data).toEqual([
      { path: "big", source: join(dir, "oe/big"), isVisible: false },
      { path: "corpus", source: join(dir, "store/corpus"), isVisible: false },
      { path: "a/b", source: join(dir, "store/big"), isVisible: true },
    ]);
  });

  test.each([
    [{ data: "store/corpos" }, /run.yaml:\d+: data\[0\]: found nothing at.*corpus/],
    [{ data: "store/big" }, /has a big of its own.*at: big/],
    [{ data: "." }, /holds the whole problem/],
    [{ data: [{ from: "big", at: "../up" }] }, /cannot be mounted at \.\.\/up/],
    [{ data: ["big", { from: "store/corpus", at: "big/in" }] }, /big\/in overlaps big/],
    [{ setup: "sh -c 'open" }, /run.yaml:\d+: setup: .*Close the quote/],
    [{ setup: "true", problem: "problem" }, /has a problem.yaml. Put it under entrypoints/],
    [{ peer: { pack: "to_text" } }, /peer.pack: must be like/],
  ])("refuse %j", (run, message) => {
    const dir = peerProject(run);
    expect(() => load(dir)).toThrow(InputError);
    expect(() => load(dir)).toThrow(message);
  });
});

suite("a peer's evaluator", ["python"], () => {
  const validate = (dir) => pawl(dir, ["validate", "run.yaml", "--sandbox", "none"]);

  test("gets the run file's setup, data and env", async () => {
    const run = {
      setup: "sh -c 'mkdir deps && echo N = 300 > deps/made.py'",
      data: "store/corpus",
      env: { PYTHONPATH: "$PWD/deps", EXTRA: 1 },
      peer: { direction: "minimize" },
    };
    const evaluator = `import made, os, runpy
def evaluate(path):
  runpy.run_path(path)
  return {"combined_score": made.N + int(open("corpus/n.txt").read()) + int(os.environ["EXTRA"])}`;
    const dir = peerProject(run, evaluator);
    const { stdout, stderr } = await validate(dir);
    expect(stdout, stderr).toContain("passes, with combined_score 321");
    expect(load(dir).problem.score.direction).toBe("minimize");
  });

  test("has a set-up that fails blamed on the run file's line", async () => {
    const { code, stderr } = await validate(peerProject({ setup: "false" }));
    expect(stderr).toMatch(/run.yaml:\d+: setup/);
    expect(code).toBe(2);
  });
});
