import * as fc from "fast-check";
import { describe, expect } from "vitest";
import { stringify } from "yaml";
import {
  MARKDOWN,
  ORG,
  property,
  resaved,
  soup,
  unicode,
  word,
} from "../../../test/support/properties.ts";
import { resolver } from "./links.ts";
import { parseNote } from "./parse.ts";

const note = fc.oneof(
  fc.tuple(fc.constant("a.org"), soup(ORG)),
  fc.tuple(fc.constant("a.md"), soup(MARKDOWN)),
);
const outlineOf = (path, text) => parseNote(path, Buffer.from(text));

describe("a note", () => {
  property("reads alike with a BOM, CRLF, UTF-16 or decomposed letters", [note], ([path, text]) => {
    const outline = outlineOf(path, text);
    for (const other of [...resaved(text), text.normalize("NFD")])
      expect(outlineOf(path, other)).toEqual(outline);
    const wide = Buffer.from(`\uFEFF${text}`, "utf16le");
    expect(parseNote(path, wide)).toEqual(outline);
    expect(parseNote(path, wide.swap16())).toEqual(outline);
  });

  property("has its parts and its links inside its lines", [note], ([path, text]) => {
    const { whole, headlines, links } = outlineOf(path, text);
    for (const { from, to } of [
      ...headlines,
      ...links.map(({ line }) => ({ from: line, to: line })),
    ])
      expect([1, from, to, whole.to].toSorted((a, b) => a - b)).toEqual([1, from, to, whole.to]);
  });

  const oneLine = soup(["a", " ", "b"], 6).map((text) => text.replaceAll("\n", ""));
  const marked = fc.tuple(oneLine, fc.nat(3)).map(
    ([text, at]) =>
      [
        ["a.org", `#+filetags: :private: ${text}\n`],
        ["a.org", `* ${text} :private:\n`],
        ["a.md", `---\ntitle: ${text}\nprivate: true\n---\n`],
        ["a.md", `tags:: private, ${text}\n`],
      ][at],
  );
  property(
    "that is marked private is so, whatever stands beside the mark or follows it",
    [marked, note],
    ([path, mark], [, text]) => expect(outlineOf(path, mark + text).isPrivate).toBe(true),
    [
      [
        ["a.org", "#+filetags: :private: \u2028\n"],
        ["a.org", ""],
      ],
    ],
  );

  const value = unicode.map((text) => text.normalize().trim()).filter(Boolean);
  property("gives back its front matter", [value, value, fc.array(value)], (id, title, aliases) => {
    const text = `---\n${stringify({ id, title, aliases }, { defaultStringType: "QUOTE_DOUBLE" })}---\n`;
    expect(outlineOf("a.md", text).whole).toMatchObject({ id, title, aliases });
  });

  const filler = fc.constantFrom("text", "", "`code\nspan`", "a  ", "- item", "$x$ *y*");
  property(
    "has each link on its own line",
    [fc.constantFrom("a.org", "a.md"), fc.array(filler, { maxLength: 6 }), word],
    (path, before, to) => {
      const text = [...before, `see [[${to}]]`].join("\n");
      expect(outlineOf(path, text).links).toMatchObject([{ to, line: text.split("\n").length }]);
    },
    [["a.md", ["`code\nspan`"], "a"]],
  );

  const paths = fc.uniqueArray(
    fc
      .array(fc.constantFrom("a", "b c", "é", "5%"), { minLength: 1, maxLength: 3 })
      .map((parts) => `${parts.join("/")}.md`),
    { minLength: 2 },
  );
  property("leads by a relative link to the very note that it names", [paths], (all) => {
    const [from, to] = all;
    const targets = all.map((path) => ({ id: path, path, title: "", aliases: [] }));
    const relative = "../".repeat(from.split("/").length - 1) + encodeURI(to);
    const [link] = outlineOf(from, `[there](${relative})`).links;
    expect(resolver(targets, [])(link, from)).toMatchObject({ path: to });
  });
});
