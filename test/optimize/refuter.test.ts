/** The refuter's opinion counts for nothing. Only a program does, which the gate runs. */
import { expect, test } from "vitest";
import { SLOW } from "../support/components.ts";
import { eventsOf, pawl, project, run, scoring, verdictsOf } from "../support/project.ts";
import { call, KEY, startVendor, toolResults } from "../support/vendor.ts";

const version = (score, body) => scoring(score, `double() { ${body}; }\n`);
const [RIGHT, WRONG] = ["echo $(($1 * 2))", "echo $(($1 * 2)) | tr -d -"];
const USES = ". ./candidate.sh; double -3";
const findings = (command, shows = "difference") =>
  call("submit_findings", {
    explanation: "It does <less> work.",
    tried: "Negative numbers.",
    witness: command && { shows, files: [], command },
  });

/** A scripted coder, and a refuter on a mock vendor that gives these findings in turn. */
async function refuted(script, reviews, more = {}) {
  const seen = [];
  const vendor = await startVendor((request) => {
    const results = toolResults(request);
    if (results.length === 0)
      return { calls: [call("run_command", { command: `sh .pawl/both.sh '${USES}'` })] };
    seen.push(results.at(-1));
    return { calls: [reviews.shift()] };
  });
  const { providers, prices } = vendor.config;
  const reviewers = { refuter: { model: "mock/coder", max_output_tokens: 1000 } };
  const dir = project({
    problem: { compare: true },
    files: { "problem/candidate.sh": version(10, RIGHT) },
    script,
    run: { providers, prices, reviewers, ...more },
  });
  const ended = await run(dir, [], { MOCK_KEY: KEY });
  return {
    ...ended,
    dir,
    seen,
    kinds: verdictsOf(dir)
      .slice(1)
      .map(({ kind }) => kind),
  };
}

test("a confirmed witness rejects the candidate and joins the checks, and losers are never reviewed", async () => {
  const script = [version(1, WRONG), version(2, WRONG), version(20, RIGHT), version(5, RIGHT)];
  const { json, dir, seen, kinds } = await refuted(script, [findings(USES), findings(undefined)]);

  expect(kinds).toEqual(["failed", "failed", "worse", "better"]);
  expect(seen).toHaveLength(2);
  expect(seen[0]).toMatch(/before the change\n-6\n.*after the change\n6\n/s);
  expect(json.cost_usd_by.role.refuter).toBeGreaterThan(0);
  const { pull_request } = (await pawl(dir, ["champion", json.run_dir, "--json"])).json;
  expect(pull_request).toMatch(/in a model's words\s+> It does \S*less\S* work/);
  expect(pull_request).toContain(
    "found no difference. What it tried, in a model's words: Negative numbers.",
  );
});

test("a witness that reads a clock is refused, and one that reads the source or varies counts for nothing", async () => {
  const reviews = [
    findings("timeout 1 sh candidate.sh"),
    findings("grep -c score=5 candidate.sh; true"),
    findings("od -N8 /dev/urandom"),
  ];
  const { dir, seen, kinds } = await refuted([version(5, RIGHT), version(4, RIGHT)], reviews);

  expect(kinds).toEqual(["better", "better"]);
  expect(seen[1]).toContain("the witness measures time");
  expect(
    eventsOf(dir, "attempt.ended").flatMap(({ outcome }) => outcome.result?.outcome.result ?? []),
  ).toEqual([
    "depends on the source's text, and not on what it does",
    "does not repeat itself with the baseline",
  ]);
});

test("a champion that shares the fault loses its crown", SLOW, async () => {
  const { json, stderr } = await refuted(
    [version(5, WRONG), version(4, WRONG)],
    [findings(undefined), findings(USES), findings(USES)],
  );

  expect(stderr).toContain("#1 lost its crown");
  expect(json).toMatchObject({ status: "done", champion_score: 10 });
});

test("a workload that has become much slower holds the candidate", SLOW, async () => {
  const { json, stderr } = await refuted(
    [version(5, `sleep 1; ${RIGHT}`)],
    [findings(USES, "slowdown")],
  );

  expect(json.held).toHaveLength(1);
  expect(stderr).toContain("slower on a workload that the refuter wrote");
});

test("a refuter that cannot be paid costs no win, and the result says that it gave no review", async () => {
  const { json } = await refuted([version(5, RIGHT)], [], { budgets: { total_usd: 0.0000001 } });

  expect(json).toMatchObject({ status: "done", champion_score: 5, total_cost_usd: 0 });
  expect(json.checked.statement).toContainEqual(
    expect.stringMatching(/^refuter: GAVE NO REVIEW: /),
  );
});

test.each([
  [undefined, 1],
  [false, 0],
])("with refuter: %s, the first coder's model gives %i reviews", async (refuter, count) => {
  const vendor = await startVendor((request) => {
    if (
      toolResults(request).length > 0 ||
      JSON.stringify(request.tools).includes("submit_findings")
    )
      return { text: "Done." };
    return { calls: [call("write_file", { path: "candidate.sh", content: scoring(5) })] };
  });
  const dir = project({
    problem: { compare: true },
    run: { ...vendor.config, reviewers: { refuter } },
  });
  expect((await run(dir, [], { MOCK_KEY: KEY })).json.champion_score).toBe(5);
  expect(eventsOf(dir, "call.reserved").filter(({ role }) => role === "refuter")).toHaveLength(
    count,
  );
});

test("coders leave a tenth of the budget for it", SLOW, async () => {
  const vendor = await startVendor(() => ({
    calls: [call("read_file", { path: "candidate.sh" })],
  }));
  const config = {
    ...vendor.config,
    budgets: { total_usd: 0.05 },
    policies: { max_iterations: 50 },
  };
  const { json } = await run(project({ problem: { compare: true }, run: config }), [], {
    MOCK_KEY: KEY,
  });

  expect(json.stop_reason).toContain("beside $0.005");
  expect(json.total_cost_usd).toBeLessThanOrEqual(0.045);
});
