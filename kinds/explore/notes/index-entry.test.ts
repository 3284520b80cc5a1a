import * as fc from "fast-check";
import { describe, expect } from "vitest";
import { property, soup, unicode } from "../../../test/support/properties.ts";
import { entryFor, lists } from "./index-entry.ts";
import { parseNote } from "./parse.ts";

const title = fc.oneof(unicode, soup("[ ] ]] [[ ( ) id: a.md ../ # * ` < > ! & a".split(" ")));

describe("a promoted design", () => {
  const extension = fc.constantFrom("md", "org");
  property("has one link in the index", [extension, extension, title], (theirs, ours, text) => {
    const index = `index.${theirs}`;
    const design = { path: `design/001-a.${ours}`, id: "d1", title: text };
    const entry = Buffer.from(`${entryFor(index, design)}\n`);
    const target = theirs === "org" && ours === "org" ? design.id : design.path;
    expect(parseNote(index, entry).links).toMatchObject([{ to: target, line: 1 }]);
    expect(lists(index, entry, { ...design, title: "renamed" })).toBe(true);
  });
});
