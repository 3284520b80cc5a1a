/** What a `verify` run is given: bad input is refused before any spend, and good input is read as meant. */

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { kinds } from "../../kinds/index.ts";
import { loadRun } from "../../shared/run/load.ts";
import { SLOW, suite } from "../support/components.ts";
import { pdf, serve, tgz } from "../support/documents.ts";
import { eventsOf, folder, pawl, run } from "../support/project.ts";
import { KEY, startVendor } from "../support/vendor.ts";
import { BERNOULLI, startMission, toolsIn } from "../support/verify-model.ts";

const env = { MOCK_KEY: KEY };

const NOTE = String.raw`\documentclass{article}
\begin{document}
\section{Small sums}
\begin{equation}\label{eq:two}
  1 + 1 = 2
\end{equation}
\section{Larger sums}\label{sec:large}
  2 + 2 = 4
\end{document}
`;

const CLAIMS = `claims:
  - id: two
    statement: One and one make two.
    quote: 1 + 1 = 2
    evidence: exact_proof
    check:
      <<: &sum { run: "sh sum.sh {data}", positive: 0 + 1 == 1, negatives: [0 + 1 == 2] }
      data: 1 + 1 == 2
  - id: four
    statement: Two and two make four.
    quote: 2 + 2 = 4
    needs: [two]
    evidence: exact_proof
    check: { <<: *sum, data: 2 + 2 == 4 }
`;

const SUM = `if [ $(($(tr -d '"' <"$1"))) = 1 ]; then echo '{"result": "holds"}'
else echo '{"result": "fails", "witness": "it is not"}'; fi`;

/** A run with a paid coder, on a vendor that must never hear from it. `source` is on line 2. */
async function paper({ source = "note.tex", keys = "claims: claims.yaml", files = {} } = {}) {
  const vendor = await startVendor(() => ({}));
  const { providers, prices, coders } = vendor.config;
  const rest = Object.entries({ providers, prices, coders }).map(
    ([key, value]) => `${key}: ${JSON.stringify(value)}`,
  );
  const dir = folder({
    "run.yaml": ["kind: verify", `source: ${source}`, keys, ...rest].join("\n"),
    ...{ "note.tex": NOTE, "claims.yaml": CLAIMS, "checks/sum.sh": SUM, ...files },
  });
  return { dir, vendor, load: () => loadRun(kinds, join(dir, "run.yaml")) };
}

const claiming = (before, after) => ({ files: { "claims.yaml": CLAIMS.replace(before, after) } });
const from = (name, content) => ({ source: name, files: { [name]: content } });
const listing = (dir) => readdirSync(dir, { recursive: true }).toSorted();

const escaping = await tgz({ "../note.tex": NOTE });

describe("bad input exits 2, names its place and spends nothing", SLOW, () => {
  test.each([
    ["a PDF with no text", from("scan.pdf", pdf([[]])), /run.yaml:2: source: .*no text/],
    ["an empty source", from("blank.md", " \n"), /run.yaml:2: source: blank.md is empty/],
    ["an archive that escapes", from("a.tar.gz", escaping), /run.yaml:2: source: .*\.\.\/note.tex/],
    ["a source that is not there", { source: "notes.tex" }, /run.yaml:2: source: .*notes.tex/],
    [
      "a wrong quotation",
      claiming("2 + 2 = 4", "2 + 2 = 5"),
      /claims.yaml:11: claims\[1\].quote: is not in the source/,
    ],
    [
      "an unknown need",
      claiming("[two]", "[tow]"),
      /claims.yaml:12: claims\[1\].needs: there is no claim "tow", and the source has no such label. Did you mean "two"/,
    ],
    [
      "a cycle",
      claiming("    evidence", "    needs: four\n    evidence"),
      /claims.yaml:\d+: claims.*cycle.*two, four/,
    ],
    [
      "a check that cannot fail",
      { files: { "checks/sum.sh": `echo '{"result": "holds"}'` } },
      /run.yaml:3: claims: the check of two must fail on its negative control/,
    ],
    [
      "a check that crashes",
      { files: { "checks/sum.sh": "echo broken >&2; exit 3" } },
      /run.yaml:3: claims: .*positive control, but exited with code 3.*broken/s,
    ],
    [
      "a missing program",
      claiming("sh sum.sh", "no-such-prover"),
      /run.yaml:3: claims: .*no program "no-such-prover"/,
    ],
    [
      "a section that is not there",
      { keys: "only: [Small sums, Lager sums]" },
      /run.yaml:3: only\[1\]: .*Did you mean "Larger sums"/,
    ],
    ["lines past the end", { keys: "only: 90-95" }, /run.yaml:3: only\[0\]: names nothing/],
    [
      "a claim outside the picked part",
      { keys: "claims: claims.yaml\nonly: eq:two" },
      /claims.yaml:11: claims\[1\].quote: is outside the part/,
    ],
    [
      "a reviewer with no model to borrow",
      { files: { "run.yaml": "kind: verify\nsource: note.tex\ncoders: [{ adapter: external }]" } },
      /run.yaml:1: reviewers.refuter: missing. Name its model/,
    ],
  ])("%s", async (_, given, message) => {
    const { dir, vendor } = await paper(given);
    const { code, stderr } = await run(dir, [], env);
    expect([code, stderr, vendor.requests]).toEqual([2, expect.stringMatching(message), []]);
  });
});

describe("a run file", () => {
  test.each([
    ["larger sums", [[7, 8]]],
    ["sec:large", [[7, 8]]],
    ["eq:two", [[4, 6]]],
    ["4-5", [[4, 5]]],
    [
      "[note.tex:8, Small sums]",
      [
        [8, 8],
        [3, 6],
      ],
    ],
  ])("only: %s picks lines %j", async (pick, lines) => {
    const { problem } = await (await paper({ keys: `only: ${pick}` })).load();
    expect(problem.focus.map((span) => [span.from, span.to])).toEqual(lines);
  });

  test("a bare number under only, which may be meant as a section's, is said to be a line", async () => {
    const { notices } = await (await paper({ keys: "only: 2" })).load();
    expect(notices).toEqual([expect.stringContaining("is taken as line 2")]);
  });

  test("a reviewer that is not named has the first coder's model", async () => {
    const { settings } = await (await paper()).load();
    expect(settings.reviewers).toMatchObject({
      refuter: { model: "coder" },
      judge: { model: "coder" },
    });
  });

  test("a claims file may pass 1 MiB, and share one check among hundreds of claims", async () => {
    const more = Array.from(
      { length: 600 },
      (_, n) =>
        `  - { id: c${n}, kind: obligation, statement: ${"x".repeat(1_900)}, evidence: exact_proof, check: { <<: *sum, data: ${n} } }\n`,
    );
    const { load } = await paper({ files: { "claims.yaml": CLAIMS + more.join("") } });
    expect((await load()).problem.list.claims).toHaveLength(602);
  });
});

describe("plan and validate", () => {
  test("plan names the first work, and writes nothing", async () => {
    const { dir, vendor } = await paper();
    const before = listing(dir);
    const { code, stdout } = await pawl(dir, ["plan", "run.yaml"], env);
    expect([code, listing(dir), vendor.requests]).toEqual([0, before, []]);
    expect(stdout).toMatch(/settle 2 claims, starting with two\n.*refuter +mock\/coder/s);
  });

  test("plan does not fetch a source on the web, and still reads the claims file", async () => {
    const { origin, requests } = await serve({ "/note.tex": NOTE });
    const source = `${origin}/note.tex`;
    const plan = async (given) => pawl((await paper(given)).dir, ["plan", "run.yaml"], env);
    expect(await plan({ source })).toMatchObject({
      code: 0,
      stderr: expect.stringContaining("fetched only when the run starts"),
    });
    expect(await plan({ source, ...claiming("needs", "neds") })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("claims.yaml:12"),
    });
    expect(requests).toEqual([]);
  });

  test("validate runs the controls, calls no model and leaves nothing", async () => {
    const { dir, vendor } = await paper();
    const before = listing(dir);
    const validate = (at) => pawl(at, ["validate", "run.yaml", "--json", "--sandbox", "none"], env);
    expect((await validate(dir)).json).toMatchObject({ ok: true, claims: 2, checks: 2 });
    expect([listing(dir), vendor.requests]).toEqual([before, []]);
    const lax = await paper({ files: { "checks/sum.sh": `echo '{"result": "holds"}'` } });
    expect((await validate(lax.dir)).code).toBe(2);
  });
});

describe("a source on the web", () => {
  test("a URL is fetched once, and the ledger keeps where it came from", async () => {
    const { origin, requests } = await serve({ "/note.tex": NOTE });
    const url = `${origin}/note.tex`;
    const keys = "claims: claims.yaml\npolicies: { max_iterations: 0 }";
    const { dir } = await paper({ source: url, keys });
    const { json, stderr } = await run(dir, [], env);
    expect([requests, json.claims.open], stderr).toEqual([["/note.tex"], 2]);
    expect(eventsOf(dir, "run.started")[0].problem.mirrors).toMatchObject([{ via: "url", url }]);
    expect(readFileSync(join(json.run_dir, "claims.md"), "utf8")).toContain(url);
  });

  test.each([
    ["2501.01230", "2501.01230"],
    ["[0704.0010]", "0704.0010"],
  ])("the arXiv id %s, typed bare, keeps its zeros", async (source, id) => {
    const { origin, requests } = await serve({ [`/src/${id}`]: await tgz({ "main.tex": NOTE }) });
    const { dir } = await paper({ source });
    const args = ["validate", "run.yaml", "--json", "--sandbox", "none"];
    const { json, stderr } = await pawl(dir, args, { ...env, PAWL_ARXIV_URL: origin });
    expect([requests, json.texts], stderr).toEqual([[`/src/${id}`], ["main.tex"]]);
  });
});

describe("Chandra's mission.json", () => {
  const ROWS = [1, 2, 3, 5].map((power) => `S(n^${power}) =`);
  const table = readFileSync(join(BERNOULLI, "source.md"), "utf8").split("\n");
  const rows = table.filter((line) => ROWS.some((row) => line.includes(row))).join("\n");
  const write = (mission) =>
    folder({
      "mission.json": JSON.stringify({ paper: "2501.01230", ...mission }, undefined, 2),
      "ref-paper/arxiv-2501.01230/table.md": rows,
    });
  const load = (mission) =>
    loadRun(kinds, join(write(mission), "mission.json"), { isOffline: true });

  async function runMission(mission, provider = {}) {
    const { first, config } = await startMission();
    const arxiv = await serve({});
    const { providers, prices } = config;
    const dir = write({
      providers: { first: { ...providers.first, ...provider } },
      prices: { ...prices, "first/jobs": prices["first/coder"] },
      ...{ models: { worker: "first/coder" }, maxWorkers: 1, ...mission },
    });
    const args = ["run", "mission.json", "--json", "--sandbox", "bwrap"];
    const { json, stderr } = await pawl(dir, args, { ...env, PAWL_ARXIV_URL: arxiv.origin });
    expect(arxiv.requests).toEqual([]);
    return { dir, json, stderr, requests: first.requests };
  }

  test("each key becomes its setting", async () => {
    const { problem, settings, notices } = await load({
      ...{ maxWorkers: 3, maxWaves: 7, packetSize: 2, digestThreshold: 9, noProgressLimit: 5 },
      maxWallSeconds: 60,
      models: { worker: "claude-sonnet-5-5", judge: "openai/gpt-6.1-sol", observer: "any" },
    });
    expect(problem.texts).toEqual(["table.md"]);
    expect(settings).toMatchObject({
      coders: [...Array(3).fill({ strategies: ["work"] }), { strategies: ["decompose", "write"] }],
      policies: { roundIterations: 3, maxRounds: 7, packetSize: 2, patience: 5 },
      notify: { digestIterations: 9 },
      budgets: { wallMs: 60_000 },
      reviewers: { refuter: { vendor: "anthropic" }, judge: { vendor: "openai" } },
    });
    expect(notices).toEqual([
      expect.stringContaining("models.observer: has no effect"),
      expect.stringContaining("so it gets $5"),
    ]);
  });

  test("a key that is absent or null has Chandra's default", async () => {
    const { settings } = await load({ maxWorkers: null, maxWallSeconds: null, models: null });
    expect(settings.policies).toMatchObject({ roundIterations: 4, maxRounds: 100, patience: 8 });
  });

  test("a fault, or a missing key, is placed in the mission", async () => {
    await expect(load({ maxWorker: 2 })).rejects.toThrow(/mission.json:3: .*"maxWorkers"/);
    const { places } = await load({ models: { judge: "openai/gpt-6.1-sol" } });
    expect(places["key:openai"]).toMatch(/mission.json:4: models.judge$/);
    expect(places["key:anthropic"]).toMatch(/models.worker$/);
  });

  suite("in a run", ["bwrap"], () => {
    test("paper finds Chandra's mirror, each model has its role, and maxWaves ends it", async () => {
      const models = { worker: "first/coder", jobs: "first/jobs", judge: "first/judge" };
      const { json, stderr, requests } = await runMission({ models, maxWaves: 2 });
      expect(json, stderr).toMatchObject({ stop_reason: "the run has had its 2 rounds" });
      expect(json.claims.open).toBeGreaterThan(0);
      const formOf = (request) => toolsIn(request).find((name) => name.startsWith("submit"));
      expect(Object.fromEntries(requests.map((each) => [formOf(each), each.model]))).toEqual({
        ...{ submit_claims: "jobs", submit_evidence: "coder" },
        ...{ submit_findings: "coder", submit_ruling: "judge" },
      });
    });

    test("noProgressLimit pauses a run whose model does nothing", async () => {
      const { url } = await startVendor(() => ({}));
      const { json, stderr } = await runMission({ noProgressLimit: 2 }, { base_url: url });
      expect(json, stderr).toMatchObject({ status: "paused", iterations: 2 });
    });

    test("maxWallSeconds ends a run whose model never answers", async () => {
      const { url } = await startVendor(() => new Promise(() => {}));
      const { json, stderr } = await runMission({ maxWallSeconds: 1 }, { base_url: url });
      expect(json.stop_reason, stderr).toContain("1 s of wall time");
    });
  });
});
