/** A kind is one folder and one entry in kinds/index.ts. Every command then works on it. */
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folder, pawl } from "../support/project.ts";
import { call, KEY, startVendor } from "../support/vendor.ts";

const env = { NODE_OPTIONS: `--import ${import.meta.resolve("./add-to-list.ts")}`, MOCK_KEY: KEY };
const RIDDLE = { kind: "riddle", question: "What is 6 times 7?", check: "grep -qx 42 answer.txt" };

test("the kind is under 200 lines", () => {
  const dir = join(import.meta.dirname, "../riddle");
  const text = globSync("**/*.ts", { cwd: dir }).map((name) =>
    readFileSync(join(dir, name), "utf8"),
  );
  expect(text.join("").split("\n").length).toBeLessThan(200);
});

test("a run is planned, stopped short, resumed, solved, audited and reported", async () => {
  const coders = [{ id: "c", adapter: "scripted", script: "script.json" }];
  const dir = folder({
    "run.yaml": { ...RIDDLE, coders, policies: { max_iterations: 1 } },
    "longer.yaml": { ...RIDDLE, coders },
    "script.json": JSON.stringify([{ "answer.txt": "41" }, { "answer.txt": "42" }]),
  });
  const use = (...args) => pawl(dir, [...args, "--json"], env);
  expect((await use("plan", "run.yaml")).json).toMatchObject({ kind: "riddle", iterations: 1 });
  expect((await use("schema", "riddle")).json.required).toEqual(["kind", "question", "check"]);

  const first = await use("run", "run.yaml", "--sandbox", "none");
  expect(first.stderr).toContain("#1 is wrong.");
  expect(first.json).toMatchObject({ kind: "riddle", status: "done", solved_by: null });

  const { json } = await use("resume", first.json.run_id, "--config", "longer.yaml");
  expect(json).toMatchObject({
    stop_reason: "the riddle is solved",
    solved_by: expect.any(String),
  });
  expect((await use("audit", json.run_id)).code).toBe(0);
  expect(readFileSync(join(json.run_dir, "report.html"), "utf8")).toContain("<h1>Solved</h1>");
});

test('a script plays its moves under "*" for a kind that names no cues', async () => {
  const dir = folder({
    "run.yaml": { ...RIDDLE, coders: [{ adapter: "scripted", script: "script.json" }] },
    "script.json": JSON.stringify({ "*": { "answer.txt": "42" } }),
  });
  const { json } = await pawl(dir, ["run", "run.yaml", "--sandbox", "none", "--json"], env);
  expect(json.stop_reason).toBe("the riddle is solved");
});

test("a model gets the kind's prompt, its form and its verdicts", async () => {
  const answer = (content) => ({
    calls: [call("write_file", { path: "answer.txt", content }), call("submit_answer", {})],
  });
  const vendor = await startVendor((_, turn) => answer(turn === 0 ? "41" : "42"));
  const dir = folder({ "run.yaml": { ...RIDDLE, ...vendor.config } });
  const { json } = await pawl(dir, ["run", "run.yaml", "--sandbox", "none", "--json"], env);
  expect(json.stop_reason).toBe("the riddle is solved");
  const [opening, second] = vendor.requests.map((request) => JSON.stringify(request));
  expect(opening).toContain("What is 6 times 7?");
  expect(second).toContain("#1 is wrong.");
});

test("a Pawl that lacks the kind names those that it has", async () => {
  const { code, stderr } = await pawl(folder({ "run.yaml": RIDDLE }), ["plan", "run.yaml"]);
  expect([code, stderr]).toEqual([2, expect.stringContaining("optimize, verify, explore")]);
});
