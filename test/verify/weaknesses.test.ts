/** Twenty-four ways in which Chandra admits what it should not. Each is tried here, and must not work. */

import * as fs from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { describe, expect, test } from "vitest";
import { kinds } from "../../kinds/index.ts";
import { ownRun } from "../../services/scheduler/run-directory.ts";
import { sha256, textFile } from "../../shared/base/files.ts";
import { fromTree, toTree } from "../../shared/base/trees.ts";
import { audit } from "../../shared/ledger/audit.ts";
import { seal } from "../../shared/ledger/chain.ts";
import { anchor } from "../../shared/ledger/history.ts";
import { loadRun } from "../../shared/run/load.ts";
import { suite } from "../support/components.ts";
import { eventsOf, folder, pawl, run } from "../support/project.ts";
import { call, KEY, toolResults } from "../support/vendor.ts";
import {
  ADMIT,
  claim,
  coders,
  ENV,
  even,
  HOLDS,
  openBench,
  paper,
  REJECT,
  REVISING,
  says,
  startModels,
} from "../support/verify.ts";

const IN_BWRAP = ["run", "run.yaml", "--json", "--sandbox", "bwrap"];

/** A run that is complete and anchored, and that nobody owns. */
async function completeRun() {
  const bench = await openBench();
  await bench.work();
  expect(bench.state.ending.status).toBe("done");
  const { head } = bench.run;
  await anchor(bench.runDir, { head, subject: "End", files: new Map(), isFirst: false });
  bench.run[Symbol.dispose]();
  expect(await breaksOf(bench)).toEqual([]);
  return bench;
}

const breaksOf = async ({ runDir }) =>
  (await audit(runDir, { isLive: false })).breaks.map(({ message }) => message);

/** Puts these lines in the place of the events, in the database and its mirror alike. */
function rewrite({ runDir }, lines) {
  using database = new DatabaseSync(join(runDir, "ledger.db"));
  const triggers = database.prepare("SELECT name FROM sqlite_schema WHERE type = 'trigger'").all();
  for (const { name } of triggers) database.exec(`DROP TRIGGER ${name}`);
  database.exec(`BEGIN; DELETE FROM events WHERE seq > ${lines.length}`);
  for (const [index, line] of lines.entries())
    database.prepare("UPDATE events SET line = ? WHERE seq = ?").run(line, index + 1);
  database.exec("COMMIT");
  fs.writeFileSync(join(runDir, "ledger.jsonl"), lines.map((line) => `${line}\n`).join(""));
}

const linesOf = ({ runDir }) =>
  fs.readFileSync(join(runDir, "ledger.jsonl"), "utf8").trimEnd().split("\n");

describe("the gate", () => {
  test("1: `true` is not a check, and nor is anything else that always passes", async () => {
    const bench = await openBench({ isBare: true, run: REVISING });
    const coder = await bench.take();
    const checkedBy = (run, files) => coder.list([claim("a", 2, { check: { run } })], { files });
    expect(await checkedBy("true")).toContain("must be given {data}");
    expect(await checkedBy("true {data}")).toContain("must hold on its positive control");
    expect(await checkedBy("sh yes.sh {data}", { "checks/yes.sh": HOLDS })).toContain(
      'must fail on its negative control, but says "holds"',
    );
    expect(bench.labels()).toEqual({});
  });

  test("2: a file, a hash or a verdict that the worker supplies settles nothing", async () => {
    const bench = await openBench({ claims: [claim("a", 3)] });
    const coder = await bench.take();
    for (const form of [
      { evidence_sha256: null },
      { verification: { command: "true" } },
      { revision: sha256("") },
    ])
      expect(await coder.prove("a", { form })).toContain("Unrecognized key");
    const files = { "evidence/a/even.sh": HOLDS, "checks/even.sh": HOLDS };
    expect(await coder.prove("a", { files })).toContain("a is refuted");
  });

  test("6: nothing is settled until a refuter and then a judge have been heard", async () => {
    const bench = await openBench();
    await (await bench.take()).prove("a", { kinds: ["step"] });
    const heard = [];
    for (const report of [{ attempts: [{ tried: "x", found: "y" }], objections: ["Z"] }, REJECT]) {
      expect(bench.labels()).toEqual({ a: "open" });
      const { job, lease } = await bench.lease("review");
      heard.push([lease.context.forms[0].name, lease.context.prompt[1].includes("Objection: Z")]);
      await bench.api.ask(job, { kind: "review", input: report });
      await bench.api.finish(job, { outcome: { kind: "done" } });
    }
    expect(heard).toEqual([
      ["submit_findings", false],
      ["submit_ruling", true],
    ]);
    expect(bench.sheet("a")).toMatchObject({ label: "open", trials: [{ mode: "judge_rejected" }] });
  });

  test("8: a review is of one hash, is kept whole, and is not bought again with a new label", async () => {
    const bench = await openBench();
    const coder = await bench.take();
    const reasons = "No. ".repeat(900).trim();
    await coder.prove("a", { judge: { ruling: "reject", reasons } });
    expect(await coder.prove("a", { form: { method: "renamed" } })).toContain("judge rejected");
    await coder.prove("a", { text: "Divide it by two." });
    const [rejected, admitted] = bench.state.settled.slice(-2);
    const { node, files } = bench.sheet("a").settlement;
    expect([node, `${files.get("derivation.md").bytes}`]).toEqual([
      admitted.id,
      "Divide it by two.",
    ]);
    const reviewed = eventsOf(bench.dir, "task.planned").flatMap(({ work }) =>
      work.kind === "review" ? work.nodeId : [],
    );
    expect(reviewed).toEqual([rejected.id, rejected.id, admitted.id, admitted.id]);
    expect(eventsOf(bench.dir, "review.given")[1].report.reasons).toBe(reasons);
  });

  test("9: a role comes from the lease, and cannot be claimed", async () => {
    const bench = await openBench();
    const coder = await bench.take();
    await coder.prove("a", { kinds: ["step"] });
    const ruling = { kind: "review", input: ADMIT };
    await expect(bench.api.ask(coder.job, ruling)).rejects.toThrow("no review in its lease");
    const result = { launches: 1, outcome: { kind: "controlled", faults: [] } };
    await expect(
      bench.api.finish(coder.job, { outcome: { kind: "done", result } }),
    ).rejects.toThrow("only an evaluator");
    const { job: refuter } = await bench.lease("review");
    expect(await bench.api.ask(refuter, ruling)).toMatch(/^Error/);
    expect(await bench.api.propose(refuter, new Map())).toEqual({
      refused: "only a coder proposes",
    });
    expect(bench.labels()).toEqual({ a: "open" });
  });

  test("11: weaker evidence does not settle a claim, and a refuted obligation is not discharged", async () => {
    const sampled = claim("a", 2, { check: { gives: "numerical_simulation", tolerance: 0.1 } });
    await expect(openBench({ claims: [sampled] })).rejects.toThrow("cannot settle a claim");
    await expect(
      openBench({ claims: [claim("a", 2, { check: { tolerance: 0.1 } })] }),
    ).rejects.toThrow("never exact_proof");

    const owed = claim("owed", 3, { kind: "obligation", quote: undefined });
    const bench = await openBench({ claims: [owed, claim("a", 2, { needs: ["owed"] })] });
    const coder = await bench.take();
    for (const evidence of ["conjecture", "numerical_simulation"])
      expect(await coder.prove("owed", { form: { evidence } })).toContain("cannot settle owed");
    await coder.prove("owed");
    expect(await coder.prove("a")).toMatch(/^Refused/);
    expect(bench.labels()).toEqual({ owed: "refuted", a: "unsupported" });
  });

  test("17: evidence is kept by its hash, and its loss is noticed", async () => {
    const bench = await openBench();
    await bench.work({ files: { "evidence/a/table.csv": "2,1" } });
    await bench.restart();
    const { node } = bench.sheet("a").settlement;
    const files = fromTree(node, bench.run.readBlob);
    expect([toTree(files).hash, files.get("table.csv")]).toEqual([node, textFile("2,1")]);
    {
      using database = new DatabaseSync(join(bench.runDir, "ledger.db"));
      for (const { name } of database
        .prepare("SELECT name FROM sqlite_schema WHERE type = 'trigger'")
        .all())
        database.exec(`DROP TRIGGER ${name}`);
      database.prepare("DELETE FROM blobs WHERE hash = ?").run(sha256("2,1"));
    }
    expect(await breaksOf(bench)).toContainEqual(expect.stringContaining("has lost its bytes"));
  });
});

describe("the ledger", () => {
  test("3: cutting off the last events, or all of them, breaks the chain", async () => {
    const bench = await completeRun();
    for (const kept of [linesOf(bench).slice(0, -3), []]) {
      rewrite(bench, kept);
      expect(await breaksOf(bench)).toEqual([
        `event ${kept.length + 1} is missing, though git anchors it`,
      ]);
    }
  });

  test("4: a chain that is rewritten whole, or stripped of its hashes, is broken", async () => {
    const bench = await completeRun();
    const events = eventsOf(bench.dir);
    let { prev } = events[0];
    const forged = events.map(({ hash: _, ...event }) => {
      const verdict = event.verdict?.kind === "holds" ? { verdict: { kind: "fails" } } : {};
      const { hash, line } = seal({ ...event, ...verdict, prev });
      prev = hash;
      return line;
    });
    rewrite(bench, forged);
    expect(await breaksOf(bench)).toEqual([expect.stringContaining("git anchors another hash")]);
    rewrite(
      bench,
      events.map(({ hash: _hash, prev: _prev, ...event }) => JSON.stringify(event)),
    );
    expect(await breaksOf(bench)).toEqual([expect.stringMatching(/^event 1 /)]);
  });

  test("5: four workers at once leave one chain, and a second writer is turned away", async () => {
    const ids = ["a", "b", "c", "d"];
    const claims = ids.map((id) => claim(id, 2));
    const bench = await openBench({ claims, run: { coders: coders(4, "work") } });
    const workers = [];
    for (const _ of ids) workers.push(await bench.take());
    await Promise.all(workers.map((worker, index) => worker.prove(ids[index], { kinds: [] })));
    await expect(ownRun(kinds, bench.runDir)).rejects.toThrow("running in another process");
    await bench.gate();
    await Promise.all(workers.map((worker) => worker.end()));
    expect(Object.values(bench.labels())).toEqual(ids.map(() => "checked"));
    expect(await breaksOf(bench)).toEqual([]);
  });

  test("18: a complete run whose ledger was altered does not exit 0", async () => {
    const bench = await completeRun();
    rewrite(
      bench,
      linesOf(bench).map((line) => line.replace("It is sound.", "It is superb.")),
    );
    const [resumed, audited] = await Promise.all([
      pawl(bench.dir, ["resume", bench.runDir]),
      pawl(bench.dir, ["audit", bench.runDir, "--recheck", "--json"]),
    ]);
    expect(resumed).toMatchObject({ code: 1, stderr: expect.stringContaining("is broken") });
    expect([audited.code, audited.json.ok, audited.json.rechecks]).toEqual([1, false, undefined]);
  });
});

suite("isolation", ["bwrap"], () => {
  test("7: a reviewer has its context, and no key, ledger or file from outside it", async () => {
    const bench = await openBench();
    const files = { "evidence/a/../../../secret": "x" };
    expect(await (await bench.take()).prove("a", { files })).toContain("not a regular file inside");

    const outside = folder({ secret: "not for reviewers" });
    const command = `find . -type f -not -path './.git/*' | sort; env; cat ${outside}/secret`;
    const vendor = await startModels((role, turn) => {
      if (role === "worker" || turn > 0) return undefined;
      return { calls: [call("run_command", { command }), call("query_knowledge", { query: "a" })] };
    });
    const dir = paper({ run: { ...vendor.run, policies: { max_iterations: 1 } } });
    await pawl(dir, IN_BWRAP, ENV);
    const [shell, search] = toolResults(vendor.askedOf("refuter").at(-1));
    expect(shell.match(/^\.\/.*/gm)).toEqual([
      "./checks/data.json",
      "./checks/even.sh",
      "./checks/submission.json",
      "./evidence/derivation.md",
      "./evidence/submission.json",
      "./source/source.md",
    ]);
    expect(shell).toContain("No such file");
    expect(shell).not.toContain(KEY);
    expect(search).toMatch(/^Error: the tools are/);
  });

  test("10: a check has no secret, no host file, no network and nothing from its last launch", async () => {
    const outside = folder({ secret: "" });
    const probe = [
      '[ -z "$MOCK_KEY" ] || exit 11',
      `[ ! -e ${outside}/secret ] || exit 12`,
      `[ "$(readlink /proc/self/ns/net)" != "${fs.readlinkSync("/proc/self/ns/net")}" ] || exit 13`,
      '[ ! -e seen ] && [ ! -e "$HOME/seen" ] || exit 14',
      'touch seen "$HOME/seen"',
    ];
    const dir = paper({ files: { "checks/even.sh": even(probe.join("\n")) } });
    const { json, stderr } = await pawl(dir, IN_BWRAP, ENV);
    expect(json, stderr).toMatchObject({ status: "done", claims: { solid: 1 } });
  });
});

describe("the graph", () => {
  const chain = [claim("a", 2), claim("b", 4, { needs: ["a"] }), claim("c", 6, { needs: ["b"] })];

  test("12: what rests on a claim does not stay solid when that is reopened or refuted", async () => {
    const bench = await openBench({ claims: [...chain, claim("z", 8)] });
    await bench.work();
    expect(bench.labels()).toMatchObject({ a: "checked", b: "checked", c: "checked" });
    bench.override("a", "open");
    expect(bench.labels()).toMatchObject({ a: "open", b: "open", c: "open" });
    bench.override("a", "refuted");
    expect(bench.labels()).toMatchObject({ a: "refuted", b: "unsupported", c: "unsupported" });
  });

  test("13: a self-loop, a cycle and an unknown need are refused, in a revision too", async () => {
    const bench = await openBench({ claims: chain.slice(0, 2), isBare: true, run: REVISING });
    const coder = await bench.take();
    const needing = (need) => claim("a", 2, { needs: [need] });
    expect(await coder.list([needing("a"), chain[1]])).toContain("in a cycle");
    expect(await coder.list([needing("b"), chain[1]])).toContain("in a cycle");
    expect(await coder.list([needing("ghost"), chain[1]])).toContain('no claim "ghost"');
    await coder.list(chain.slice(0, 2));
    await coder.end();
    const worker = await bench.take();
    await worker.sendBack("a");
    await worker.end();
    expect(await bench.list([needing("b")])).toContain("in a cycle");
  });

  test("14: an open obligation blocks its claim and the run's end, and its repair is scheduled", async () => {
    const owed = claim("owed", 4, { kind: "obligation", quote: undefined });
    const bench = await openBench({ claims: [claim("a", 2, { needs: ["owed"] }), owed] });
    expect(await bench.work({ judge: REJECT })).toContain("a needs owed, which is not solid yet");
    expect([bench.state.ending, bench.jobs()]).toEqual([undefined, ["work owed a"]]);
    await bench.work({ text: "Repaired." });
    expect(bench.labels()).toEqual({ owed: "checked", a: "checked" });
    expect(bench.state.ending.status).toBe("done");
  });

  test("15: a false claim ends as refuted, with its witness, and counts as progress", async () => {
    const bench = await openBench({ claims: [claim("a", 3)] });
    await bench.work();
    expect(bench.sheet("a")).toMatchObject({
      status: "refuted",
      evidence: "counterexample",
      settlement: { reading: { witness: "3 is odd", exitCode: 0 } },
    });
    expect(bench.state.kindState.gains).toContain(bench.state.settled.at(-1));
    expect(bench.state.ending).toMatchObject({ status: "done", reason: "every claim is settled" });
  });

  test("16: an id cannot be given another statement or other terms, or lose a need", async () => {
    const terms = { needs: ["a"], symbols: { k: "an integer" }, units: "k in metres" };
    const bench = await openBench({ claims: [claim("a", 2), claim("b", 3, terms)], run: REVISING });
    const worker = await bench.take();
    await worker.prove("a");
    await worker.sendBack("b");
    await worker.end();
    const coder = await bench.take();
    for (const change of [
      { statement: "4 is even." },
      { evidence: "existence_only" },
      { symbols: { k: "any real number" } },
      { units: "k in seconds" },
    ])
      expect(await coder.list([claim("b", 3, { ...terms, ...change })])).toContain("b must keep");
    expect(await coder.list([claim("b", 3, { ...terms, needs: [] })])).toContain("still need a");
    expect(await coder.list([claim("b", 3, terms), claim("a", 2)])).toContain("the id a is taken");
    expect(bench.sheet("b").revisions).toBe(0);
  });

  test("23: an override marks all that rests on it, in every view", async () => {
    const bench = await openBench({ claims: [claim("a", 3), ...chain.slice(1)] });
    bench.override("a", "solid");
    await bench.work();
    expect(bench.labels()).toEqual({ a: "overridden", b: "conditional", c: "conditional" });
    expect(bench.sheet("c").overriddenBeneath).toEqual(["a"]);
    for (const name of ["results.md", "claims.md", "dag.mmd", "paper/paper.md", "paper/paper.tex"])
      expect(bench.document(name), name).toContain("rests on an override");
  });
});

describe("the accounts", () => {
  test("19: a worker gets no credit for what another settled meanwhile", async () => {
    const claims = [claim("a", 2), claim("b", 4)];
    const bench = await openBench({ claims, run: { coders: coders(2, "work") } });
    const [busy, idle] = [await bench.take(), await bench.take()];
    expect(await idle.prove("a")).toContain("your packet holds only b");
    await busy.prove("a");
    await idle.end();
    await busy.end();
    expect(bench.document("notes/iteration.md")).toMatch(/work b: no progress\n- work a: a holds/);
    expect(bench.sheet("b").trials).toMatchObject([{ coder: "c-2", mode: "no_submission" }]);
  });

  test("20: the breaker is not fed by claims that agents invent, nor reset by a restart", async () => {
    const bench = await openBench({
      run: { ...REVISING, policies: { patience: 4, packet_size: 1 } },
    });
    const worker = await bench.take();
    await worker.sendBack("a");
    await worker.end();
    const ids = ["p", "q", "r", "s"];
    const parts = ids.map((id) => claim(id, 4, { kind: "obligation", quote: undefined }));
    await bench.list([claim("a", 2, { needs: ids }), ...parts]);
    await bench.work();
    await bench.restart();
    await bench.work();
    expect(bench.state.ending).toBeUndefined();
    await bench.work();
    expect(bench.labels()).toMatchObject({ p: "tested", q: "tested", r: "tested", a: "open" });
    expect(bench.state.ending).toMatchObject({
      status: "paused",
      reason: "there has been no confirmed gain in 4 rounds",
    });
  });

  test("21: triage goes by the gate's failure mode, whatever the worker calls its tries", async () => {
    const excuse = `[ $n != 2 ] || { ${says({ result: "error", reason: "too hard" })}; exit; }`;
    const bench = await openBench({ files: { "checks/even.sh": even(excuse) } });
    const coder = await bench.take();
    const attempt = (method) => coder.prove("a", { text: method, form: { method } });
    expect(await coder.prove("a", { form: { failure_mode: "other" } })).toMatch(/^Refused/);
    for (const method of ["one", "two", "three"]) await attempt(method);
    expect(await attempt("four")).toContain(
      "3 times in a row with check_error. Ask for a new source",
    );
  });

  test("22: a lesson that the capped note has no room for is still in the ledger", async () => {
    const bench = await openBench();
    const { job } = await bench.take();
    for (let number = 0; number < 12; number += 1)
      await bench.api.ask(job, { kind: "note", text: `lesson${number}x ${"é".repeat(900)}` });
    const note = bench.document("notes/research-state.md");
    expect(Buffer.byteLength(note)).toBeLessThanOrEqual(10_240);
    expect([note.includes("lesson11x"), note.includes("lesson0x")]).toEqual([true, false]);
    await bench.restart();
    const { job: next } = await bench.take();
    expect(await bench.api.ask(next, { kind: "search", query: "lesson0x" })).toContain("lesson0x");
  });

  test("24: spend is capped, and a mission's limits are not ignored", async () => {
    const vendor = await startModels(() => ({ calls: [call("list_files")], outputTokens: 1000 }));
    const capped = run(paper({ run: { ...vendor.run, budgets: { total_usd: 0.05 } } }), [], ENV);
    const mission = { paper: "source.md", noProgressLimit: 3, maxWallSeconds: 60, maxWaves: 7 };
    const dir = paper({ files: { "mission.json": JSON.stringify(mission) } });
    expect((await loadRun(kinds, join(dir, "mission.json"))).settings).toMatchObject({
      budgets: { wallMs: 60_000, run: { nanoUsd: 5e9 } },
      policies: { patience: 3, maxRounds: 7 },
    });
    const bench = await openBench({ run: { policies: { max_rounds: 1 } } });
    await (await bench.take()).end();
    expect(bench.state.ending.reason).toBe("the run has had its 1 round");
    expect((await capped).json.status).toBe("budget_exhausted");
    expect(vendor.billedUsd).toBeGreaterThan(0);
    expect(vendor.billedUsd).toBeLessThanOrEqual(0.05);
  });
});
