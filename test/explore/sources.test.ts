import { once } from "node:events";
import * as fs from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { kinds } from "../../kinds/index.ts";
import { runPaths } from "../../shared/ledger/directory.ts";
import { LedgerReader } from "../../shared/ledger/ledger.ts";
import { loadRun } from "../../shared/run/load.ts";
import { suite } from "../support/components.ts";
import {
  cite,
  commit,
  design,
  exploration,
  NOTES,
  recordIn,
  review,
  statesIn,
  submitting,
  textsIn,
} from "../support/explore.ts";
import { eventsOf, pawl, run } from "../support/project.ts";

const read = (...parts) => fs.readFileSync(join(...parts), "utf8");
const note = (id, text, top = "") =>
  `:PROPERTIES:\n:ID: ${id}\n:END:\n#+title: ${id}\n${top}\n${text}\n`;

const shell = (command) => ["run_command", { command }];

/** What every tool answered and every model said. */
function saidIn(dir, runDir) {
  using ledger = new LedgerReader(runPaths(runDir).database);
  return eventsOf(dir, "message.recorded")
    .map(({ content }) => ledger.readBlob(content))
    .join("\n");
}

suite("a repository at a commit", ["bwrap"], () => {
  test("is cited by file and line, and the gate runs tests and falsifiers against it", async () => {
    const lines = "# The old way\nlimit=60 # terms at most\n";
    const citing = (place) => ({
      evidence_for: [cite(`repo/sum.sh:${place}`, "limit=60 # terms at most")],
    });
    const branches = {
      "design:d1": submitting(
        design("d1", {
          ...citing("1-2"),
          tests: ["sh work/test.sh", "rm repo/sum.sh"],
          falsifier_command: "test -f repo/sum.sh -a ! -e notes",
        }),
        { "work/test.sh": '. repo/sum.sh; echo "limit $limit"; test "$limit" = 60' },
      ),
      "design:d2": submitting(design("d2", citing(1))),
      "design:d3": submitting(design("d3", { tests: ["grep 99 repo/sum.sh"] })),
      "design:d4": submitting(design("d4", { ...citing(2), falsifier_command: "exit 1" })),
    };
    const dir = exploration({ branches, files: { "code/sum.sh": lines } });
    const first = commit(join(dir, "code"));
    fs.writeFileSync(join(dir, "code/sum.sh"), "limit=99\n");
    commit(join(dir, "code"));
    const file = read(dir, "run.yaml").replace("max_candidates: 3", "max_candidates: 4");
    fs.writeFileSync(
      join(dir, "run.yaml"),
      `${file}repository: { path: code, commit: "${first}" }\n`,
    );

    const { json } = await pawl(dir, ["run", "run.yaml", "--json", "--sandbox", "bwrap"]);
    expect(recordIn(json.run_dir)).toMatchObject({
      repository_commit: first,
      candidates: [
        { state: "EVALUATED" },
        { state: "PRUNED", vetoes: [{ code: "invented_citation" }] },
        { state: "PRUNED", vetoes: [{ code: "test_not_run", by: "gate" }], review_results: [] },
        { state: "PRUNED", vetoes: [], review_results: [] },
      ],
    });
    expect(read(json.run_dir, "results.md")).toContain("it did not survive its own falsifier");
    using ledger = new LedgerReader(runPaths(json.run_dir).database);
    const contexts = eventsOf(dir, "attempt.started").flatMap(({ pack: context }) =>
      context ? `${ledger.readBlob(context)}` : [],
    );
    expect(contexts.filter((context) => context.includes("limit 60"))).toHaveLength(5);
  });
});

suite("what is withheld", ["bwrap"], () => {
  const secret = ["password", "hunter2hunter2"].join(": ");
  const notes = {
    ...NOTES,
    "research/marked.org": note(
      "marked",
      "CANARY-marked sums of powers [[id:power-sum-latency]]",
      "#+filetags: :private:",
    ),
    "research/marked.org~": note("marked", "CANARY-backup", "#+filetags: :private:"),
    "research/marked.org_archive": "CANARY-archive",
    "research/login.org": note("login", `CANARY-secret\n${secret}`),
    "private/diary.org": note("diary", "CANARY-folder"),
    "private/salaries.csv": "CANARY-attachment",
    "journal/monday.org": note("monday", "CANARY-scope"),
  };
  const scope = ["research", "design", "indexes", "private"];

  test("private notes, secrets and notes out of scope are in no sandbox, context or report", async () => {
    const look = shell(
      "grep -rhoE 'CANARY-[a-z]+' notes repo note-ids.tsv; cat repo/sum.sh; grep -c . note-ids.tsv",
    );
    const dir = exploration({
      notes,
      // The notes are in the repository too.
      run: { scope, repository: ".", budgets: { max_candidates: 1 } },
      files: { "sum.sh": "SEEN-code", "deploy/.env.production": "CANARY-env" },
      branches: {
        "design:d1": [
          look,
          ...submitting(design("d1", { tests: ["! grep -rE 'CANARY-[a-z]+' repo"] })),
        ],
      },
      reviews: { "*": [look, ["submit_review", review()]] },
    });
    commit(dir);
    const { json, stderr } = await pawl(dir, ["run", "run.yaml", "--json", "--sandbox", "bwrap"]);
    expect(stderr).toContain("withheld: 3 private, 1 with a secret");
    const leaks = Object.values(textsIn(json.run_dir))
      .join()
      .match(/CANARY-[a-z]+|hunter2|pricing-plans|not announced/g);
    expect(leaks).toBeNull();
    expect(saidIn(dir, json.run_dir).match(/SEEN-code/g)).toHaveLength(6);
    expect(json.status).toBe("awaiting_approval");
  });

  test("unless the run file permits them", async () => {
    for (const [permit, expected] of [
      ["private", ["CANARY-folder", "CANARY-marked"]],
      ["secrets", ["CANARY-secret"]],
    ]) {
      const { blobs } = await loadRun(
        kinds,
        join(exploration({ notes, run: { scope, permit } }), "run.yaml"),
      );
      expect(
        blobs
          .join()
          .match(/CANARY-[a-z]+/g)
          .sort(),
      ).toEqual(expected);
    }
  });
});

describe("the network", () => {
  test("is granted by the run file and logged, and a fetched page can be cited", async () => {
    const asked = [];
    const server = createServer((request, response) => {
      asked.push(request.url);
      response.setHeader("content-type", "text/html");
      response.end("<p>A request takes <b>15 ms</b> at the&nbsp;median.</p>");
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => server.close().closeAllConnections());
    const origin = `http://127.0.0.1:${server.address().port}`;
    const url = `${origin}/docs/timing`;
    const quoting = (id, quote) => [
      ["fetch_url", { url }],
      ...submitting(design(id, { evidence_for: [cite(url, quote)] })),
    ];
    const branches = {
      "design:d1": [
        ["fetch_url", { url: `${origin}/admin` }],
        ...quoting("d1", "A request takes 15 ms at the median"),
      ],
      "design:d2": quoting("d2", "A request takes 1.5 ms at the median"),
      "design:d3": quoting("d3", "a ............"),
    };
    const closed = exploration({ branches, run: { budgets: { max_candidates: 1 } } });
    expect((await run(closed)).json.metrics.vetoes).toEqual({ invented_citation: 1 });
    expect(asked).toEqual([]);

    const dir = exploration({ branches, run: { research: { sources: [`${origin}/docs`] } } });
    const { json } = await run(dir);
    expect(statesIn(recordIn(json.run_dir))).toEqual({
      d1: "EVALUATED",
      d2: "PRUNED",
      d3: "PRUNED",
    });
    expect(asked).toEqual(Array(3).fill("/docs/timing"));
    const log = eventsOf(dir, "source.fetched");
    expect(
      log.filter((each) => each.url === url && each.status === 200 && each.content),
    ).toHaveLength(3);
    expect(log).toContainEqual(
      expect.objectContaining({
        url: `${origin}/admin`,
        error: expect.stringContaining("outside this run's sources"),
      }),
    );
  });
});
