import * as fc from "fast-check";
import { describe, expect } from "vitest";
import { textFile } from "../../../shared/base/files.ts";
import { blobReader, toTree } from "../../../shared/base/trees.ts";
import { pieces, property, resaved, soup, word } from "../../../test/support/properties.ts";
import { whyUnresolved } from "../../explore/state/citations.ts";
import { findQuote, findSpans, listHeadings, textsIn } from "./source-text.ts";

describe("a source", () => {
  const textsOf = (text) => textsIn(new Map([["a.tex", textFile(text)]]), ["a.tex"]);
  const SOURCE = pieces("\\section{A} \\label{x} \\begin{equation} \\end{equation} a=b \n#");
  const lines = fc.array(fc.array(word, { maxLength: 3 }), { minLength: 1 });
  const gap = fc.constantFrom(" ", "\n", "  \t", "\u00a0");
  const quotation = fc.tuple(lines, fc.nat(), fc.nat(), gap).map(([all, a, b, between]) => {
    const [from, to] = [a, b].map((at) => 1 + (at % all.length)).toSorted((x, y) => x - y);
    const marked = all.map((words, at) =>
      [from, to].includes(at + 1) ? [...words, "twelve-letters"] : words,
    );
    const text = marked.map((words) => words.join(" ")).join("\n");
    return {
      text,
      from,
      to,
      quote: marked
        .slice(from - 1, to)
        .flat()
        .join(between),
    };
  });

  property("has a quotation on its lines, however either is spaced", [quotation], (given) => {
    const { text, quote, from, to } = given;
    for (const saved of [text, ...resaved(text)]) {
      expect(findQuote(quote, textsOf(saved))).toContainEqual({ file: "a.tex", from, to });
      expect(findQuote(`${quote}!`, textsOf(saved))).toEqual([]);
    }
  });

  property("and so has a file that a design cites, and on no others", [quotation], (given) => {
    const { text, quote, from, to } = given;
    for (const saved of [text, ...resaved(text)]) {
      const { hash, blobs } = toTree(new Map([["a", textFile(saved)]]));
      const problem = { notes: [], trees: { notes: hash, repository: hash } };
      const why = (source) =>
        whyUnresolved(
          { problem, kindState: { pages: new Map() } },
          { source, quote },
          blobReader(blobs),
        );
      expect(why(`repo/a:${from}-${to}`)).toBeUndefined();
      expect(why(`repo/a:${from + 1}-${to}`)).toMatch(/is not there/);
    }
  });

  const pick = fc.oneof(fc.constantFrom("x", "A"), soup(["0", "1", "3", "-", "a.tex:"], 3));
  property(
    "has every section and pick inside its lines",
    [soup(SOURCE), pick],
    (text, picked) => {
      const texts = textsOf(text);
      const last = text.split("\n").length;
      for (const { from, to } of [...listHeadings(texts), ...findSpans(picked, texts)])
        expect([1, from, to, last].toSorted((a, b) => a - b)).toEqual([1, from, to, last]);
    },
    [
      ["\\label{x}", "x"],
      ["a", "0"],
    ],
  );
});
