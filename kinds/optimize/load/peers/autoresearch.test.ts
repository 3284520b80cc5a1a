import { describe, expect, onTestFinished, test, vi } from "vitest";
import { suite } from "../../../../test/support/components.ts";
import { rolesOf } from "../../../../test/support/peers.ts";
import { folder, pawl } from "../../../../test/support/project.ts";
import { loadProblem } from "../problem.ts";

const FILES = {
  "program.md": "Get the lowest loss.",
  "prepare.py": `import os
TIME_BUDGET = 900
CACHE = os.path.join(os.path.expanduser("~"), ".cache", "autoresearch")`,
  "train.py": `from prepare import CACHE
print("step 1 val_bpb: 9")
print("val_bpb:   ", open(CACHE + "/loss").read())
print("depth:      8")`,
};
const validate = (dir, env) => pawl(dir, ["validate", ".", "--sandbox", "none"], env);

describe("reading autoresearch's folder", () => {
  test("leaves coders train.py alone, and says if the data is missing", () => {
    vi.stubEnv("HOME", folder());
    onTestFinished(() => vi.unstubAllEnvs());
    const loaded = loadProblem(folder(FILES));
    expect(rolesOf(loaded)).toMatchObject({
      candidate: ["train.py"],
      visible: ["prepare.py", "program.md"],
    });
    expect(loaded.problem).toMatchObject({
      description: expect.stringContaining("Get the lowest loss."),
      score: { metric: "val_bpb", direction: "minimize", margin: 0 },
      timeoutMs: 1_800_000,
    });
    expect(loaded.notices.join()).toContain("Run prepare.py first");
  });

  test.each([
    ['torch.device("cuda")', 1],
    ['"cuda" if torch.cuda.is_available() else "cpu"', undefined],
  ])("asks for the GPUs that %s needs", (train, count) => {
    const { problem } = loadProblem(folder({ ...FILES, "train.py": train }));
    expect(problem.sandbox.gpu?.count).toBe(count);
  });
});

describe("reading pi-autoresearch's folder", () => {
  const config = (metricName, bestDirection) =>
    `${JSON.stringify({ type: "config", metricName, bestDirection })}\n`;
  const project = (files) => folder({ "main.sh": "", ".auto/measure.sh": "", ...files });

  test.each([
    [{ ".auto/log.jsonl": `${config("size", "lower")}${config("hits", "higher")}{"run"` }],
    [{ ".auto/prompt.md": "- **Primary**: `hits` (count, higher is better)" }],
  ])("finds the goal in %j", (files) => {
    const loaded = loadProblem(project(files));
    expect(loaded.problem.score).toMatchObject({ metric: "hits", direction: "maximize" });
    expect(rolesOf(loaded).candidate).toEqual(["main.sh"]);
  });

  test("does not guess a metric or its direction", () => {
    const dir = project({ ".auto/log.jsonl": config("hits", "higher") });
    expect(() => loadProblem(project({}))).toThrow("peer: {metric: NAME, direction: minimize}");
    expect(() => loadProblem(dir, { metric: "size" })).toThrow("how to rank by size");
    const { problem } = loadProblem(dir, { metric: "size", direction: "minimize" });
    expect(problem.score).toMatchObject({ metric: "size", direction: "minimize" });
  });
});

suite("a score in a log", ["python"], () => {
  test("is train.py's summary line, from the data in the home folder", async () => {
    const home = folder({ ".cache/autoresearch/loss": "0.75" });
    const { stdout, stderr } = await validate(folder(FILES), { HOME: home });
    expect(stdout, stderr).toContain("passes, with val_bpb 0.75");
  });

  test("is the METRIC line that autoresearch.sh prints, if the checks pass", async () => {
    const files = {
      "size.sh": "size=12",
      "autoresearch.md": "**Primary**: size (lower is better)",
      "autoresearch.sh": '. ./size.sh\necho "METRIC size=$size"\necho "METRIC other=1"',
    };
    const { stdout, stderr } = await validate(folder(files));
    expect(stdout, stderr).toContain("passes, with size 12");
    const failed = await validate(folder({ ...files, "autoresearch.checks.sh": "echo no; false" }));
    expect(failed.code).toBe(2);
  });
});
