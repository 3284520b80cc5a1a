import * as fc from "fast-check";
import { describe, expect } from "vitest";
import { property, soup } from "../../test/support/properties.ts";
import { EMPTY, follow, seal } from "./chain.ts";

describe("the ledger", () => {
  const lineOf = (text) =>
    seal({
      ...{ seq: 1, id: "a", at: "2001-01-01T00:00:00.000Z", type: "steering.updated" },
      ...{ version: 1, layer: "operator", text, prev: EMPTY.hash },
    }).line;
  const text = soup(['","hash":"', "}", "\ud800", "\r", "a"]);

  property(
    "takes back any line that it sealed, and none that was changed",
    [text, fc.nat(), fc.constantFrom("", "0", "a", "é", "  ")],
    (said, place, other) => {
      const line = lineOf(said);
      expect(follow(EMPTY, Buffer.from(line).toString())).toMatchObject({ text: said });
      const at = place % line.length;
      const edited = line.slice(0, at) + other + line.slice(at + 1);
      if (edited !== line) expect(follow(EMPTY, edited)).toMatch(/edited/);
    },
  );
});
