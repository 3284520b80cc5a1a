import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { InputError } from "../../../shared/base/errors.ts";
import { limits } from "../../../shared/base/limits.ts";
import { folder, root } from "../../../test/support/project.ts";
import { Note } from "./note.ts";
import { readNotes } from "./read.ts";

const read = (dir, options = {}) =>
  readNotes(dir, { scope: ["."], allowsPrivate: false, allowsSecrets: false, ...options });
const load = (files, options) => read(folder(files), options);
const drawer = (id, more = "") => `:PROPERTIES:\n:ID: ${id}\n${more}:END:\n`;
const linksOf = ({ notes }, id) => notes.find((note) => note.id === id).links;

/** Built here, so that this file holds nothing that a scanner would take for a credential. */
const noise = (length) => "q7Zk2Rv9".repeat(20).slice(0, length);

describe("reading", () => {
  test("the example has two decisions, one private note and no broken link", () => {
    const example = read(join(root, "examples/notes"));
    expect(example).toMatchObject({
      format: "org",
      brokenLinks: [],
      notices: [],
      withheld: { private: 1, secret: 0 },
    });
    expect(Note.array().parse(example.notes)).toHaveLength(7);
    expect(example.notes.filter((note) => note.isDecision).map(({ id }) => id)).toEqual([
      "exact-arithmetic",
      "direct-summation",
    ]);
    expect(linksOf(example, "power-sum-latency")).toHaveLength(5);
  });

  test("an Org headline with an id is a note that spans its subtree", () => {
    const text = `${drawer("a")}#+TITLE: A\n* TODO One :x:\n${drawer("h")}** Two\n[[id:a]]\n* End\n`;
    expect(load({ "a.org": text }).notes).toMatchObject([
      { id: "a", title: "A", from: 1, to: 11, links: [] },
      { id: "h", title: "One", from: 5, to: 10, links: ["a"] },
    ]);
  });

  const targets = {
    "d/b.org": `${drawer("b", ':ROAM_ALIASES: "Two words" bee\n')}* Part\n${drawer("part")}`,
    "d/c c.md": "---\nid: 007\naliases: [Sea]\n---\n# Ocean\n",
    "d/pic.png": "",
  };
  test.each([
    ["a.org", "[[id:b][a label\nover two lines]]", ["b"]],
    ["a.org", "[[file:d/b.org::*Part]] [[./d/b.org::12][x]]", ["part", "b"]],
    ["a.org", "[[roam:Two words]] [[Sea]] [[a place in this file]]", ["b", "007"]],
    ["a.org", "#+BEGIN_SRC sh\n[[id:no]]\n#+END_SRC\n: [[id:no]]\n=[[id:no]]=", []],
    ["a.org", "[[https://a.invalid]] [[file:d/pic.png]] [[file:../out.c]]", []],
    ["a.md", "[x](d/c%20c.md#top) [y][r]\n\n[r]: ./d/b.org", ["007", "b"]],
    ...["007", "c c", "d/c c.md", "ocean#Top", "Sea|label"].map((name) => [
      "a.md",
      `[[${name}]]`,
      ["007"],
    ]),
    ["a.md", "| a |\n| - |\n| [[Sea\\|label]] |", ["007"]],
    ["a.md", "```\n[[no]]\n```\n`[[no]]`\n\n    [x](no.md)", []],
    ["a.md", "![[pic.png]] ![](d/pic.png) [w](https://a.invalid) [s](#top) [[#top]] [d](d/)", []],
  ])("in %s, %j links to %j", (path, text, ids) => {
    const notes = load({ ...targets, [path]: text });
    expect([linksOf(notes, "a"), notes.brokenLinks]).toEqual([ids, []]);
  });

  test("broken links are listed by line", () => {
    const files = {
      "a.org": "\n[[id:no][x]]",
      "b.md": "---\nid: b\n---\nx\n[[No|y]]\n![](no.png)",
    };
    expect(load(files).brokenLinks).toEqual([
      { path: "a.org", line: 2, target: "id:no" },
      { path: "b.md", line: 5, target: "No" },
      { path: "b.md", line: 6, target: "no.png" },
    ]);
  });

  test("CRLF, a BOM and decomposed names load as the clean form does", () => {
    const clean = {
      "é.org": `${drawer("笔记")}#+title: Café\n[[file:й.md]]\n`,
      "й.md": "---\nid: b\n---\n[[é]]\n",
    };
    const rough = Object.entries(clean).map(([path, text]) => [
      path.normalize("NFD"),
      `\uFEFF${text.normalize("NFD").replaceAll("\n", "\r\n")}`,
    ]);
    const { notes, files } = load(Object.fromEntries(rough), { scope: ["é.org", "./й.md"] });
    expect(notes).toEqual(load(clean).notes);
    expect(notes.map(({ links }) => links)).toEqual([["b"], ["笔记"]]);
    expect(files.get("é.org").bytes.toString()).toBe(rough[0][1]);
  });

  test.each([
    ["a.org", "#+STATUS: Approved", true],
    ["a.org", "* Status\naccepted", true],
    ["a.md", "---\nstatus: active\n---", true],
    ["a.md", "# A\n\n- **Status:** Accepted, supersedes 2", true],
    ["a.md", "# A\n## Status\n\nAccepted\n\n## Context\nOne was rejected.", true],
    ["a.md", "# A\n## Status\n\nAccepted\n\nSuperseded by 3", false],
    ["a.md", "Status: not approved", false],
    ["a.md", "```\nstatus: active\n```", false],
    ["implement/a.md", "text", true],
    ["implement/a.org", "#+status: draft", false],
  ])("%s with %j is a decision: %s", (path, text, isDecision) => {
    expect(load({ [path]: text }).notes[0].isDecision).toBe(isDecision);
  });

  test.each([
    ["a.org", "#+FILETAGS: :x:Private:", 1],
    ["a.org", "* Open\n** Shut :private:", 1],
    ["a.org", "* A\n:PROPERTIES:\n:PRIVATE: t\n:END:", 1],
    ["a.org", "#+begin_src\n* A :private:\n#+end_src", 1],
    ["a.org", "#+property: visibility private", 1],
    ["a.md", "---\ntags:\n  - private\n---", 1],
    ["a.md", "---\ntags: #private\n---", 1],
    ["a.md", "---\nprivate: true\n---", 1],
    ["a.md", "---\nmeta: { visibility: private }\n---", 1],
    ["a.md", "---\ntags: [private\n---", 1],
    ["a.md", "---\nprivate: true\n", 1],
    ["a.md", "+++\nprivate = true\n+++", 1],
    ["a.md", "```\nnever closed\n#private", 1],
    ["a.txt", "A thought. #private/health", 1],
    ["x/Private/a.md", "text", 1],
    ["a.md", "---\nprivate: false\ntitle: private keys\n---\n[x](#private) #private-key", 0],
    ["a.md", "```js\n  #private = 1\n```\n`a #private`", 0],
    ["a.org", "* A private matter\n:PRIVATE: nil", 0],
  ])("%s with %j is withheld: %i", (path, text, count) => {
    const dir = folder({ [path]: text, "open.md": "" });
    const { files, withheld } = read(dir);
    expect([withheld.private, files.size]).toEqual([count, 2 - count]);
    expect(read(dir, { allowsPrivate: true }).files.size).toBe(2);
  });

  test("hidden notes are named only in the lists that the loader keeps to itself", () => {
    const dir = folder({
      "in/a.org": "[[id:shut1]] [[id:shut2]] [[file:shut3.md]]",
      "in/shut1.org": `${drawer("shut1")}#+filetags: private\n[[id:no]]`,
      "out/shut2.org": drawer("shut2"),
      "in/shut3.md": `password: ${noise(12)}`,
    });
    const { hiddenIds, paths, publicPaths, files, ...rest } = read(dir, { scope: ["in/"] });
    expect(JSON.stringify([rest, [...files.keys()]])).not.toContain("shut");
    expect(rest).toMatchObject({ brokenLinks: [], withheld: { private: 1, secret: 1 } });
    expect(hiddenIds).toEqual(expect.arrayContaining(["shut1", "shut2", "in/shut3.md"]));
    expect(read(dir, { scope: ["**/*.md"], allowsSecrets: true }).files.size).toBe(1);
  });

  test("links and hidden folders are passed over, and oddities are noticed", () => {
    const dir = folder({
      "a.org": drawer("a"),
      "b.org": drawer("a"),
      "c.md": Buffer.from([0xe9]),
      ".trash/d.md": "",
    });
    const outside = folder({ "e.md": "" });
    fs.symlinkSync(outside, join(dir, "linked"));
    fs.symlinkSync(join(outside, "e.md"), join(dir, "e.md"));
    const { notes, notices } = read(dir);
    expect(notes.map(({ id }) => id)).toEqual(["a", "b.org"]);
    expect(notices.join("\n")).toMatch(/c.md is not UTF-8.*\nb.org repeats the id "a"/);
  });

  test("a missing, empty, wholly hidden or oversized folder is refused by name", () => {
    const large = folder({ "a.md": "" });
    fs.truncateSync(join(large, "a.md"), limits.problem.bytes + 1);
    for (const dir of [join(large, "no"), folder(), folder({ "a.md": "#private" }), large]) {
      expect(() => read(dir)).toThrow(InputError);
      expect(() => read(dir)).toThrow(dir);
    }
  });
});
