/** One decision for each design, and the true reason where there is none to make. */
import { describe, expect, test } from "vitest";
import { decide } from "../../cli/commands/decide.ts";
import { explore } from "../../kinds/explore/index.ts";
import { explorePage } from "../../kinds/explore/page/page.ts";
import { decisionsFor, submitDecision } from "../../services/scheduler/decisions.ts";
import { leaveOverride } from "../../services/scheduler/overrides.ts";
import { changesIn, openExploration, ROLES } from "../support/explore.ts";

async function awaiting() {
  const lab = await openExploration();
  await lab.evaluate("d1");
  const submit = (decision) =>
    submitDecision(lab.runDir, () => lab.state, { nodeId: lab.node("d1").id, decision });
  return { lab, submit };
}

describe("of two decisions on a design", () => {
  test.each([
    ["approved", "rejected"],
    ["rejected", "approved"],
  ])("%s stands if it is first, before and after it is recorded", async (first, second) => {
    const { lab, submit } = await awaiting();
    submit(first);
    expect(() => submit(second)).toThrow(`#1 has already been ${first}`);
    lab.run.commit(decisionsFor(lab.run));
    expect(() => submit(second)).toThrow("does not await a decision");
    expect(lab.states().d1).toBe(first === "approved" ? "PROMOTED" : "PRUNED");
  });

  test("an approval that comes second takes its note back", async () => {
    const { lab, submit } = await awaiting();
    submit("rejected");
    await expect(decide("approved", lab.runDir, undefined, { runsDir: "runs" })).rejects.toThrow(
      "already been rejected",
    );
    expect(changesIn(lab.notesDir)).toEqual([]);
  });

  test("so does one whose design is pruned before the run takes it", async () => {
    const { lab } = await awaiting();
    await lab.reopen();
    const approving = decide("approved", lab.runDir, undefined, { runsDir: "runs" });
    await expect.poll(() => decisionsFor(lab.run)).toHaveLength(1);
    lab.run.commit([
      { type: "run.resumed", epoch: lab.state.epoch + 1, sandbox: lab.state.sandbox },
      {
        type: "operator.overrode",
        ticket: crypto.randomUUID(),
        subject: "d1",
        status: "pruned",
        reason: "No.",
      },
    ]);
    await expect(approving).rejects.toThrow("not approved after all");
    expect(changesIn(lab.notesDir)).toEqual([]);
  });
});

describe("a run with nothing to promote", () => {
  const told = (lab) => [lab.state.ending.reason, explorePage.answer(lab.state).detail];

  test("says that the operator declined its design", async () => {
    const { lab, submit } = await awaiting();
    submit("rejected");
    await lab.reopen();
    for (const words of told(lab)) expect(words).toContain("d1: the operator declined it");
  });

  test("says that a review is missing, and asks only for that one as often as it is told to", async () => {
    const lab = await openExploration();
    await lab.submit("d1");
    await lab.review(
      "d1",
      {},
      ROLES.filter((role) => role !== "novelty"),
    );
    const word = () => ({
      ticket: crypto.randomUUID(),
      subject: "d1",
      status: "reopened",
      reason: "It is back.",
    });
    for (const _ of ["at first", "once reopened"]) {
      for (const _ of ["a try", "another"]) await (await lab.reviewer("d1", "novelty")).end();
      for (const words of told(lab)) expect(words).toContain("d1: no usable review from: novelty");
      expect(Object.fromEntries(explore.presenter.facts(lab.state)).unreviewed).toMatch(/^d1\. /);
      leaveOverride(lab.runDir, lab.state, word());
      await lab.reopen();
      expect([lab.states(), lab.open()]).toEqual([{ d1: "VIRTUAL-REVIEW" }, ["review"]]);
    }
    await lab.review("d1", {}, ["novelty"]);
    await lab.reopen({ resumes: false });
    expect([lab.states(), lab.state.ending.status]).toEqual([
      { d1: "EVALUATED" },
      "awaiting_approval",
    ]);
    expect(() => leaveOverride(lab.runDir, lab.state, word())).toThrow(
      "only a design that lacks a review",
    );
  });
});
