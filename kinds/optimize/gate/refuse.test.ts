import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { textFile } from "../../../shared/base/files.ts";
import { property, resaved, soup } from "../../../test/support/properties.ts";
import { refuse } from "./receive.ts";

describe("an edit", () => {
  const line = soup(["a", "b", " ", "$&", ".*", "(", "\\"], 4).map((text) =>
    text.replaceAll("\n", ""),
  );
  const lines = fc.array(line, { maxLength: 4 });

  const problem = { scope: { include: ["a"], exclude: [], ignores: [] } };
  const program = (head, block, tail) =>
    [...head, "# EVOLVE-BLOCK-START", ...block, "# EVOLVE-BLOCK-END", ...tail].join("\n");
  const marked = fc.array(fc.oneof(line, fc.constant("# EVOLVE-BLOCK-START")), { maxLength: 4 });
  property(
    "may change anything inside its block, and nothing outside",
    [lines, lines, lines, marked],
    (head, block, tail, fresh) => {
      const filesOf = (text) => new Map([["a", textFile(text)]]);
      const why = (text) => refuse(problem, filesOf(text), filesOf(program(head, block, tail)));
      for (const saved of resaved(program(head, fresh, tail))) expect(why(saved)).toBeUndefined();
      const escaping = [...fresh, "# EVOLVE-BLOCK-END", "x", "# EVOLVE-BLOCK-START"];
      const outside = [
        program([...head, "x"], fresh, tail),
        program(head, fresh, ["x", ...tail]),
        program(head, escaping, tail),
      ];
      for (const text of outside) expect(why(text)).toContain("is outside them");
    },
  );
});

describe("the refusal of an edit outside a block", () => {
  const problem = { scope: { include: ["."], exclude: [], ignores: [] } };
  const original = "import a\n\n# EVOLVE-BLOCK-START\nold\n# EVOLVE-BLOCK-END\nrun(1)\nshow()\n";
  const why = (text, before = original) =>
    refuse(problem, new Map([["p", textFile(text)]]), new Map([["p", textFile(before)]]));
  const editsIn = (reason) => reason.split("\n").slice(1, -1);
  // The block grows by a line, so the numbers must be the candidate's and not the original's.
  const edited = (from, to) => original.replace("old", "new\nnewer").replace(from, to);

  test.each([
    ["run(1)", "import b\nrun(1)", 'Line 7 was added: expected no line, found "import b".'],
    ["run(1)", "  run(1)", 'Line 7 was changed: expected "run(1)", found "  run(1)".'],
    ["run(1)\n", "", 'A line was deleted before line 7: expected "run(1)", found "show()".'],
    ["show()", "", 'A line was deleted at the end: expected "show()", found the end of the file.'],
  ])("of %j made %j names that line alone", (from, to, edit) => {
    expect(editsIn(why(edited(from, to)))).toEqual([`- ${edit}`]);
  });

  test("names each edit, so that one try can mend them all", () => {
    const reason = why(`import z\n${edited("show()", "hide()")}`);
    expect(reason).toContain("line 1 of p is outside them");
    expect(editsIn(reason)).toEqual([
      '- Line 1 was added: expected no line, found "import z".',
      '- Line 9 was changed: expected "show()", found "hide()".',
    ]);
  });

  test("stays short however much was added", () => {
    const edits = editsIn(why(original + `${"x".repeat(1_000)}\n`.repeat(2_000)));
    expect(edits).toHaveLength(6);
    expect(edits[0]).toMatch(/^- Line 8 was added: .{150,200}$/);
  });

  test("quotes the part of a long line that differs", () => {
    const long = (end) => `${original}${"x".repeat(500)}${end}`;
    expect(why(long("2"), long("1"))).toMatch(/expected "…x+1", found "…x+2"/);
  });

  test("says so if the file is gone", () => {
    const reason = refuse(
      problem,
      new Map([["q", textFile("")]]),
      new Map([["p", textFile(original)]]),
    );
    expect(reason).toContain("p was deleted");
  });

  test("does not apply to a file that only mentions the marker", () => {
    expect(why("new", "Edit after EVOLVE-BLOCK-START.")).toBeUndefined();
  });
});
