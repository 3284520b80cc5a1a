/** What a coder is given, beside the code. */
import { expect, test } from "vitest";
import { eventsOf, project, run, scoring } from "../support/project.ts";
import { call, KEY, startVendor, toolResults } from "../support/vendor.ts";

const submitting = (content) => [
  call("write_file", { path: "candidate.sh", content }),
  call("run_eval"),
];
const promptOf = ({ messages }) => JSON.stringify(messages.slice(0, 2));

test("its shell has the problem's variables and build, and it is told only the commands that it may see", async () => {
  const turns = [
    [call("run_command", { command: "echo $FLAVOUR; sh check.sh built.sh 1" })],
    submitting(scoring(5)),
  ];
  const vendor = await startVendor((_, turn) => ({ calls: turns[turn] ?? [] }));
  const dir = project({
    run: vendor.config,
    problem: {
      env: { FLAVOUR: "mint" },
      visible: ["check.sh", "built.sh"],
      entrypoints: {
        build: "cp candidate.sh built.sh",
        correctness: "sh check.sh built.sh {seed}",
        benchmark: "sh bench.sh built.sh",
      },
    },
    files: { "problem/built.sh": "answer=stale" },
  });
  const { json } = await run(dir, [], { MOCK_KEY: KEY });
  const prompt = promptOf(vendor.requests[0]);
  expect(prompt).toContain("sh check.sh built.sh 1");
  expect(prompt).not.toMatch(/bench\.sh|731/);
  expect(toolResults(vendor.requests[1])[0]).toMatch(/^Exit code 0.*mint/s);
  expect(json.champion_score).toBe(5);
});

test("it sees what an earlier candidate changed, and a run ends when it has twice said that it is finished", async () => {
  const finish = [call("declare_finished", { reason: "Nothing is left." })];
  const replies = [submitting(scoring(20)), finish, submitting(scoring(5)), finish, finish];
  const vendor = await startVendor(() => ({ calls: replies.shift() ?? [] }));
  const dir = project({ run: { ...vendor.config, policies: { max_iterations: 9 } } });
  const { json } = await run(dir, [], { MOCK_KEY: KEY });
  // The crowning in the second iteration cancels what was said in the first.
  expect(json).toMatchObject({
    status: "done",
    iterations: 3,
    champion_score: 5,
    certificate: { confirmed: true },
  });
  expect(json.stop_reason).toContain("nothing is left to try");
  expect([vendor.requests.length, eventsOf(dir, "finish.declared").length]).toEqual([5, 3]);
  expect(promptOf(vendor.requests[2])).toMatch(
    /worse than the baseline: cost 20.*-score=10\\n\+score=20/,
  );
});
