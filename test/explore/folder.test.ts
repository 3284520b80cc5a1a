/** A promoted note in a folder that has conventions of its own. */
import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { promote } from "../../kinds/explore/promotion/promote.ts";
import { ownersReport } from "../../shared/page/report.ts";
import { changesIn, cite, openExploration, textsIn } from "../support/explore.ts";
import { folder } from "../support/project.ts";

const record = (number, more = "") =>
  `# ${number}. Keep rule ${number}\n\nDate: 2020-01-01\n\n## Status\n\nAccepted\n\n## Context\n\nOne table serves all.\n\n## Decision\n\n* Keep it.${more}\n\n## Rollback\n\nRevert.\n\n## Consequences\n\nNone.\n`;
const NOTES = {
  "index.md": "# Welcome\n\n- [One](adr/0001-a.md)\n- [Two](adr/0002-b.md)\n",
  "adr/README.md":
    "# Log\n\n* [1. Keep rule 1](0001-a.md)\n* [2. Keep rule 2](0002-b.md)\n\nThe end.\n",
  "adr/0001-a.md": record(1),
  "adr/0002-b.md": record(2),
  "adr/0003-layoffs.md": record(3, " #private"),
};
const run = { source_node: "adr/0001-a", scope: ["adr"] };
const CITING = { evidence_for: [cite("adr/0001-a", "One table serves")] };

describe("a promoted note", () => {
  test("follows its neighbours, and is exactly what was shown beforehand", async () => {
    const lab = await openExploration(1, { notes: NOTES, run });
    const branch = await lab.branch("d1");
    expect(branch.text).toContain('{"heading":"Rollback","optional":false,"guidance":"Revert."}');
    expect((await branch.check(CITING)).refused).toMatch(/nothing under.*\n```\nRollback/);
    const changes = {
      ...CITING,
      sections: { Rollback: "Drop `t`.\n\n| Who | When |\n|-|-|\n| <b> | Now |" },
      supersedes: ["adr/0002-b"],
    };
    await branch.submit(changes, { "work/t.py": "print(1)\n", "work/__pycache__/t.pyc": "" });
    await branch.end();
    await lab.review("d1");

    const diff = lab.document("promotion.diff");
    const shown = await lab.pawl("approve", "--dry-run");
    expect([shown.json.diff, lab.states(), changesIn(lab.notesDir, NOTES)]).toEqual([
      diff,
      { d1: "EVALUATED" },
      [],
    ]);
    expect(await ownersReport(lab.runDir, lab.state, lab.run.head)).toContain(
      "adr/0004-method-d1.md",
    );
    const patched = folder(NOTES);
    execFileSync("git", ["apply"], { cwd: patched, input: diff });

    promote(lab.notesDir, lab.promotion("d1"));
    const after = textsIn(lab.notesDir);
    expect(after).toEqual(textsIn(patched));
    expect(changesIn(lab.notesDir, NOTES)).toEqual([
      "adr/0004-method-d1.md",
      "adr/0004-method-d1/work/t.py",
      "adr/README.md",
    ]);
    expect(after["adr/README.md"]).toContain(
      "(0002-b.md)\n* [4. Method d1](0004-method-d1.md)\n\nThe end.",
    );
    const note = after["adr/0004-method-d1.md"];
    expect(note).toMatch(
      /^# 4\. Method d1\n\nDate: \d{4}-\d\d-\d\d\n\n## Status\n\nAccepted\n\nSupersedes \[2\. Keep rule 2\]\(0002-b\.md\)\n\n## Context\n/,
    );
    expect(note.match(/^## .*/gm)).toEqual(record(1).match(/^## .*/gm));
    expect(note).toContain(
      "## Rollback\n\nDrop `t`.\n\n| Who | When |\n| --- | --- |\n| &lt;b> | Now |\n\n## Consequences\n\n* Time does not grow",
    );
  });

  test("may go to the top of a flat folder, whose home page is left alone", async () => {
    const notes = { "index.md": "# Welcome\n", "0001-a.md": record(1) };
    const lab = await openExploration(1, {
      notes,
      run: { source_node: "0001-a", promote: { folder: "." } },
    });
    await lab.evaluate("d1", {}, { evidence_for: [cite("0001-a", "One table serves")] });
    promote(lab.notesDir, lab.promotion("d1"));
    expect(changesIn(lab.notesDir, notes)).toEqual(["0002-method-d1.md"]);
    expect(lab.note("d1")).toContain("## Rollback\n\nThe design does not cover this.");
  });
});

test("coders and reviewers are told of every decision in force, though few fit in full", async () => {
  const numbers = [11, 12, 13, 14, 15, 16];
  const notes = Object.fromEntries(
    numbers.map((n) => [`00${n}-a.md`, record(n, " Long.".repeat(600))]),
  );
  const lab = await openExploration(1, { notes, run: { source_node: "0011-a" } });
  const branch = await lab.submit("d1", { evidence_for: [cite("0011-a", "One table serves")] });
  for (const { text } of [branch, await lab.reviewer("d1", "architecture")])
    for (const n of numbers) expect(text).toContain(`00${n}-a: ${n}. Keep rule ${n}`);
});
