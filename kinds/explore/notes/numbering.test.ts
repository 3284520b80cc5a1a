import * as fc from "fast-check";
import { describe, expect } from "vitest";
import { property, soup, unicode } from "../../../test/support/properties.ts";
import { nextName } from "./numbering.ts";

const title = fc.oneof(unicode, soup("[ ] ]] [[ ( ) id: a.md ../ # * ` < > ! & a".split(" ")));

describe("a promoted design", () => {
  const prefix = fc.constantFrom("", "ADR-", "adr-");
  const numbers = fc.array(fc.integer({ min: 1, max: 99 }), { minLength: 1 });

  property("goes on with its series", [prefix, numbers, title], (start, taken, text) => {
    const nameOf = (number) => `${start}${String(number).padStart(4, "0")}-`;
    const names = [...taken.map((each) => `${nameOf(each)}a.md`), "2001-02-03-a.md", "utf-800.md"];
    const { number, stem } = nextName(names, text);
    expect(number).toBe(Math.max(...taken) + 1);
    expect(stem).toMatch(new RegExp(`^${nameOf(number)}[\\p{L}\\p{M}\\p{N}-]{1,40}$`, "u"));
  });
});
