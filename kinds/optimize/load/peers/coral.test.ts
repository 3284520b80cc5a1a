import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { InputError } from "../../../../shared/base/errors.ts";
import { suite } from "../../../../test/support/components.ts";
import { benchmark, rolesOf } from "../../../../test/support/peers.ts";
import { folder } from "../../../../test/support/project.ts";
import { loadProblem } from "../problem.ts";

const graderOf = (body) => `import os
from coral.grader import TaskGrader
from coral.types import Score, ScoreBundle
class Grader(TaskGrader):
  def evaluate(self):
    ${body}
`;
const task = (body, grader = {}, files = {}) =>
  folder({
    "task.yaml": { task: { name: "Guess", description: "Guess it.", tips: "Try 7." }, grader },
    "eval/grader.py": graderOf(body),
    "eval/answer.txt": "7",
    "seed/guess.py": "print(5)",
    "seed/notes.txt": "",
    ...files,
  });

describe("reading a CORAL task", () => {
  test("shows coders the seed and nothing of the grader's", () => {
    const grader = {
      args: { program_file: "guess.py" },
      private: ["seed/key.txt", "labels"],
      direction: "minimize",
      timeout: 9,
    };
    const files = { "seed/key.txt": "7", "labels/a.txt": "7", ".gitignore": "labels\n" };
    const loaded = loadProblem(task("pass", grader, files));
    const { candidate, visible, evaluator } = rolesOf(loaded);
    expect({ candidate, visible }).toEqual({
      candidate: ["seed/guess.py"],
      visible: ["seed/notes.txt"],
    });
    expect(evaluator).toEqual(expect.arrayContaining(["seed/key.txt", "labels/a.txt"]));
    expect(loaded.problem).toMatchObject({
      name: "Guess",
      description: expect.stringMatching(/Guess it.*Try 7.*seed\//s),
      score: { direction: "minimize" },
      timeoutMs: 9_000,
    });
  });

  test("lets coders change the whole seed, unless something names the program", () => {
    const candidateOf = (files, options) =>
      rolesOf(loadProblem(task("pass", {}, files), options)).candidate;
    const pointer = { "seed/frontier_eval/candidate_destination.txt": "guess.py\n" };
    expect(candidateOf({})).toEqual(["seed/guess.py", "seed/notes.txt"]);
    expect(candidateOf(pointer)).toEqual(["seed/guess.py"]);
    expect(candidateOf(pointer, { program: ["seed/notes.txt"] })).toEqual(["seed/notes.txt"]);
  });

  test("hides the grader where the task's own folder is the codebase", () => {
    const dir = folder({
      "task.yaml": { grader: { entrypoint: "judge:Grader", setup: ["uv pip install -e ."] } },
      "judge.py": "",
      "eval/answer.txt": "7",
      "guess.py": "",
    });
    expect(rolesOf(loadProblem(dir))).toMatchObject({ candidate: ["guess.py"], visible: [] });
  });

  test("mounts a grader that several tasks share, and lists the set-up that is not run", () => {
    const dir = folder({
      "grader/src/judge/__init__.py": "",
      "one/seed/guess.py": "",
      "one/task.yaml": {
        grader: { entrypoint: "judge:Grader", setup: ["uv pip install -e ../grader"] },
        workspace: { setup: ["uv sync"] },
      },
    });
    const { problem, notices } = loadProblem(join(dir, "one"));
    expect(problem.data).toMatchObject([{ source: join(dir, "grader"), isVisible: false }]);
    expect(notices.join("\n")).toContain("are not run: uv sync. Install");
  });

  test.each([
    [{ "task.yaml": {}, "seed/a.py": "" }, /no grader. Set grader.entrypoint/],
    [{ "task.yaml": { grader: { entrypoint: "judge" } } }, /grader.entrypoint: must be like/],
    [{ "task.yaml": { grader: { direction: "up" } } }, /grader.direction: /],
    [
      { "task.yaml": { workspace: { repo_path: "./examples/a/repo" } }, "eval/grader.py": "" },
      /no seed folder.*Put the files/,
    ],
  ])("refuses %j", (files, message) => {
    const load = () => loadProblem(folder(files));
    expect(load).toThrow(InputError);
    expect(load).toThrow(message);
  });
});

suite("a CORAL grader", ["python"], () => {
  test("runs the candidate, and reads its arguments and private files", () => {
    const body = `miss = int(self.read_eval("answer.txt")) - int(self.run_program("guess.py").stdout)
    (self.eval_logs_dir / "log").write_text(open(os.path.join(self.private_dir, "b.txt")).read())
    return self.score(miss * self.args["scale"], "too low", feedback="Go on.")`;
    const dir = task(body, { args: { scale: 10 }, private: ["a/b.txt"] }, { "a/b.txt": "" });
    expect(benchmark(dir).line).toEqual({ score: 20, feedback: "eval: too low\nfeedback: Go on." });
  });

  test("may be a package, and return a plain number", () => {
    const body = `return self.run_script_json('print("noise"); print(\\'{"n": 3}\\')')["n"]`;
    const grader = { entrypoint: "judge.main:Grader", setup: "uv pip install -e ./pkg" };
    const dir = task("pass", grader, { "pkg/src/judge/main.py": graderOf(body) });
    expect(benchmark(dir).line.score).toBe(3);
  });

  test("may give several scores, and any of them may be chosen", () => {
    const dir = task('return ScoreBundle({"size": Score(4, "size")}, 1, metadata={"key": 7})');
    expect(benchmark(dir).line).toEqual({ score: 1, feedback: "", size: 4 });
    expect(benchmark(dir, { metric: "size" }).line.score).toBe(4);
  });

  test.each([
    ['return self.fail("overlap")', /gave no score: overlap$/],
    ['return self.score(float("nan"))', /not a finite number/],
    ['self.run_program("absent.py")', /no absent.py/],
    ["pass", /returned None/],
  ])("gives no score for %s", (body, reason) => {
    expect(benchmark(task(body)).reason).toMatch(reason);
  });
});
