import * as fc from "fast-check";
import { describe, expect } from "vitest";
import { bytes, MARKDOWN, property, soup, unlessRefused } from "../../test/support/properties.ts";
import { withProse } from "./prose.ts";

describe("a source", () => {
  const name = fc.constantFrom("a.md", "a.md.txt", "b.html", "b.html.txt", "c.tex", "d/e.txt");
  const content = fc.oneof(bytes, soup(MARKDOWN).map(Buffer.from));
  property(
    "keeps its files, and offers only UTF-8 text to quote",
    [fc.array(fc.tuple(name, content), { maxLength: 3 }), fc.constantFrom(undefined, "latin1")],
    async (entries, encoding) => {
      const originals = new Map(
        entries.map(([path, each]) => [path, { mode: "file", bytes: each }]),
      );
      const { signal } = new AbortController();
      const read = await unlessRefused(() => withProse(originals, signal, { encoding }));
      if (!read) return;
      for (const [path, file] of originals) expect(read.files.get(path)).toEqual(file);
      for (const path of read.texts) {
        const text = new TextDecoder("utf-8", { fatal: true }).decode(read.files.get(path).bytes);
        expect(text).not.toContain("\0");
      }
    },
  );
});
