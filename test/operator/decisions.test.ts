/** The operator's reasons for a rejection, and their word on reviewers who disagree. */

import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { EXACT, SimulatedRun, simulatedCoders } from "../../bench/simulated-run.ts";
import { decide } from "../../cli/commands/decide.ts";
import { explore } from "../../kinds/explore/index.ts";
import { decisionsFor, leaveDecision } from "../../services/scheduler/decisions.ts";
import { leaveOverride } from "../../services/scheduler/overrides.ts";
import { tellVerdict } from "../../shared/run/kind.ts";
import { nextAttemptId } from "../../shared/run/work.ts";
import { openExploration, ROLES, review, veto } from "../support/explore.ts";
import { eventsOf } from "../support/project.ts";
import { claim, openBench, REVISING } from "../support/verify.ts";

describe("a rejection's reason", () => {
  test("is shown to the coder who lists the claims again", async () => {
    const bench = await openBench({ isBare: true, run: { ...REVISING, approve_claims: true } });
    await bench.list([claim("a", 2)]);
    const [list] = bench.state.held;
    leaveDecision(bench.runDir, list.id, "rejected", "It leaves out\nthe lemma.");
    await bench.restart();
    expect((await bench.take()).prompt).toContain(
      "operator_rejected: the operator rejected it: It leaves out the lemma.",
    );
  });

  test("stays with a design, for later runs and in the note that is promoted instead", async () => {
    const lab = await openExploration(2);
    for (const id of ["d1", "d2"]) await lab.evaluate(id);
    expect((await lab.pawl("reject", "--reason", "We have no room for a table.")).code).toBe(0);
    const why = "the operator declined it: We have no room for a table.";
    expect(JSON.parse(fs.readFileSync(join(lab.runDir, "rejected.json"))).designs).toMatchObject([
      { id: "toy/d1", why },
    ]);
    expect(lab.note("d2")).toContain(why);
  });

  test("is in the verdict on a candidate that was held", async () => {
    const sim = new SimulatedRun(1, EXACT, { coders: simulatedCoders(1) });
    await sim.calibrate();
    const nodeId = "a".repeat(64);
    sim.commit({ type: "node.proposed", nodeId, attemptId: sim.begin().attemptId });
    const attemptId = nextAttemptId([...sim.state.tasks.values()].at(-1));
    const outcome = { kind: "suspect", stage: "correctness", evidence: ["it read the clock"] };
    sim.commit({ type: "attempt.started", attemptId, holder: "test" });
    sim.commit({
      type: "attempt.ended",
      attemptId,
      outcome: { kind: "done", result: { launches: 0, outcome } },
    });
    sim.commit({
      type: "node.decided",
      nodeId,
      decision: "rejected",
      reason: "Leave the clock alone",
    });
    expect(tellVerdict(sim.state, sim.state.nodes.get(nodeId))).toContain(
      "the operator agreed: Leave the clock alone.",
    );
  });

  test("is the later one's of two that wait, and is absent if none was given", async () => {
    const lab = await openExploration();
    await lab.evaluate("d1");
    const { id } = lab.node("d1");
    leaveDecision(lab.runDir, id, "approved", "It will do.");
    leaveDecision(lab.runDir, id, "rejected");
    lab.run.commit(decisionsFor(lab.run));
    const [closed] = eventsOf(lab.dir, "approval.closed");
    expect(closed.decision).toBe("rejected");
    expect(closed).not.toHaveProperty("reason");
  });

  test("that is too long is refused", async () => {
    const options = { runsDir: "runs", reason: "a".repeat(2_001) };
    await expect(decide("rejected", "toy", undefined, options)).rejects.toThrow("2000 characters");
  });
});

describe("a disagreement between reviewers", () => {
  const SPLIT = { all: review(5), adversarial: review([2, 4, 4, 4, 4, 4, 4]) };
  const wordOn = (subject) => ({
    ticket: crypto.randomUUID(),
    subject,
    status: "resolved",
    reason: "So.",
  });
  const refusal = (lab, subject) =>
    explore.gate.afterVerdict.refuseOverride(lab.state, wordOn(subject));
  function resolveAndResume(lab, subject) {
    leaveOverride(lab.runDir, lab.state, wordOn(subject));
    return lab.reopen();
  }

  test("can be resolved after the run has ended, and the design still needs its approval", async () => {
    const lab = await openExploration();
    await lab.evaluate("d1", SPLIT);
    expect([lab.states(), lab.state.ending.status]).toEqual([{ d1: "UNRESOLVED" }, "done"]);
    expect(Object.fromEntries(explore.presenter.facts(lab.state)).disputed).toMatch(/^d1\. /);

    const reason = "The low score misreads the note.";
    expect((await lab.pawl("override", "d1", "resolved", "--reason", reason)).json).toMatchObject({
      status: "awaiting_approval",
      promoted: null,
      metrics: { human_override_rate: 1, accepted_rate: 0 },
    });
    expect(
      JSON.parse(lab.document("research-candidates.jsonl").trim().split("\n").at(-1)),
    ).toMatchObject({
      previous_state: "UNRESOLVED",
      next_state: "EVALUATED",
      actor: "operator",
    });
    expect(lab.note("d1")).toContain(reason);
  });

  test("once resolved, lets the design compete on its own scores", async () => {
    const lab = await openExploration(2);
    await lab.evaluate("d1", SPLIT);
    await lab.evaluate("d2");
    expect(lab.state.approvals.awaiting.question).toContain("promote d2");
    await resolveAndResume(lab, "d1");
    expect(lab.state.approvals.awaiting.question).toContain("promote d1");
  });

  test("is all that can be resolved: a veto, a missing review and a low score cannot", async () => {
    const lab = await openExploration(3);
    await lab.evaluate("d1", { ...SPLIT, novelty: veto("unmitigated_risk") });
    await lab.submit("d2");
    await lab.review("d2", {}, ROLES.slice(1));
    for (const _ of ["first", "second"]) await (await lab.reviewer("d2", ROLES[0])).end();
    await lab.evaluate("d3", { all: review(1), novelty: review(5) });
    expect(refusal(lab, "d1")).toContain("d1 is PRUNED: vetoed");
    expect(refusal(lab, "d2")).toContain("d2 is UNRESOLVED: no usable review");
    expect(refusal(lab, "d3")).toContain("d3 is PROPOSING: short of the thresholds");
    // An override that was left earlier is not checked again before it is recorded.
    for (const id of ["d1", "d2", "d3"]) lab.override(id, "resolved");
    expect(lab.states()).toEqual({ d1: "PRUNED", d2: "UNRESOLVED", d3: "PROPOSING" });
  });

  test("that is resolved too late does not follow a promotion", async () => {
    const lab = await openExploration(2);
    await lab.evaluate("d1", SPLIT);
    await lab.evaluate("d2");
    leaveDecision(lab.runDir, lab.node("d2").id, "approved");
    await resolveAndResume(lab, "d1");
    expect(lab.states()).toEqual({ d1: "UNRESOLVED", d2: "PROMOTED" });
  });
});
