import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { InputError } from "../../../../shared/base/errors.ts";
import { suite } from "../../../../test/support/components.ts";
import { benchmark } from "../../../../test/support/peers.ts";
import { folder } from "../../../../test/support/project.ts";
import { isPeerProblem, loadPeerProblem } from "./peers.ts";

const openEvolve = (evaluator = "", files = {}) =>
  folder({ "evaluator.py": evaluator, "initial_program.py": "VALUE = 3\n", ...files });
const shinka = (evaluate = "", files = {}) =>
  folder({ "evaluate.py": evaluate, "initial.py": "def play(seed): return seed * 2\n", ...files });

describe("reading a peer's folder", () => {
  test("asks for the program if there is only an evaluator", () => {
    const half = folder({ "evaluator.py": "" });
    const folders = [openEvolve(), shinka(), half, folder({ "a.py": "" }), join(half, "absent")];
    expect(folders.map(isPeerProblem)).toEqual([true, true, true, false, false]);
    expect(() => loadPeerProblem(half, {})).toThrow(/no initial_program\.<ext>.*\{program: PATH\}/);
  });

  test.each([
    [["init_program.py", "init_notes.txt"], "init_program.py"],
    [["initial_program/main.c", "initial_input.txt"], "initial_program"],
    [["initial_prompt.txt", "initial_prompt_dataset.yaml"], "initial_prompt.txt"],
    [["initial_program.rs", "init.py"], "initial_program.rs"],
  ])("finds the program among %j", (names, program) => {
    const files = Object.fromEntries([...names, "evaluator_stub.py"].map((name) => [name, ""]));
    expect(loadPeerProblem(folder(files), {}).problem.candidate).toBe(program);
  });

  test.each([
    [{ program: ["initial_progam.py"] }, /not in this folder. Did you mean.*initial_program.py/],
    [{ program: ["../other.py"] }, /not in this folder/],
    [{ program: ["evaluator.py"] }, /would let coders rewrite evaluator.py/],
    [{ program: ["initial_program.py", "b.py"] }, /takes one program/],
    [{ pack: "b.py:join" }, /no "def join" in b.py/],
  ])("refuses the choice %j", (options, message) => {
    const load = () => loadPeerProblem(openEvolve("", { "b.py": "" }), options);
    expect(load).toThrow(InputError);
    expect(load).toThrow(message);
  });

  test("does not guess between the tasks in a folder of configs", () => {
    const config = (text) => ({ prompt: { system_message: text } });
    const one = { "configs/a.yaml": config("Fit a.") };
    expect(loadPeerProblem(openEvolve("", one), {}).problem.description).toBe("Fit a.");
    const dir = openEvolve("", { ...one, "configs/b.yaml": config("Fit b.") });
    expect(() => loadPeerProblem(dir, {})).toThrow("peer: {config: configs/a.yaml}");
    expect(loadPeerProblem(dir, { config: "configs/b.yaml" }).problem.description).toBe("Fit b.");
  });

  test("reads a quoted value whose lines are not indented, as Python does", () => {
    const config = 'prompt:\n  system_message: "Go\nmuch\n\n  higher."\nevaluator: { timeout: 7 }';
    expect(loadPeerProblem(openEvolve("", { "config.yaml": config }), {}).problem).toMatchObject({
      description: "Go much\nhigher.",
      timeout_seconds: 7,
    });
  });

  test("says which config it chose, and takes another when asked", () => {
    const dir = openEvolve("def evaluate_stage1(p): ...\ndef evaluate_stage2(p): ...", {
      "config_a.yaml": { prompt: { system_message: "Go higher." }, evaluator: { timeout: 7 } },
      "config_b.yaml": { evaluator: { timeout: 9, cascade_evaluation: false } },
    });
    const { problem, notices } = loadPeerProblem(dir, {});
    expect(problem).toMatchObject({
      description: "Go higher.",
      candidate: "initial_program.py",
      score: { metric: "combined_score", direction: "maximize" },
      timeout_seconds: 14,
    });
    expect(notices[0]).toContain("with config_a.yaml and not config_b.yaml");
    expect(loadPeerProblem(dir, { config: "config_b.yaml" }).problem.timeout_seconds).toBe(9);
    expect(() => loadPeerProblem(dir, { config: "c.yaml" })).toThrow(/one of config_a.yaml/);
  });

  test.each([
    ["evaluator: { timeout: soon }", /evaluator\.timeout: must be a number/],
    ["evaluator: [", /config\.yaml: .*Check the indentation/],
  ])("refuses the config %s", (config, message) => {
    const load = () => loadPeerProblem(openEvolve("", { "config.yaml": config }), {});
    expect(load).toThrow(InputError);
    expect(load).toThrow(message);
  });

  test("refuses to guess between two programs", () => {
    const dir = folder({ "evaluate.py": "", "initial.go": "", "initial.jl": "" });
    expect(() => loadPeerProblem(dir, {})).toThrow(/initial.go and initial.jl.*peer: \{program/);
    expect(loadPeerProblem(dir, { program: ["initial.jl"] }).problem.candidate).toBe("initial.jl");
  });

  test.each([
    'task_sys_msg = """\nPlay "well".\nTwice.\n"""\n"Not this."',
    'TASK_SYS_MSG = (\n  "Play \\"well\\".\\n"\n  \'Twice.\'\n)\nname = "x"',
  ])("finds the task text and time limit in a launch script", (text) => {
    const dir = shinka("", { "run_evo.py": `${text}\njob = Job(time="00:02:05")` });
    expect(loadPeerProblem(dir, {}).problem).toMatchObject({
      description: 'Play "well".\nTwice.',
      timeout_seconds: 125,
    });
  });
});

suite("an OpenEvolve evaluator", ["python"], () => {
  const returning = (result) => openEvolve(`def evaluate(path):\n  return ${result}\n`);

  test("gives one line, whatever else is printed", () => {
    const evaluator = `import os, runpy, sibling
def evaluate(path):
  print("chatter"); os.system("echo from a child")
  return {"combined_score": runpy.run_path(path)["VALUE"], "size": sibling.SIZE, "score": 99,
          "spread": float("nan"), "hint": "try more"}`;
    const { line, stderr } = benchmark(openEvolve(evaluator, { "sibling.py": "SIZE = 8" }));
    expect(line).toEqual({ score: 3, feedback: "hint: try more", size: 8 });
    expect(stderr).toBe("chatter\nfrom a child\n");
  });

  test("has its artifacts passed on, bounded, with the short ones whole", () => {
    const { line } = benchmark(
      openEvolve(`from openevolve.evaluation_result import EvaluationResult
def evaluate(path):
  return EvaluationResult({"combined_score": 0}, {"log": "é" * 10**6, "png": b"\\xff", "tip": b"hi"})`),
    );
    expect(line.score).toBe(0);
    expect(line.feedback).toMatch(/^log: é+\.\.\.\npng: \(1 bytes of binary data\)\ntip: hi$/);
    expect(Buffer.byteLength(line.feedback)).toBeLessThanOrEqual(8_000);
  });

  test("keeps PYTHONPATH, and its subprocesses find the stand-in", () => {
    const dir = openEvolve(`import subprocess, sys
def evaluate(path):
  subprocess.run([sys.executable, "-c", "import mine, openevolve.evaluation_result"], check=True)
  return {"combined_score": 1}`);
    expect(benchmark(dir, {}, { PYTHONPATH: folder({ "mine.py": "" }) }).line.score).toBe(1);
  });

  test("gets a folder as the text that its launch script would write, or else as a path", () => {
    const files = {
      "evaluator.py": `import os
def evaluate(path):
  return {"combined_score": -1 if os.path.isdir(path) else int(open(path).read())}`,
      "initial_program/a.txt": "4",
      "initial_program/b.txt": "2",
      "utils/text.py": `def join(dir): return "".join(open(f"{dir}/{n}.txt").read() for n in "ab")`,
    };
    const script = { "start.py": "exit(1)\nseed.write_text(join(str(initial_program_dir)))" };
    expect(benchmark(folder({ ...files, ...script })).line.score).toBe(42);
    expect(benchmark(folder(files), { pack: "utils/text.py:join" }).line.score).toBe(42);
    expect(benchmark(folder(files)).line.score).toBe(-1);
  });

  const staged = (second, evaluator) =>
    openEvolve(
      `def evaluate(path): return {"combined_score": -1}
def evaluate_stage1(path): return {"combined_score": 0.5, "first": 1}
def evaluate_stage2(path): return ${second}
def evaluate_stage3(path): return {"combined_score": 3}`,
      { "config.yaml": { evaluator } },
    );

  test.each([
    [{}, { score: 3, first: 1 }],
    [{ cascade_thresholds: [0.6, 0] }, { score: 0.5 }],
    [{ cascade_thresholds: [0.5, 0.9] }, { score: 0.8, first: 1 }],
    [{ cascade_thresholds: [0.5] }, { score: 0.8 }],
    [{ cascade_evaluation: false }, { score: -1 }],
  ])("goes through the stages that %j opens", (config, expected) => {
    expect(benchmark(staged('{"combined_score": 0.8}', config)).line).toMatchObject(expected);
  });

  test.each([
    ["1 / 0", /ZeroDivisionError/],
    ['{"error": "too hard"}', /too hard/],
  ])("gives no score when a later stage ends in %s", (second, reason) => {
    expect(benchmark(staged(second, {})).reason).toMatch(reason);
  });

  test.each([
    ['{"error": 0.0}', /reported an error/],
    ['{"error": 0.0, "timeout": True}', /timeout/],
    ['{"combined_score": 0.0, "error": "no\\nluck"}', /error: no luck$/],
    ['{"combined_score": float("inf")}', /not a finite number/],
    ['{"speed": 1, "size": 3}', /no metric "combined_score".*speed, size/],
    ["None", /returned NoneType/],
    ["exit(0)", /SystemExit/],
  ])("gives no score for %s", (result, reason) => {
    expect(benchmark(returning(result)).reason).toMatch(reason);
  });

  test("may be scored by another metric", () => {
    const { line } = benchmark(returning('{"top speed": 2, "error": 0.1}'), {
      metric: "top speed",
    });
    expect(line).toEqual({ score: 2, feedback: "", error: 0.1 });
  });
});

suite("a ShinkaEvolve evaluator", ["python"], () => {
  const withHelper = `import argparse
from shinka.core import run_shinka_eval
parser = argparse.ArgumentParser()
for name in ("--program_path", "--results_dir", "--runs"): parser.add_argument(name, default="2")
args = parser.parse_args()
def aggregate(results):
  return {"combined_score": sum(results), "public": {"best": max(results), "mood": "fine"},
          "private": {"secret": 7}, "text_feedback": "Keep going.", "extra_data": object()}
if __name__ == "__main__":
  run_shinka_eval(args.program_path, args.results_dir, "play", int(args.runs), run_workers=2,
    aggregate_metrics_fn=aggregate, validate_fn=lambda result: (result != 13, "unlucky"))`;

  test("passes on public metrics and text, and never private ones", () => {
    const feedback = "text_feedback: Keep going.\nbest: 4\nmood: fine";
    expect(benchmark(shinka(withHelper)).line).toEqual({ score: 6, feedback, best: 4 });
    expect(benchmark(shinka(withHelper), { metric: "best" }).line.score).toBe(4);
    expect(benchmark(shinka(withHelper), { metric: "secret" }).reason).toMatch(/no metric/);
  });

  test("gets the config's extra arguments", () => {
    const files = { "shinka.yaml": { job_config: { extra_cmd_args: { runs: 3 } } } };
    expect(benchmark(shinka(withHelper, files)).line.score).toBe(12);
  });

  test.each([
    ["def play(seed): return 13", /Validation failed: unlucky/],
    ["def play(seed): return float('nan')", /combined_score is nan/],
    ["def play(seed): raise SystemExit(0)", /SystemExit/],
    ["", /no attribute 'play'/],
  ])("gives no score to %j", (program, reason) => {
    expect(benchmark(shinka(withHelper, { "initial.py": program })).reason).toMatch(reason);
  });

  test("is judged by its files, not its exit code", () => {
    const writing = (files) =>
      shinka(`import json, sys
for name, value in ${files}.items():
  with open(f"{sys.argv[4]}/{name}.json", "w") as file: json.dump(value, file)
sys.exit(3)`);
    const metrics = '"metrics": {"combined_score": -2}';
    expect(benchmark(writing(`{${metrics}, "correct": {"correct": True}}`)).line.score).toBe(-2);
    expect(benchmark(writing(`{${metrics}}`)).reason).toBe("evaluate.py wrote no correct.json");
  });
});
