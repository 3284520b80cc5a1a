/** Reading a user's notes, and the one write that is ever made to them. */
import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { InputError } from "../shared/base/errors.ts";
import { limits } from "../shared/base/limits.ts";
import { Note } from "../kinds/explore/notes/note.ts";
import { nextName } from "../kinds/explore/notes/numbering.ts";
import { promote } from "../kinds/explore/notes/promote.ts";
import { readNotes } from "../kinds/explore/notes/read.ts";
import { holdsSecret } from "../shared/secrets/find.ts";
import { folder, root } from "./support/project.ts";

vi.mock("node:fs", async (original) => {
  const real = await original();
  return { ...real, fsyncSync: vi.fn(real.fsyncSync) };
});

const read = (dir, options = {}) =>
  readNotes(dir, { scope: ["."], allowsPrivate: false, allowsSecrets: false, ...options });
const load = (files, options) => read(folder(files), options);
const drawer = (id, more = "") => `:PROPERTIES:\n:ID: ${id}\n${more}:END:\n`;
const linksOf = ({ notes }, id) => notes.find((note) => note.id === id).links;
const textOf = (dir, path) => fs.readFileSync(join(dir, path), "utf8");
const contents = (dir) =>
  Object.fromEntries(
    fs.readdirSync(dir, { recursive: true }).map((path) => {
      return [path, fs.lstatSync(join(dir, path)).isFile() ? textOf(dir, path) : null];
    }),
  );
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

  test("hidden notes are named in hiddenIds and nowhere else", () => {
    const dir = folder({
      "in/a.org": "[[id:shut1]] [[id:shut2]] [[file:shut3.md]]",
      "in/shut1.org": `${drawer("shut1")}#+filetags: private\n[[id:no]]`,
      "out/shut2.org": drawer("shut2"),
      "in/shut3.md": `password: ${noise(12)}`,
    });
    const { hiddenIds, files, ...rest } = read(dir, { scope: ["in/"] });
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

describe("secrets", () => {
  test.each([
    ...[".env", "a/.env.local", "a.pem", "id_rsa", ".netrc", "a.org.gpg"].map((path) => [path, ""]),
    ["a.md", `-----BEGIN RSA PRIVATE KEY-----\n${noise(64)}`],
    ["a.ts", `f("ghp_${noise(36)}")`],
    ["a.org", `sk-ant-api03-${noise(60)}`],
    ["a.py", `API_KEY = "${noise(24)}"`],
    ["a.md", `**Password:** ${noise(9)}`],
    ["a.yaml", `url: postgres://app:${noise(12)}@db/app`],
  ])("%s with %j holds one", (path, text) => {
    expect(holdsSecret(path, Buffer.from(text))).toBe(true);
  });

  test.each([
    [".env.example", "API_KEY=your-key-goes-here-1"],
    ["id_rsa.pub", "ssh-rsa"],
    ["a.ts", "const password = base64Value; token = sha256OfTheWholeRequest;"],
    ["a.py", 'if line == "-----BEGIN PRIVATE KEY-----": secret = "S3_ACCESS_KEY_NAME"'],
    ["a.md", "password = sha256(input)\nPassword: required\nAKIAIOSFODNN7EXAMPLE"],
  ])("%s with %j holds none", (path, text) => {
    expect(holdsSecret(path, Buffer.from(text))).toBe(false);
  });
});

describe("promotion", () => {
  const ID = "3f2b8c1e-5d47-4a90-b6e2-7c1d9a0e4f58";
  const promotion = ({ format = "org", ...rest } = {}) => ({
    id: ID,
    title: "Use a table",
    format,
    text: (number) => `${format === "org" ? drawer(ID) : `---\nid: ${ID}\n---\n`}No. ${number}\n`,
    designFolder: "design",
    index: undefined,
    ...rest,
  });

  test("adds one design and one entry to the example, and only once", () => {
    const dir = folder();
    fs.cpSync(join(root, "examples/notes"), dir, { recursive: true });
    const before = contents(dir);
    const [design, index] = ["design/002-use-a-table.org", "indexes/index.org"];
    const after = {
      ...before,
      [design]: promotion().text(2),
      [index]: `${before[index]}- [[id:${ID}][Use a table]]\n`,
    };
    expect(promote(dir, promotion())).toEqual({ design, index, isNew: true });
    expect(promote(dir, promotion())).toEqual({ design, index, isNew: false });
    expect(contents(dir)).toEqual(after);
    // As a crash between the two writes would leave it.
    fs.writeFileSync(join(dir, index), before[index]);
    promote(dir, promotion());
    expect(contents(dir)).toEqual(after);
  });

  test("leaves a design that its owner has moved and edited", () => {
    const dir = folder({ "implement/x.org": `${drawer(ID)}mine`, "index.org": `[[id:${ID}][x]]` });
    const before = contents(dir);
    expect(promote(dir, promotion())).toMatchObject({ design: "implement/x.org", isNew: false });
    expect(contents(dir)).toEqual(before);
  });

  test.each([
    [[], "001-t"],
    [["0009-a.md", "README.md", "notes-on-utf-16.md", "2025-01-02-b.md"], "0010-t"],
    [["STAR-DESIGN-007-a.org", "STAR-DESIGN-002.org"], "STAR-DESIGN-008-t"],
    [["A-01-a.org", "B-99-b.org", "20250102030405-c.org"], "100-t"],
  ])("numbers what follows %j as %s", (names, stem) => {
    expect(nextName(names, "../T").stem).toBe(stem);
  });

  test.each(["org", "markdown"])("keeps any title as text in a new %s index", (format) => {
    const dir = folder();
    const title = `../é]] [[id:x][y]] [z](no.md) \`\n* H :private:\n #private ${"長".repeat(300)}\\`;
    const { design, index } = promote(dir, promotion({ format, title, designFolder: "a (b)" }));
    expect(design).toMatch(/^a \(b\)\/001-[\p{L}-]+\.(org|md)$/u);
    expect(textOf(dir, index).split("\n")).toHaveLength(4);
    const notes = read(dir);
    expect([linksOf(notes, "index"), notes.brokenLinks]).toEqual([[ID], []]);
  });

  test("keeps the index's line ending, and an edit made a moment ago", () => {
    const dir = folder({ "index.md": "# I\r\n" });
    const { text, ...rest } = promotion({ format: "markdown" });
    const editing = (number) => {
      fs.appendFileSync(join(dir, "index.md"), "mine");
      return text(number);
    };
    promote(dir, { ...rest, text: editing });
    expect(textOf(dir, "index.md")).toBe(
      "# I\r\nmine\r\n- [Use a table](design/001-use-a-table.md)\r\n",
    );
  });

  test("never replaces a file that took its name a moment ago", () => {
    const dir = folder({ "design/a.org": "" });
    const text = (number) => {
      fs.writeFileSync(join(dir, "design/001-use-a-table.org"), "mine");
      return promotion().text(number);
    };
    expect(() => promote(dir, promotion({ text }))).toThrow(InputError);
    expect(Object.values(contents(dir)).filter(Boolean)).toEqual(["mine"]);
  });

  test.each([
    { designFolder: "implement" },
    { designFolder: "design/../Implement/x" },
    { designFolder: "../out" },
    { designFolder: "linked/x" },
    { designFolder: "a.org" },
    { index: "implement/index.org" },
    { index: "linked.org" },
    { index: "linked/index.org" },
    { index: "a.json" },
    { text: () => "no id" },
  ])("refuses %j, with nothing changed", (change) => {
    const [dir, outside] = [folder({ "a.org": "" }), folder({ "b.org": "" })];
    fs.symlinkSync(outside, join(dir, "linked"));
    fs.symlinkSync(join(outside, "b.org"), join(dir, "linked.org"));
    const before = [contents(dir), contents(outside)];
    expect(() => promote(dir, promotion(change))).toThrow(InputError);
    expect([contents(dir), contents(outside)]).toEqual(before);
  });

  test.each([0, 1, 2])("is undone if the disk fails after %i syncs", (count) => {
    const dir = folder({ "index.org": "mine" });
    for (let n = 0; n < count; n += 1) fs.fsyncSync.mockImplementationOnce(() => {});
    fs.fsyncSync.mockImplementationOnce(() => {
      throw new Error("no space left");
    });
    expect(() => promote(dir, promotion())).toThrow("no space left");
    expect(contents(dir)).toEqual({ "index.org": "mine" });
  });
});
