/** Run files and problems, as people really write them and as they get them wrong. */

import { readFileSync, symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { loadRunFile } from "../../kinds/optimize/load/run-file.ts";
import { InputError } from "../../shared/base/errors.ts";
import { folder, pawl, project, scoring } from "../support/project.ts";

const RUN_FILE = `run_name: toy
problem: problem
budgets:
  total_usd: 2
coders:
  - id: c
    adapter: scripted
    script: script.json
policies:
  max_iterations: 1
`;

const PROBLEM = `name: toy
candidate: candidate.sh
entrypoints:
  correctness: "sh check.sh {candidate} {seed}"
  benchmark: "sh bench.sh {candidate}"
score:
  metric: cost
  direction: minimize
correctness:
  seeds: [731, 9007199254740993]
timeout_seconds: 60
`;

const MODEL = "model: local/coder\nproviders:\n  local: { base_url: 'http://127.0.0.1:1/v1' }\n#";

function written({ run = (text) => text, problem = (text) => text, files = {} }) {
  return project({
    files: { "run.yaml": run(RUN_FILE), "problem/problem.yaml": problem(PROBLEM), ...files },
  });
}
const swap = (from, to) => (text) => text.replace(from, to);
const load = (dir) => loadRunFile(join(dir, "run.yaml"));

describe("a faulty file names its line, its key and the fix", () => {
  test.each([
    [
      { run: swap("budgets", "budget") },
      /run\.yaml:3: budget: unknown key\. Did you mean "budgets"\?$/,
    ],
    [
      { run: swap("max_iterations", "max_iteratons") },
      /:10: policies\.max_iteratons: unknown key\. Did you mean "max_iterations"/,
    ],
    [
      { run: swap("problem:", "probelm:") },
      /^\S+:2: probelm: unknown key\. Did you mean "problem"\?$/,
    ],
    [
      { run: (text) => `${text}feedback: verdict\n` },
      /:11: feedback: unknown key\. It belongs at the top of problem\.yaml/,
    ],
    [{ run: swap("usd: 2", "usd: 2,50") }, /:4: budgets\.total_usd: must be a number.*'2,50'/],
    [{ run: swap("usd: 2", "usd:") }, /:4: budgets\.total_usd: is empty/],
    [{ run: swap("usd: 2", "usd: -1") }, /:4: budgets\.total_usd: must be at least 0/],
    [
      { run: swap("total_usd: 2", "per_role_usd: { coders: 1 }") },
      /:4: budgets\.per_role_usd\.coders: unknown role\. Did you mean "coder"/,
    ],
    [
      { run: swap("scripted", "scriptd") },
      /:7: coders\[0\]\.adapter: must be one of .* Did you mean "scripted"/,
    ],
    [
      { run: swap("policies", "  - { id: c, adapter: scripted, script: script.json }\npolicies") },
      /:9: coders\[1\]\.id: duplicate coder id "c"/,
    ],
    [
      { run: swap("problem: problem", "problem: problme") },
      /:2: problem: found nothing at .* Did you mean "problem"/,
    ],
    [
      { run: swap("script.json", "scripts.json") },
      /:8: coders\[0\]\.script: found nothing .* Did you mean "script\.json"/,
    ],
    [{ run: swap("  total_usd", "\ttotal_usd") }, /:4: .*Indent with spaces/],
    [{ run: (text) => `${text}problem: other\n` }, /:11: .*unique.*Keep one/],
    [{ run: () => "" }, /run\.yaml:1: is empty/],
    [{ run: (text) => Buffer.from(`\uFEFF${text}`, "utf16le") }, /is not UTF-8\. Save it as UTF-8/],
    [
      { run: swap(/adapter.*\n.*json/, MODEL) },
      /:7: coders\[0\]\.model: has no price.*\nprices:\n {2}local\/coder: /,
    ],
    [
      { run: swap(/adapter.*\n.*json/, MODEL.replace("local/", "locl/")) },
      /no provider is named "locl"\. Did you mean "local"/,
    ],
    [
      { run: swap(/adapter.*\n.*json/, MODEL.replace("//", "//me:pw@")) },
      /:9: providers\.local\.base_url: would put a secret/,
    ],
    [
      { problem: swap("candidate.sh", "../run.yaml") },
      /problem\.yaml:2: candidate: \.\.\/run\.yaml leaves the problem/,
    ],
    [
      { problem: (text) => `${text}visible: [check.sh, /etc/passwd]` },
      /:12: visible\[1\]: \/etc\/passwd leaves the problem/,
    ],
    [
      { problem: (text) => `${text}visible: problem.yaml` },
      /:12: visible: problem\.yaml holds the held-out seeds/,
    ],
    [
      { problem: swap("candidate.sh", "candidat.sh") },
      /:2: candidate: the problem has no candidat\.sh\. Did you mean "candidate\.sh"/,
    ],
    [
      { problem: swap("{seed}", "{sead}") },
      /:4: entrypoints\.correctness: \{sead\} is not one of .* Did you mean "\{seed\}"/,
    ],
    [
      { problem: swap('"sh bench.sh {candidate}"', "{python} bench.py") },
      /problem\.yaml:5: .*quote a value that starts with \{/,
    ],
    [
      { problem: swap("sh bench", "N=1 sh bench") },
      /:5: entrypoints\.benchmark: commands run with no shell.*env N=1/,
    ],
    [{ problem: swap("minimize", "minimise") }, /:8: score\.direction: .* Did you mean "minimize"/],
    [
      { problem: swap("  direction: minimize\n", "") },
      /:6: score\.direction: missing\. Say whether to minimize or maximize cost/,
    ],
    [
      { problem: swap(/correctness:\n.*\n/, "") },
      /correctness\.seeds: missing, and the check takes \{seed\}/,
    ],
    [{ files: { "script.json": '["a",]' } }, /script\.json: is not JSON/],
    [{ files: { "script.json": '["a", 3]' } }, /script\.json: item 2: must be source text/],
    [{ files: { "script.json": '[{"../x": ""}]' } }, /item 1: \.\.\/x leaves the problem/],
    [
      { files: { "script.json": JSON.stringify(["x".repeat(33 << 20)]) } },
      /item 1: a candidate may hold at most 32 MiB/,
    ],
    [
      { files: { "problem/candidate.sh": "x".repeat(33 << 20) } },
      /:2: candidate: a candidate may hold at most 32 MiB/,
    ],
  ])("%#", (change, message) => {
    const dir = written(change);
    expect(() => load(dir)).toThrow(InputError);
    expect(() => load(dir)).toThrow(message);
  });

  test("a link that leaves the problem, and a problem past its size limit", () => {
    const [linked, large] = [written({}), written({ files: { "problem/data": "" } })];
    symlinkSync("../run.yaml", join(linked, "problem/link"));
    expect(() => load(linked)).toThrow(/problem\/link: is a link that leaves the problem/);
    truncateSync(join(large, "problem/data"), 2 ** 33);
    expect(() => load(large)).toThrow(/at most 1 GiB, and data goes past that/);
  });
});

describe("a file as people save or type it gives the same run", () => {
  const essence = (dir) => {
    const { name, settings, problem } = load(dir);
    // The evaluator's tree holds problem.yaml's own bytes.
    return { name, settings, problem: { ...problem, trees: problem.trees.baseline } };
  };
  const both = (change) => ({ run: change, problem: change });

  test.each([
    ["CRLF", both((text) => text.replaceAll("\n", "\r\n"))],
    [
      "a byte-order mark",
      {
        ...both((text) => `\uFEFF${text}`),
        files: { "script.json": `\uFEFF${JSON.stringify([scoring(5)])}` },
      },
    ],
    ["quoted numbers", both((text) => text.replace(/(?<=: |\[|, )(\d+)/g, '"$1"'))],
    ["yes and no", { problem: (text) => `${text}auto_submit: no\n` }],
    [
      "capitals in a choice",
      both((text) => text.replace(/minimize|scripted/, (word) => word.toUpperCase())),
    ],
    [
      "comments, a document marker and empty sections",
      { run: (text) => `---\n# mine\n${text}prices:\nproviders: {}\n` },
    ],
    [
      "dots and slashes in paths",
      {
        run: swap("problem: problem", "problem: ./problem/"),
        problem: swap("candidate.sh", "./candidate.sh"),
      },
    ],
  ])("%s", (_, change) => expect(essence(written(change))).toEqual(essence(written({}))));

  test("a seed too large for a double stays exact", () => {
    expect(load(written({})).problem.seeds).toEqual(["731", "9007199254740993"]);
  });

  test("spaces and shell syntax in paths and names", async () => {
    const source = project();
    const copy = (name) => readFileSync(join(source, name), "utf8");
    const dir = folder({
      "my files/run.yaml": RUN_FILE.replace("problem: problem", "problem: my problem").replace(
        "toy",
        '"../$(a) b"',
      ),
      "my files/script.json": copy("script.json"),
      "my files/my problem/problem.yaml": PROBLEM.replace("candidate.sh", "my $candidate.sh"),
      "my files/my problem/my $candidate.sh": scoring(10),
      "my files/my problem/check.sh": copy("problem/check.sh"),
      "my files/my problem/bench.sh": copy("problem/bench.sh"),
    });
    const { json, stderr } = await pawl(dir, [
      "run",
      "my files/run.yaml",
      "--json",
      "--runs-dir",
      "my runs",
    ]);
    expect(json).toMatchObject({ champion_score: 5, run_id: expect.stringMatching(/^a-b-\w{6}$/) });
    expect(stderr).toContain(`champion 'my runs/${json.run_id}'`);
  });

  test("secrets, repositories and earlier runs beside a problem stay out of it", () => {
    const litter = [
      "problem/.env",
      "problem/sub/.git/config",
      "problem/deploy.pem",
      "problem/ignored.log",
      "problem/runs/a/ledger.db",
      "problem/runs/a/ledger.jsonl",
      "problem/.venv/pyvenv.cfg",
    ];
    const { blobs } = load(
      written({
        files: {
          ...Object.fromEntries(litter.map((path) => [path, "hush"])),
          "problem/.gitignore": "*.log",
        },
      }),
    );
    expect(blobs.map(String)).not.toContain("hush");
  });
});

test("all of Chi's keys load, and those with no effect say so", () => {
  const dir = written({
    run: () => `run_name: chi
problem: problem
budgets: { total_usd: 2.0, per_role_usd: { coder: 1.5, director: 1 } }
coders:
  - { id: c, model: scripted, adapter: scripted, script: script.json, command: null, strategy: mine,
      sandbox: none, sandbox_image: null, sandbox_network: none }
policies: { heartbeat_seconds: 30, lease_seconds: 900, repeat_k: 3, eval_recency_iters: 10,
  max_iterations: 20, iteration_timeout_seconds: 600 }
`,
    problem: (text) => `${text.replace("  seeds", "  tolerance: 1.0e-6\n  seeds")}description: ""
dir: null
leaderboard: board
eval_backend: popcorn
benchmark_cmd: a {candidate}
submit_cmd: b {candidate}
ration_per_window: 1
ration_window_seconds: 1800
auto_submit: yes
promote_margin_pct: 0.5
current_best: null
strategies: [first, second]
eval_sandbox: docker
eval_sandbox_image: mine:1
`,
  });
  const { notices, settings, problem } = load(dir);
  expect(
    notices.map((notice) => /: (\S+): (accepted, but has no effect yet|is not)/.exec(notice)[1]),
  ).toEqual([
    ...["coders[0].sandbox", "coders[0].sandbox_network"],
    ...["eval_backend", "eval_sandbox", "correctness.tolerance"],
    ...["entrypoints.benchmark", "auto_submit"],
  ]);
  expect(settings).toMatchObject({
    coders: [{ strategies: ["first", "second"] }],
    policies: { heartbeatMs: 30_000, leaseMs: 900_000 },
  });
  expect(problem.sandbox.image).toBe("mine:1");
});
