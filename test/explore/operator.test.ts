import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { explore } from "../../kinds/explore/index.ts";
import { promote } from "../../kinds/explore/promotion/promote.ts";
import { SLOW } from "../support/components.ts";
import { changesIn, openExploration, recordIn, review } from "../support/explore.ts";

const read = (...parts) => fs.readFileSync(join(...parts), "utf8");

describe("the operator", () => {
  const block = async (lab, id) => {
    const branch = await lab.branch(id);
    await branch.send("report_blocked", { dependency: "The load figures." });
    await branch.end();
  };

  test("unblocks a design, which then goes on", async () => {
    const lab = await openExploration();
    await block(lab, "d1");
    await lab.reopen();
    expect([lab.states(), lab.open()]).toEqual([{ d1: "BLOCKED" }, []]);
    expect(lab.document("results.md")).toContain("The load figures.");
    expect(
      (await lab.pawl("override", "d1", "unblocked", "--reason", "They are in.")).stderr,
    ).toContain("resume");
    expect((await lab.pawl("resume")).json).toMatchObject({
      status: "awaiting_approval",
      metrics: { human_override_rate: 1 },
    });
  });

  test(
    "cannot unblock a design that was pruned, or one of a run that has promoted",
    SLOW,
    async () => {
      const lab = await openExploration(3);
      await lab.evaluate("d1");
      await block(lab, "d2");
      await block(lab, "d3");
      lab.override("d2", "pruned");
      expect(
        explore.gate.afterVerdict.refuseOverride(lab.state, {
          subject: "d2",
          status: "unblocked",
          reason: "Yes.",
        }),
      ).toContain("pruned");
      await lab.pawl("override", "d3", "unblocked", "--reason", "Left for the next resume.");
      await lab.pawl("approve");
      expect(lab.states()).toEqual({ d1: "PROMOTED", d2: "BLOCKED", d3: "BLOCKED" });
    },
  );

  test("rejects the best design, and is offered the next", async () => {
    const lab = await openExploration(3);
    await lab.evaluate("d1");
    await lab.evaluate("d2", { all: review([5, 4, 4, 4, 3, 4, 4]) });
    await lab.evaluate("d3", { all: review(5) });
    expect(lab.state.approvals.awaiting.question).toContain("promote d3");
    expect((await lab.pawl("reject")).json).toMatchObject({
      status: "awaiting_approval",
      held: [lab.node("d2").id],
    });
    expect((await lab.pawl("approve")).json.promoted).toBe("d2");
    expect(changesIn(lab.notesDir)).toEqual(["design/002-method-d2.org", "indexes/index.org"]);
    expect(read(lab.notesDir, "design/002-method-d2.org")).toContain(
      "Method d3. Not chosen: the operator declined it",
    );
  });

  test(
    "whose approval was cut short after its write gets no second design from that run",
    SLOW,
    async () => {
      const lab = await openExploration(2);
      for (const id of ["d1", "d2"]) await lab.evaluate(id);
      const written = promote(lab.notesDir, lab.promotion("d1")).design;
      const refusal = { code: 2, stderr: expect.stringContaining(written) };
      expect(await lab.pawl("reject")).toMatchObject(refusal);
      // As from a machine that does not have the notes.
      await lab.pawl("reject", "--notes", "elsewhere");
      expect(await lab.pawl("approve")).toMatchObject(refusal);
      fs.rmSync(join(lab.notesDir, written));
      expect((await lab.pawl("approve")).json.promoted).toBe("d2");
    },
  );

  test("records corrections, rework and a rejection in implementation", SLOW, async () => {
    const lab = await openExploration(2);
    for (const id of ["d1", "d2"]) await lab.evaluate(id);
    await lab.pawl("approve");
    for (const what of ["correction", "rework", "rejection"])
      await lab.pawl("record", "d1", what, "--reason", `A ${what}.`);
    expect(recordIn(lab.runDir)).toMatchObject({
      promoted_candidate: "d1",
      metrics: { human_corrections: 1, implementation_rework: 1, implementation_rejection_rate: 1 },
    });
    expect(read(lab.runDir, "results.md")).toContain("A rework.");
    for (const [subject, status, words] of [
      ["d2", "rework", "was not promoted"],
      ["d9", "correction", 'no design "d9"'],
      ["d2", "promoted", "No score or veto can be overruled"],
    ])
      expect(
        explore.gate.afterVerdict.refuseOverride(lab.state, { subject, status, reason: "So." }),
      ).toContain(words);
  });
});
