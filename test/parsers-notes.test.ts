/** Properties of what reads a notes folder for secrets, and for a promoted design's name and entry. */
import * as fc from "fast-check";
import { describe, expect } from "vitest";
import { entryFor, lists } from "../kinds/explore/notes/index-entry.ts";
import { nextName } from "../kinds/explore/notes/numbering.ts";
import { parseNote } from "../kinds/explore/notes/parse.ts";
import { holdsSecret } from "../shared/secrets/find.ts";
import { property, resaved, soup, unicode } from "./support/properties.ts";

const title = fc.oneof(unicode, soup("[ ] ]] [[ ( ) id: a.md ../ # * ` < > ! & a".split(" ")));

describe("a secret", () => {
  const prose = soup(["the ", "password ", "token ", "is ", "7 ", "kept", ". "]);
  const body = "a1B2c3D4e5F6".repeat(4);
  const secret = fc.constantFrom(
    `ghp_${body.slice(0, 36)}`,
    `password = "${body.slice(0, 10)}"`,
    `postgres://app:${body.slice(0, 12)}@localhost/app`,
    `Bearer ${body}`,
    `${["-----BEGIN", "PRIVATE KEY-----"].join(" ")}\n${body}`,
  );

  property("is found in any prose, however saved", [prose, secret, prose], (before, it, after) => {
    const holds = (text) => holdsSecret("a.md", Buffer.from(text));
    expect(holds(`${before}\n${after}`)).toBe(false);
    const text = `${before}\n${it}\n${after}`;
    expect([text, ...resaved(text)].map(holds)).toEqual([true, true, true]);
  });
});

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
