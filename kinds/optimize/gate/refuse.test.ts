import * as fc from "fast-check";
import { describe, expect } from "vitest";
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
