import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { property, soup } from "../../../test/support/properties.ts";
import { applyAll } from "./replace.ts";

describe("an edit", () => {
  const line = soup(["a", "b", " ", "$&", ".*", "(", "\\"], 4).map((text) =>
    text.replaceAll("\n", ""),
  );
  const lines = fc.array(line, { maxLength: 4 });
  const ending = fc.constantFrom("\n", "\r\n");

  property(
    "changes the one place that it names, in the file's own line endings",
    [lines, lines, lines, lines, ending],
    (before, old, fresh, after, end) => {
      const [search, replace] = [
        ["<", ...old, ">"],
        ["<", ...fresh, "!"],
      ];
      const file = (middle) => [...before, ...middle, ...after, ""].join(end);
      const edit = { search: search.join("\n"), replace: replace.join("\n") };
      expect(applyAll(file(search), [edit])).toEqual({ text: file(replace) });
      expect(applyAll(file([...search, ...search]), [edit]).error).toContain("matches 2 places");
    },
    [[[], ["\u00a0"], [], [], "\n"]],
  );
});

describe("case 12: search and replace", () => {
  const edit = (source, ...pairs) =>
    applyAll(
      source,
      pairs.map(([search, replace]) => ({ search, replace })),
    );

  test.each([
    ["a = 1  \nb = 2\n", "a = 1\nb = 2", "c = $&", "c = $&\n"],
    ["a = 1\nb = 2\n", "a = 1 \nb = 2  ", "c", "c\n"],
    ["x\r\na\r\nb\r\n", "a\nb\n", "c\nd\n", "x\r\nc\r\nd\r\n"],
    ["x  \nb\n", "\nb", "\nc", "x  \nc\n"],
  ])("in %j, %j is a unique near match", (source, search, replace, text) => {
    expect(edit(source, [search, replace])).toEqual({ text });
  });

  test("an ambiguous match is refused, and so is every edit beside it", () => {
    expect(edit("k\na\nb\na \nb\n", ["k", "j"], ["a\nb", "c"]).error).toContain(
      "edit 2 matches 2 places, at lines 2, 4",
    );
  });
});
