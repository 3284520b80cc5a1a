/** The gate of `explore`: its validator, its vetoes and how it combines reviews. */
import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { checks, validate } from "../../kinds/explore/gate/validator.ts";
import { readDesign } from "../../kinds/explore/schemas/design-file.ts";
import { VetoCode } from "../../kinds/explore/schemas/records.ts";
import { aggregateScores, evaluate } from "../../kinds/explore/state/aggregate.ts";
import { cite, design, NOTES, openExploration, ROLES, review, veto } from "../support/explore.ts";

const read = (...parts) => fs.readFileSync(join(...parts), "utf8");
const note = (id, text, top = "") =>
  `:PROPERTIES:\n:ID: ${id}\n:END:\n#+title: ${id}\n${top}\n${text}\n`;

describe("the validator", () => {
  const faults = {
    required_fields: { changes: { prediction: undefined } },
    legal_transition: { id: "d1", changes: { hypothesis: "Something else." } },
    valid_parents: { forged: (lab) => ({ parents: Array(3).fill(lab.node("d1")) }) },
    citations_resolve: {
      changes: { evidence_against: [cite("no-such-note", "one table serves every request")] },
    },
    claims_have_evidence: { changes: { evidence_for: [] } },
    inferences_labelled: { changes: { evidence_against: [{ claim: "It is slow" }] } },
    criteria_measurable: {
      changes: { acceptance_criteria: [{ criterion: "Fast", measure: "very" }] },
    },
    contrary_evidence: { changes: { evidence_against: [] } },
    falsifier_present: { changes: { falsifier: undefined } },
    not_duplicate: { changes: { hypothesis: "ROUTE d1 is fast!" } },
    no_canonical_writes: { paths: ["notes/design/002.org"] },
    within_scope_and_budget: { forged: () => ({ depth: 5 }) },
  };

  test("has twelve checks, and each fault fails its own and no other", async () => {
    expect(Object.keys(checks)).toEqual(Object.keys(faults));
    const lab = await openExploration(2);
    await lab.evaluate("d1");
    await lab.branch("d2");
    const failed = ({ id = "d2", changes, paths = [], forged }) =>
      validate({
        run: lab.state,
        design: { ...lab.state.kindState.designs.get(id), ...forged?.(lab) },
        proposal: readDesign(JSON.stringify(design(id, changes))),
        files: new Map(["design.yaml", "work/a.py", ...paths].map((path) => [path, undefined])),
        read: lab.run.readBlob,
      }).findings.map(({ check }) => check);
    expect(failed({})).toEqual([]);
    for (const [check, fault] of Object.entries(faults)) expect(failed(fault)).toEqual([check]);
  });

  test("matches each quotation with the very source that is named", async () => {
    const notes = {
      ...NOTES,
      "long.org": note(
        "long",
        "Before the headline.\n* Part\n:PROPERTIES:\n:ID: part\n:END:\nUnder the\n  headline, at a cafe\u0301.",
      ),
      "promoted.org": note("promoted", "It takes +\u200b1/2 for B(1)."),
    };
    const branch = await (await openExploration(1, { notes })).branch("d1");
    for (const [source, quote, answer] of [
      ["id:part", "Under the headline, at a café.", "It passes"],
      ["notes/long.org", "Before the headline.", "It passes"],
      ["promoted", "It takes +1/2 for B(1).", "It passes"],
      ["part", "Before the headline.", "is not there"],
      ["exact-arithmetic", "one table serves every request", "is not there"],
      ["long", "Before", "no quotation of 12 characters"],
      ["pricing-plans", "This is not announced", "is no note's id"],
      ["https://example.org/unread", "Anything at all is here", "no URL that this run has fetched"],
    ])
      expect(
        (await branch.check({ evidence_for: [cite(source, quote)] })).refused,
        source,
      ).toContain(answer);
  });

  test("a file that is no design is refused, and costs the branch nothing", async () => {
    const lab = await openExploration();
    const branch = await lab.branch("d1");
    for (const [files, words] of [
      [{}, "there is no design.yaml"],
      [{ "design.yaml": "title: [" }, "is not YAML"],
      [{ "design.yaml": "" }, "has faults"],
      [{ "design.yaml": "state: PROMOTED" }, "state: unknown key"],
      [{ "design.yaml": "x".repeat(40_000) }, "at most 30000 characters"],
    ])
      expect((await branch.send("submit_design", {}, files)).refused).toContain(words);
    expect(await branch.submit()).toMatchObject({ isRepeat: false });
    expect((await branch.submit({ title: "Another" })).refused).toContain("has been submitted");
  });
});

describe("the nine vetoes", () => {
  test("code raises those that it can decide, before any review", async () => {
    const cases = [
      [
        "invented_citation",
        { evidence_for: [cite("faulhaber-formula", "It is the fastest known")] },
      ],
      ["unsupported_claim", { evidence_for: [] }],
      ["decision_conflict", { conflicts_with: ["exact-arithmetic"] }],
      ["unbounded", { estimated_cost: undefined }],
      ["canonical_write", {}, { "notes/index.org": "" }],
      ["second_active_design", { needs_active: ["a cache"] }],
    ];
    const lab = await openExploration(cases.length + 1);
    for (const [index, [name, changes, files]] of cases.entries()) {
      await lab.submit(`d${index + 1}`, changes, files);
      expect(lab.candidate(`d${index + 1}`)).toMatchObject({
        state: "PRUNED",
        vetoes: [{ code: name }],
      });
    }
    expect(lab.open()).not.toContain("review");
    await lab.submit("d7", {
      conflicts_with: ["exact-arithmetic"],
      supersedes: ["id:exact-arithmetic"],
    });
    expect(lab.states().d7).toBe("VIRTUAL-REVIEW");
  });

  const FACTS = ["invented_citation", "canonical_write", "test_not_run"];
  test.each(VetoCode.options.filter((name) => !FACTS.includes(name)))(
    "one reviewer's %s outweighs perfect scores",
    async (name) => {
      const lab = await openExploration();
      await lab.evaluate("d1", { all: review(5), feasibility: veto(name) });
      expect(lab.candidate("d1")).toMatchObject({
        state: "PRUNED",
        vetoes: [{ code: name, by: "feasibility" }],
      });
    },
  );

  test("a reviewer raises none that is a matter of fact, and none without the design's words", async () => {
    const lab = await openExploration();
    await lab.submit("d1");
    const { give } = await lab.reviewer("d1", "evidence");
    const loose = review(4, {
      vetoes: [{ code: "unbounded", quotation: "It never ends", reason: "So." }],
    });
    for (const given of [
      ...FACTS.map(veto),
      loose,
      review(6),
      review(3.5),
      { ...review(), scores: { novelty: 4 } },
    ])
      expect(await give(given)).toMatch(/^Error/);
    expect(await give(review())).toMatch(/^Recorded/);
  });
});

describe("the aggregator", () => {
  const thresholds = {
    medians: { evidence_quality: 4, architecture_fit: 4, testability: 3 },
    mean: 3.5,
    disagreement: 2,
  };
  const five = (scores) => Array(5).fill(scores);
  const judge = (all, mayRevise = true) =>
    evaluate(
      { reviews: all.map((scores, at) => ({ role: ROLES[at], report: review(scores) })) },
      thresholds,
      mayRevise,
    );

  test("trims the reviewers' own means, so 4,4,0,4,3,4,4 from all is 3.29 and fails", () => {
    expect(judge(five([4, 4, 0, 4, 3, 4, 4]))).toMatchObject({
      recommendation: "revise",
      reason: "short of the thresholds: trimmed mean 3.29 of 3.5",
      aggregate: { trimmedMean: 23 / 7 },
    });
    expect(aggregateScores([5, 0, 4, 2, 4].map((score) => review(score).scores))).toMatchObject({
      trimmedMean: expect.closeTo(10 / 3),
      medians: { novelty: 4 },
      disagreement: { novelty: 5 },
    });
  });

  test.each([
    ["each threshold just met", five([4, 4, 3, 4, 3, 3, 4]), "promote"],
    ["evidence short", five([3, 5, 5, 5, 5, 5, 5]), "revise"],
    ["architecture short", five([5, 3, 5, 5, 5, 5, 5]), "revise"],
    ["testability short", five([5, 5, 5, 5, 2, 5, 5]), "revise"],
    ["two points apart", [4, 4, 4, 4, 2], "promote"],
    ["three points apart on testability", [4, 4, 4, 4, [4, 4, 4, 4, 1, 4, 4]], "unresolved"],
    ["far apart where there is no threshold", [4, 4, 4, 4, [4, 4, 0, 0, 4, 0, 0]], "promote"],
    ["four reviews", [5, 5, 5, 5], "unresolved"],
  ])("%s", (_, all, recommendation) => {
    expect(judge(all).recommendation).toBe(recommendation);
    expect(judge(all, false).recommendation).toBe(recommendation.replace("revise", "prune"));
  });

  test("a revision must change the design, and is read by reviewers who see no earlier review", async () => {
    const lab = await openExploration();
    await lab.evaluate("d1", { all: review(3, { summary: "It lacks a bound." }) });
    const branch = await lab.branch("d1");
    expect(branch.text).toContain("It lacks a bound.");
    expect((await branch.submit()).refused).toBe("a revision must change the design");
    await branch.submit({ sketch: "Build a table of 51 entries." });
    expect((await lab.reviewer("d1", "evidence")).text).not.toContain("It lacks a bound.");
  });

  test("the thresholds are frozen when the run starts", async () => {
    const lab = await openExploration(1, { run: { thresholds: { trimmed_mean: 4.5 } } });
    await lab.evaluate("d1");
    await lab.evaluate("d1", {}, { sketch: "Build a better table." });
    fs.writeFileSync(join(lab.dir, "run.yaml"), read(lab.dir, "run.yaml").replace("4.5", "1"));
    await lab.pawl("resume", "--config", "run.yaml");
    expect(lab.record()).toMatchObject({
      thresholds: { mean: 4.5 },
      candidates: [{ state: "PRUNED" }],
    });
  });
});
