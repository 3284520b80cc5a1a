/** STAR's ten invariants, fifteen acceptance criteria and seven failure rules, each under its own words. */

import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { checks } from "../../kinds/explore/gate/validator.ts";
import { runRecord } from "../../kinds/explore/presenter/record.ts";
import { apply, startMachine } from "../../kinds/explore/state/machine.ts";
import { kinds } from "../../kinds/index.ts";
import { runPaths } from "../../shared/ledger/directory.ts";
import { LedgerReader } from "../../shared/ledger/ledger.ts";
import { replay } from "../../shared/run/fold.ts";
import { suite } from "../support/components.ts";
import {
  changesIn,
  cite,
  design,
  exploration,
  NOTES,
  openExploration,
  ROLES,
  recordIn,
  review,
  statesIn,
  submitting,
  veto,
} from "../support/explore.ts";
import { startModels } from "../support/explore-model.ts";
import { eventsOf, pawl } from "../support/project.ts";

const PROMOTION = ["design/002-method-d1.org", "indexes/index.org"];
const linesOf = (text) =>
  text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
const logOf = (lab) => linesOf(lab.document("research-candidates.jsonl"));
const shell = (command) => ["run_command", { command }];

function machineOf(transitions) {
  const machine = startMachine();
  for (const transition of transitions) apply(machine, transition);
  return machine;
}

async function awaitingApproval(count = 1) {
  const lab = await openExploration(count);
  for (let number = 1; number <= count; number += 1) await lab.evaluate(`d${number}`);
  expect(lab.state.ending.status).toBe("awaiting_approval");
  return lab;
}

/** Runs in bwrap, and gives all that the tools answered. */
async function isolated(dir) {
  const { json, stderr } = await pawl(dir, ["run", "run.yaml", "--json", "--sandbox", "bwrap"]);
  expect(json?.status, stderr).toMatch(/awaiting_approval|done/);
  using ledger = new LedgerReader(runPaths(json.run_dir).database);
  const said = eventsOf(dir, "message.recorded").map(({ content }) =>
    JSON.parse(ledger.readBlob(content)),
  );
  return { record: recordIn(json.run_dir), said: said.flat().join("\n") };
}

/** `make` is given the folder, so that a script can name it. */
function withScript(name, make, options) {
  const dir = exploration(options);
  fs.writeFileSync(join(dir, name), JSON.stringify(make(dir)));
  return dir;
}

const ONE = { run: { budgets: { max_candidates: 1 } } };

suite("invariants of isolation", ["bwrap"], () => {
  test("1. research branches may not directly edit canonical design, research, or index files", async () => {
    const edit = (notes) => shell(`echo mine >>${notes}/indexes/index.org; echo tried`);
    const dir = withScript(
      "branches.json",
      (own) => ({
        "design:d1": [edit(`${own}/notes`), edit("notes"), ...submitting(design("d1"))],
      }),
      ONE,
    );
    const { record, said } = await isolated(dir);
    expect(said.match(/tried/g).length).toBeGreaterThanOrEqual(2);
    expect(said).toContain("notes/indexes/index.org is read-only");
    expect(record.candidates).toMatchObject([{ state: "PRUNED", snapshot: null }]);
    expect(changesIn(join(dir, "notes"))).toEqual([]);
  });

  test("2. each candidate owns an isolated transient workspace", async () => {
    const leave = shell(
      "mkdir -p work; touch work/{claim} /tmp/{claim}; echo saw $(ls work) $(cd /tmp; ls -d d?).",
    );
    const branches = { "design:*": [leave, ...submitting(design("{claim}"))] };
    // One coder makes both, so nothing but the workspace's end keeps them apart.
    const coders = [{ id: "c", adapter: "scripted", script: "branches.json" }];
    const { said } = await isolated(
      exploration({ branches, run: { coders, budgets: { max_candidates: 2 } } }),
    );
    expect(said.match(/saw [d\d ]+\./g)).toEqual(["saw d1 d1.", "saw d2 d2."]);
  });

  test("3. reviewer actors are read-only", async () => {
    const meddle = (own) =>
      shell(`echo marks: $(cat design/design.yaml notes/*/* | grep -c meddled).
        for file in design/design.yaml notes/indexes/index.org ${own}/notes/indexes/index.org
        do echo meddled >>$file; done`);
    const script = (own) => ({
      "*": [meddle(own), ["submit_design", {}], ["submit_review", review()]],
    });
    const dir = withScript("reviews.json", script, ONE);
    const { record, said } = await isolated(dir);
    expect(said.match(/marks: \d+/g)).toEqual(Array(5).fill("marks: 0"));
    expect(eventsOf(dir, "node.proposed")).toHaveLength(2);
    expect(record.candidates[0].review_results).toHaveLength(5);
    expect(changesIn(join(dir, "notes"))).toEqual([]);

    const lab = await openExploration();
    await lab.submit("d1");
    const { job } = await lab.reviewer("d1", "evidence");
    expect(await lab.api.propose(job, new Map())).toEqual({ refused: "only a coder proposes" });
    await expect(lab.api.ask(job, { kind: "note", text: "Score it low." })).rejects.toThrow(
      "no note",
    );
  });
});

describe("invariants", () => {
  test("4. only the promotion gate may write a promoted design proposal", async () => {
    const lab = await openExploration(2);
    await lab.evaluate("d1");
    expect(await lab.pawl("approve", "1")).toMatchObject({ code: 2 });
    await lab.evaluate("d2", { all: veto("unbounded") });
    expect(await lab.pawl("approve", "2")).toMatchObject({ code: 2 });
    expect(changesIn(lab.notesDir)).toEqual([]);

    expect((await lab.pawl("approve")).json).toMatchObject({ status: "done", promoted: "d1" });
    expect(changesIn(lab.notesDir)).toEqual(PROMOTION);
    expect(logOf(lab).at(-1)).toMatchObject({ next_state: "PROMOTED", actor: "promotion-gate" });
  });

  test("5. promotion never places a second file in roam/implement/", async () => {
    for (const promote of [
      { folder: "implement" },
      { folder: "design/../Implement/next" },
      { index: "implement/index.org" },
    ])
      await expect(openExploration(1, { run: { promote } })).rejects.toThrow("outside implement/");

    const lab = await awaitingApproval();
    fs.rmSync(join(lab.notesDir, "design"), { recursive: true });
    fs.symlinkSync("implement", join(lab.notesDir, "design"));
    expect(await lab.pawl("approve")).toMatchObject({ code: 2 });
    expect(fs.readdirSync(join(lab.notesDir, "implement"))).toEqual(["direct-summation.org"]);
  });

  test("6. every state change is append-only and idempotent", async () => {
    const lab = await openExploration();
    const seen = [];
    const look = () => seen.push(lab.document("research-candidates.jsonl"));
    await (await lab.branch("d1")).submit();
    look();
    await lab.reopen();
    const again = await lab.branch("d1");
    expect(await again.submit()).toMatchObject({ isRepeat: true });
    await again.end();
    look();
    await lab.review("d1");
    look();
    await lab.reopen();
    look();
    for (const [index, text] of seen.slice(1).entries())
      expect(text.startsWith(seen[index])).toBe(true);
    expect(
      logOf(lab)
        .map(({ next_state: state }) => state)
        .join(" "),
    ).toBe("QUEUED EXPLORING PROPOSING VALIDATING VIRTUAL-REVIEW EVALUATED");
  });

  test("7. every material claim must link to evidence or be labeled inference", async () => {
    const lab = await openExploration(2);
    const claiming = (more) => ({
      evidence_for: [...design("").evidence_for, { claim: "It is cheap", ...more }],
    });
    await lab.submit("d1", claiming({}));
    await lab.submit("d2", claiming({ inference: true }));
    expect(lab.states()).toEqual({ d1: "PRUNED", d2: "VIRTUAL-REVIEW" });
    expect(lab.document("results.md")).toContain("It is cheap (inference)");
  });

  test("8. every candidate records contrary evidence and a falsifier", async () => {
    const lab = await openExploration(3);
    await lab.submit("d1", { evidence_against: [] });
    await lab.submit("d2", { falsifier: undefined });
    await lab.submit("d3");
    expect(lab.states()).toEqual({ d1: "PRUNED", d2: "PRUNED", d3: "VIRTUAL-REVIEW" });
    expect(lab.candidate("d3")).toMatchObject({
      falsifier: "A wrong sum.",
      evidence_against: [{ claim: "It is more code" }],
    });
  });

  test("9. rejected candidates remain retrievable", async () => {
    const lab = await openExploration();
    await lab.evaluate("d1", { novelty: veto("unbounded") });
    await lab.reopen();
    expect(lab.candidate("d1")).toMatchObject({
      state: "PRUNED",
      implementation_sketch: "Build a table.",
    });
    expect(lab.candidate("d1").review_results).toHaveLength(5);
    expect(JSON.parse(lab.document("rejected.json")).designs).toMatchObject([
      { id: "toy/d1", hypothesis: "Route d1 is fast.", why: "vetoed for unbounded" },
    ]);
  });

  test("10. a run may finish without promoting any candidate", async () => {
    const lab = await awaitingApproval();
    const { code, json } = await lab.pawl("reject");
    expect([code, json.status, json.promoted, json.held]).toEqual([0, "done", null, []]);
    expect(changesIn(lab.notesDir)).toEqual([]);
  });
});

describe("acceptance criteria", () => {
  test("1. one run can create at least three isolated candidates", async () => {
    const lab = await openExploration(3);
    const [first, second] = [await lab.branch("d1"), await lab.branch("d2")];
    const { nodeId } = await first.submit({}, { "work/own.txt": "mine" });
    const third = await lab.branch("d3");
    expect(lab.record().candidates.map(({ branch }) => branch)).toEqual(["a", "b", "c"]);
    for (const { job } of [second, third])
      await expect(lab.api.readFiles(job, nodeId)).rejects.toThrow("does not name");
  });

  test("2. candidates record zero, one, or two parents", async () => {
    const lab = await openExploration(5);
    for (const id of ["d1", "d2", "d3", "d4"]) await lab.evaluate(id);
    expect(lab.record().candidates.map(({ parent_ids: ids }) => ids.length)).toEqual([
      0, 0, 0, 2, 1,
    ]);
    expect(lab.candidate("d4").parent_ids).toEqual(["d1", "d2"]);
  });

  test("3. candidate state can be reconstructed entirely from append-only events", async () => {
    const lab = await openExploration(3);
    await lab.evaluate("d1", { all: review(3) });
    await lab.evaluate("d2", { all: veto("unbounded") });
    await lab.evaluate("d3");
    const states = { d1: "PROPOSING", d2: "PRUNED", d3: "EVALUATED" };
    expect(Object.fromEntries(machineOf(logOf(lab)).states)).toEqual(states);
    expect(statesIn(lab.record())).toEqual(states);
    expect(runRecord(replay(kinds, eventsOf(lab.dir)))).toEqual(lab.record());
    for (const line of [...logOf(lab), ...linesOf(lab.document("research-runs.jsonl"))])
      expect(Object.keys(line).join(" ")).toBe(
        "event_id event_type entity_id previous_state next_state timestamp actor configuration_hash payload_hash evidence",
      );
  });

  test("4. an invalid transition is rejected", async () => {
    const log = logOf(await awaitingApproval());
    const move = (from, to, type = "any") => ({
      ...log[0],
      event_id: `${from} ${to}`,
      event_type: type,
      previous_state: from,
      next_state: to,
    });
    const following =
      (count, ...more) =>
      () =>
        machineOf([...log.slice(0, count), ...more]);
    expect(following(2, move("VALIDATING", "VIRTUAL-REVIEW"))).toThrow("d1 is EXPLORING");
    expect(following(2, move("QUEUED", "PROPOSING"))).toThrow("d1 is EXPLORING");
    for (const faulty of [
      following(2, move("EXPLORING", "PROMOTED")),
      following(4, move("VALIDATING", "EVALUATED")),
      following(2, move("EXPLORING", "BLOCKED"), move("BLOCKED", "EXPLORING")),
      following(2, move("EXPLORING", "PRUNED"), move("PRUNED", "EXPLORING", "unblocked")),
      following(6, move("EVALUATED", "PROPOSING")),
      following(6, move("EVALUATED", "PROMOTED"), move("PROMOTED", "PRUNED")),
    ])
      expect(faulty).toThrow("cannot go from");
    expect(following(6, move("EVALUATED", "PROPOSING", "revision"))).not.toThrow();
  });

  test("5. duplicate events are idempotent", async () => {
    const lab = await awaitingApproval();
    const log = logOf(lab);
    expect(machineOf([...log.flatMap((line) => [line, line]), ...log])).toEqual(machineOf(log));
    const before = lab.record();
    lab.run.commit(
      eventsOf(lab.dir, "node.settled").map(({ type, nodeId, verdict }) => ({
        type,
        nodeId,
        verdict,
      })),
    );
    expect(lab.record()).toEqual(before);
  });

  test("6. branch actors cannot write beneath roam/design/, roam/research/, or roam/indexes/", async () => {
    const lab = await openExploration(3);
    for (const [index, name] of ["design", "research", "indexes"].entries()) {
      await lab.submit(`d${index + 1}`, {}, { [`notes/${name}/mine.org`]: "Mine." });
      expect(lab.candidate(`d${index + 1}`)).toMatchObject({
        state: "PRUNED",
        vetoes: [{ code: "canonical_write" }],
      });
    }
    expect(changesIn(lab.notesDir)).toEqual([]);
  });

  test("7. unsupported central claims trigger a veto", async () => {
    const lab = await openExploration();
    await lab.submit("d1", { evidence_for: [{ claim: "It stands to reason", inference: true }] });
    expect(lab.candidate("d1")).toMatchObject({
      state: "PRUNED",
      vetoes: [{ code: "unsupported_claim", by: "validator" }],
      review_results: [],
    });
  });

  test("8. five independent reviewer roles produce immutable results", async () => {
    const lab = await openExploration();
    await lab.submit("d1");
    for (const role of ROLES) {
      const { text, job, give, end, crash } = await lab.reviewer("d1", role);
      expect(text).toContain(`You are the ${role} reviewer`);
      expect(text).not.toContain("Said by");
      await expect(lab.api.ask(job, { kind: "search", query: "said" })).rejects.toThrow(
        "no search",
      );
      await give(review(4, { summary: `Said by ${role}.` }));
      expect(await give(review(0))).toContain("given your review already");
      await (role === "novelty" ? crash() : end());
    }
    expect(lab.candidate("d1").review_results).toMatchObject(
      ROLES.map((role) => ({
        role,
        snapshot: lab.node("d1").id,
        ...review(4, { summary: `Said by ${role}.` }),
      })),
    );
  });

  test("9. the aggregator reports disagreement and does not hide raw reviews", async () => {
    const lab = await openExploration();
    const dissent = review([4, 1, 4, 4, 4, 4, 4], {
      summary: "It fits nowhere.",
      risks: ["A rewrite."],
    });
    await lab.evaluate("d1", { adversarial: dissent });
    expect(lab.candidate("d1")).toMatchObject({
      state: "UNRESOLVED",
      aggregate: {
        medians: { architecture_fit: 4 },
        disagreement: { architecture_fit: 3, novelty: 0 },
        trimmedMean: 4,
      },
    });
    const results = lab.document("results.md");
    expect(results).toContain("| architecture fit | 4 | 4 | 4 | 4 | 1 | 4 | 3 |");
    expect(results).toContain("It fits nowhere. Risk: A rewrite.");
  });

  test("10. only one candidate may be promoted per run", async () => {
    const lab = await awaitingApproval(2);
    const log = logOf(lab);
    const promotions = ["d1", "d2"].map((id) => ({
      ...log[0],
      event_id: id,
      entity_id: id,
      previous_state: "EVALUATED",
      next_state: "PROMOTED",
    }));
    expect(() => machineOf([...log, ...promotions])).toThrow("d2 cannot go");

    await lab.pawl("approve");
    expect(await lab.pawl("approve", "2")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("#1"),
    });
    expect(await lab.pawl("approve")).toMatchObject({
      code: 0,
      stderr: expect.stringContaining("already in"),
    });
    expect(await lab.pawl("override", "d1", "pruned", "--reason", "No.")).toMatchObject({
      code: 2,
    });
    expect(lab.states()).toEqual({ d1: "PROMOTED", d2: "PRUNED" });
    expect(changesIn(lab.notesDir)).toEqual(PROMOTION);
  });

  test("11. promotion does not activate the implementation slot", async () => {
    const { "implement/direct-summation.org": _, ...notes } = NOTES;
    const lab = await openExploration(1, { notes });
    fs.mkdirSync(join(lab.notesDir, "implement"));
    await lab.evaluate("d1");
    await lab.pawl("approve");
    expect(changesIn(lab.notesDir, notes)).toEqual(PROMOTION);
    expect(fs.readFileSync(join(lab.notesDir, PROMOTION[0]), "utf8")).toContain(
      ":STATUS:   approved\n",
    );
  });

  test("12. a run may end unresolved without fabricating a winner", async () => {
    const lab = await openExploration(2);
    await lab.evaluate("d1", { all: review(5), novelty: review(2) });
    await lab.evaluate("d2", { all: review(3) });
    await lab.evaluate("d2", { all: review(3) }, { sketch: "Build a better table." });
    expect(lab.states()).toEqual({ d1: "UNRESOLVED", d2: "PRUNED" });
    expect(lab.record()).toMatchObject({
      status: "done",
      promoted_candidate: null,
      stop_reason:
        "unresolved: none of 2 designs can be promoted (d1: its reviewers differ by more than 2 on evidence_quality, architecture_fit, testability; d2: short of the thresholds)",
    });
    expect(eventsOf(lab.dir, "approval.requested")).toEqual([]);
  });

  test("13. rejected candidates remain searchable by identifier, hypothesis, and evidence", async () => {
    const lab = await openExploration(2);
    await lab.evaluate("d1");
    const evidence = [cite("floating-point-error", "has a 53-bit significand")];
    await lab.evaluate(
      "d2",
      { all: veto("unbounded") },
      { hypothesis: "Logarithms suffice.", evidence_for: evidence },
    );
    for (const words of ["d2", "logarithms", "significand"])
      expect(
        lab.run.memory.search(words, 10).map(({ title }) => title),
        words,
      ).toContain("#2 d2  vetoed for unbounded");
    expect((await lab.pawl("search", "logarithms")).json).toMatchObject([
      { title: "#2 d2  vetoed for unbounded" },
    ]);
  });

  test("14. serial and branched modes can run against the same fixed benchmark and budget", async () => {
    const files = { "corpus.yaml": { version: "v1", questions: ["run.yaml"] } };
    const dir = exploration({ files, run: { budgets: { max_candidates: 2 } } });
    const { json } = await pawl(dir, ["compare", "corpus.yaml", "--sandbox", "none", "--json"]);
    const { runs } = JSON.parse(fs.readFileSync(join(json.dir, "comparison.json"), "utf8"));
    const [serial, branched] = runs.map(([, runId]) => recordIn(join(json.dir, runId)));
    expect(serial.candidates.map(({ parent_ids: ids }) => ids)).toEqual([[], ["d1"]]);
    expect(branched.candidates.map(({ parent_ids: ids }) => ids)).toEqual([[], []]);
    expect(serial.budget).toEqual({ ...branched.budget, max_active_branches: 1 });
    expect(serial.question).toBe(branched.question);
  });

  test("15. exact token, time, source, and outcome metrics are reported", async () => {
    const { config } = await startModels();
    const lab = await openExploration(2, { run: config });
    const spend = async ({ job }, input, output) => {
      const id = `${job.attemptId}.1`;
      await lab.api.reserve(
        job,
        { id, inputTokens: 5_000, outputTokens: 1_000 },
        new AbortController().signal,
      );
      await lab.api.settle(job, id, { usage: { input, cachedInput: 0, cacheWrite: 0, output } });
    };
    const branch = await lab.branch("d1");
    await spend(branch, 1_000, 100);
    lab.aheadMs = 60_000;
    await branch.submit();
    await branch.end();
    const reviewer = await lab.reviewer("d1", "evidence");
    await spend(reviewer, 300, 30);
    await reviewer.give(review([4, 4, 2, 4, 4, 4, 4], { risks: ["A table grows."] }));
    await reviewer.end();
    await lab.review("d1", {}, ROLES.slice(1));
    await lab.submit("d2", {
      evidence_against: [cite("exact-arithmetic", "words that are not there")],
    });

    const events = eventsOf(lab.dir);
    const atMs = (type) =>
      Date.parse(
        events.find((event) => event.type === type && (event.attemptId ?? type === "run.started"))
          .at,
      );
    expect(lab.record().metrics).toMatchObject({
      seconds: (Date.parse(events.at(-1).at) - atMs("run.started")) / 1000,
      ...{ tokens: 1_430, output_tokens: 130, usd: 0.0039 },
      branches: {
        d1: {
          tokens: 1_100,
          usd: 0.003,
          seconds: (atMs("node.proposed") - atMs("attempt.started")) / 1000,
        },
        d2: { tokens: 0 },
      },
      ...{ sources: 2, source_diversity: 0.5, citation_failures: 1 },
      ...{ reviewer_agreement: 6 / 7, reviewer_disagreement: 2 / 7, unresolved_risks: 1 },
      ...{ by_state: { EVALUATED: 1, PRUNED: 1 }, vetoes: { invented_citation: 1 } },
      ...{ deterministic_veto_rate: 0.5, accepted_rate: 0.5, promotion_rate: 0 },
    });
    expect(lab.candidate("d1").actual_cost.tokens).toBe(1_430);
  });
});

describe("failure rules", () => {
  test("branch crash: mark candidate BLOCKED or restart once from recorded inputs", async () => {
    const lab = await openExploration();
    const first = await lab.branch("d1");
    await first.crash();
    const second = await lab.branch("d1");
    expect(second.context).toEqual(first.context);
    await second.crash();
    expect(lab.states()).toEqual({ d1: "BLOCKED" });
    expect(lab.state.ending.reason).toMatch(/^unresolved/);
  });

  test("reviewer crash: retry once with the same immutable candidate snapshot", async () => {
    const lab = await openExploration(2);
    await lab.submit("d1");
    const first = await lab.reviewer("d1", "novelty");
    await first.crash();
    await lab.evaluate("d2");
    await lab.review(
      "d1",
      {},
      ROLES.filter((role) => role !== "novelty"),
    );
    const second = await lab.reviewer("d1", "novelty");
    expect(second.context).toEqual(first.context);
    await second.crash();
    expect(lab.node("d1").verdict).toMatchObject({
      recommendation: "unresolved",
      reason: "no usable review from: novelty",
    });
  });

  test("validator failure: stop the run; do not bypass deterministic validation", async () => {
    const lab = await openExploration(2);
    await lab.evaluate("d1");
    {
      using _broken = vi.spyOn(checks, "citations_resolve").mockImplementation(() => {
        throw new Error("a blob is unreadable");
      });
      await (await lab.branch("d2")).submit();
    }
    for (const _ of ["at once", "after a resume"]) {
      expect(lab.state.ending).toMatchObject({
        status: "failed",
        reason: expect.stringContaining("a blob is unreadable"),
      });
      expect(lab.states().d2).toBe("VALIDATING");
      await lab.reopen();
    }
    // The one way on is to give that design up.
    await lab.pawl("override", "d2", "pruned", "--reason", "It cannot be validated.");
    expect((await lab.pawl("resume")).json.status).toBe("awaiting_approval");
    expect(lab.candidate("d2")).toMatchObject({ state: "PRUNED", review_results: [] });
  });

  test("ledger write failure: stop state transitions and report the exact failure", async () => {
    const lab = await openExploration(2);
    const [first, second] = [await lab.branch("d1"), await lab.branch("d2")];
    const { mirror } = runPaths(lab.runDir);
    fs.rmSync(mirror);
    fs.mkdirSync(mirror);
    await expect(first.submit()).rejects.toThrow("EISDIR");
    fs.rmdirSync(mirror);
    await expect(second.submit()).rejects.toThrow("EISDIR");
    await lab.reopen();
    expect(lab.states()).toEqual({ d1: "VIRTUAL-REVIEW", d2: "EXPLORING" });
  });

  test("promotion write failure: leave candidate EVALUATED and record no promotion event", async () => {
    const lab = await awaitingApproval();
    // The design is written first, and has to be taken back.
    const index = join(lab.notesDir, "indexes/index.org");
    fs.appendFileSync(index, "\0");
    expect(await lab.pawl("approve")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("cannot promote"),
    });
    fs.writeFileSync(index, NOTES["indexes/index.org"]);
    await lab.reopen();
    expect(lab.states()).toEqual({ d1: "EVALUATED" });
    expect(eventsOf(lab.dir, "approval.closed")).toEqual([]);
    expect(changesIn(lab.notesDir)).toEqual([]);
    expect((await lab.pawl("approve")).json.promoted).toBe("d1");
  });

  test("stale parent: reject expansion and rebuild the memory packet", async () => {
    const lab = await openExploration(4);
    for (const id of ["d1", "d2", "d3"]) await lab.evaluate(id);
    const stale = await lab.branch("d4");
    expect(stale.text).toContain("[design d1, your parent]");
    lab.override("d1", "pruned");
    expect((await stale.submit()).refused).toContain("its parent d1 is stale");
    await stale.end();
    const fresh = await lab.evaluate("d4");
    expect(fresh.text.match(/\[design d\d, your parent]/g)).toEqual(["[design d2, your parent]"]);
    expect(lab.candidate("d4")).toMatchObject({ state: "EVALUATED", parent_ids: ["d2"] });
  });

  test("budget exhaustion: stop new branches, finish bounded reviews, and close the run", async () => {
    const lab = await openExploration(5, { run: { budgets: { max_active_branches: 1 } } });
    const branch = await lab.branch("d1");
    lab.aheadMs = 3_000_000;
    await branch.submit();
    await branch.end();
    expect(lab.open()).toEqual(Array(5).fill("review"));
    await lab.review("d1");
    expect(lab.record()).toMatchObject({ status: "awaiting_approval", candidate_ids: ["d1"] });
  });
});
