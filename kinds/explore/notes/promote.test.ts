/** The one write that is ever made to a user's notes. */
import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { InputError } from "../../../shared/base/errors.ts";
import { folder, root } from "../../../test/support/project.ts";
import { nextName } from "./numbering.ts";
import { promote } from "./promote.ts";
import { readNotes } from "./read.ts";

vi.mock("node:fs", async (original) => {
  const real = await original();
  return { ...real, fsyncSync: vi.fn(real.fsyncSync) };
});

const read = (dir, options = {}) =>
  readNotes(dir, { scope: ["."], allowsPrivate: false, allowsSecrets: false, ...options });

const drawer = (id, more = "") => `:PROPERTIES:\n:ID: ${id}\n${more}:END:\n`;
const linksOf = ({ notes }, id) => notes.find((note) => note.id === id).links;
const textOf = (dir, path) => fs.readFileSync(join(dir, path), "utf8");
const contents = (dir) =>
  Object.fromEntries(
    fs.readdirSync(dir, { recursive: true }).map((path) => {
      return [path, fs.lstatSync(join(dir, path)).isFile() ? textOf(dir, path) : null];
    }),
  );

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
