/** What is handed over: the smallest patch that keeps the gain, formatted, with a commit for each win. */
import { expect, test } from "vitest";
import { committed } from "../support/git.ts";
import { folder, pawl, project, run, verdictsOf } from "../support/project.ts";

const source = ({ a = 5, b = 5, idle = "", guard = "answer=42" } = {}) =>
  `a=${a}\n:\n${idle}:\nb=${b}\n:\n${guard}\nscore=$((a + b))\n`;
const championOf = async (dir, { run_dir }) =>
  (await pawl(dir, ["champion", run_dir, "--json"])).json;

test("a hunk that earns nothing is dropped, and the rest is formatted, linted and certified", async () => {
  const entrypoints = {
    correctness: "sh check.sh {candidate} {seed}",
    benchmark: "sh bench.sh {candidate}",
    format: `sh -c 'sed "s/ *$//" candidate.sh >tidy && cat tidy >candidate.sh'`,
    lint: `sh -c '! grep -q b=1 candidate.sh'`,
  };
  const dir = project({
    problem: { entrypoints },
    files: { "problem/candidate.sh": source() },
    script: [source({ a: "1   ", b: 1, idle: "unused=1\n" })],
  });
  const { json } = await run(dir);

  expect(json).toMatchObject({
    champion_score: 2,
    champion_changes: 1,
    candidates: 1,
    certificate: { confirmed: true },
  });
  expect((await championOf(dir, json)).files["candidate.sh"]).toBe(source({ a: 1, b: 1 }));
  expect(json.checked.statement.at(-1)).toBe(
    "patch: of 3 hunks, 3 were tried and 1 earned nothing and was dropped; in the project's format; the project's linter FAILS",
  );
  expect((await pawl(dir, ["audit", json.run_dir])).code).toBe(0);
});

test("a trimmed form that behaves differently does not take the champion's place", async () => {
  const baseline = source({ guard: 'answer=42; echo "result $a"' });
  const whole = source({ a: 1, guard: 'answer=42; echo "result $((a + 4))"' });
  const dir = project({
    problem: { compare: true },
    files: { "problem/candidate.sh": baseline },
    script: [whole],
  });
  const { json } = await run(dir);

  expect(verdictsOf(dir).map(({ kind }) => kind)).toEqual(["baseline", "better", "failed"]);
  expect((await championOf(dir, json)).files["candidate.sh"]).toBe(whole);
  expect(json.certificate.confirmed).toBe(true);
});

test("a branch has one commit for each win, with its own gain", async () => {
  const repository = folder({
    "a.sh": "a=5\n",
    "b.sh": "b=5\n",
    "bench.sh": '. ./a.sh; . ./b.sh; echo "{\\"score\\": $((a + b))}"\n',
  });
  const git = committed(repository);
  const problem = {
    repository,
    candidate: ["a.sh", "b.sh"],
    entrypoints: { correctness: "sh bench.sh", benchmark: "sh bench.sh" },
    correctness: {},
  };
  const script = [{ "a.sh": "a=3\n" }, { "a.sh": "a=5\n", "b.sh": "b=1\n" }];
  const dir = folder({
    "problem/problem.yaml": {
      name: "toy",
      score: { metric: "cost", direction: "minimize" },
      ...problem,
    },
    "script.json": JSON.stringify(script),
    "run.yaml": {
      problem: "problem",
      coders: [{ id: "c", adapter: "scripted", script: "script.json" }],
    },
  });
  const { json } = await run(dir);
  await pawl(dir, ["champion", json.run_dir, "--export", "wins", "--as", "branch"]);

  expect(git("log", "--format=%s", "main..wins")).toBe("Improve toy by 25%\nImprove toy by 20%\n");
  expect(git("diff", "--name-only", "main", "wins~1")).toBe("a.sh\n");
  expect(git("diff", "--name-only", "main", "wins")).toBe("b.sh\n");
});
