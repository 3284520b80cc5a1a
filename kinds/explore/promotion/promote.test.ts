/** The one write that is ever made to a user's notes. */
import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { InputError } from "../../../shared/base/errors.ts";
import { textFile } from "../../../shared/base/files.ts";
import { folder } from "../../../test/support/project.ts";
import { promote } from "./promote.ts";

vi.mock("node:fs", async (original) => {
  const real = await original();
  return { ...real, fsyncSync: vi.fn(real.fsyncSync) };
});

const contents = (dir) =>
  Object.fromEntries(
    fs.readdirSync(dir, { recursive: true }).flatMap((path) => {
      const isFile = fs.lstatSync(join(dir, path)).isFile();
      return isFile ? [[path, fs.readFileSync(join(dir, path), "utf8")]] : [];
    }),
  );

describe("promotion", () => {
  const [NOTE, ENTRY] = ["From run 1.\n", "- [T](design/1-t.md)\n"];
  const promotion = ({ path = "design/1-t.md", ...rest } = {}) => ({
    ...{ id: "3f2b8c1e", mark: "From run 1", index: "index.md" },
    pathAmong: () => path,
    filesAt: (at) =>
      new Map([
        [at, textFile(NOTE)],
        [at.replace(/\.md$/, "/work/t.sh"), { ...textFile("true"), mode: "executable" }],
      ]),
    indexWith: (_, text = "") => text + ENTRY,
    ...rest,
  });

  test("adds the note, its files and an entry once, and finishes what a crash left", () => {
    const dir = folder({ "index.md": "# I\n" });
    fs.chmodSync(join(dir, "index.md"), 0o600);
    const after = {
      "index.md": `# I\n${ENTRY}`,
      "design/1-t.md": NOTE,
      "design/1-t/work/t.sh": "true",
    };
    expect(promote(dir, promotion())).toMatchObject({ design: "design/1-t.md", isNew: true });
    expect(promote(dir, promotion({ path: "design/2-t.md" })).isNew).toBe(false);
    expect(contents(dir)).toEqual(after);
    expect(fs.statSync(join(dir, "index.md")).mode & 0o777).toBe(0o600);
    expect(fs.statSync(join(dir, "design/1-t/work/t.sh")).mode & 0o100).toBe(0o100);
    fs.writeFileSync(join(dir, "index.md"), "# I\n");
    fs.rmSync(join(dir, "design/1-t"), { recursive: true });
    promote(dir, promotion());
    expect(contents(dir)).toEqual(after);
  });

  test("leaves a design that its owner has moved and edited", () => {
    const before = { "implement/x.md": `${NOTE}mine`, "index.md": "[[x]]" };
    const dir = folder(before);
    expect(promote(dir, promotion())).toMatchObject({ design: "implement/x.md", isNew: false });
    expect(contents(dir)).toEqual(before);
  });

  test.each(["index.md", "design/1-t.md"])("keeps what was written to %s a moment ago", (path) => {
    const dir = folder({ "index.md": "", "design/a.md": "" });
    const indexWith = () => {
      fs.writeFileSync(join(dir, path), "mine");
      return ENTRY;
    };
    expect(() => promote(dir, promotion({ indexWith }))).toThrow(InputError);
    expect(contents(dir)).toEqual({ "index.md": "", "design/a.md": "", [path]: "mine" });
  });

  test.each([
    { path: "implement/t.md" },
    { path: "design/../Implement/x/t.md" },
    { path: "../out/t.md" },
    { path: "linked/x/t.md" },
    { path: "a.org/t.md" },
    { index: "implement/index.org" },
    { index: "linked.org" },
    { index: "linked/index.org" },
    { index: "a.json" },
  ])("refuses %j, with nothing changed", (change) => {
    const [dir, outside] = [folder({ "a.org": "" }), folder({ "b.org": "" })];
    fs.symlinkSync(outside, join(dir, "linked"));
    fs.symlinkSync(join(outside, "b.org"), join(dir, "linked.org"));
    const before = [contents(dir), contents(outside)];
    expect(() => promote(dir, promotion(change))).toThrow(InputError);
    expect([contents(dir), contents(outside)]).toEqual(before);
  });

  test.each([0, 1, 2, 3, 4, 5])("is undone if the disk fails after %i syncs", (count) => {
    const dir = folder({ "index.md": "mine" });
    for (let n = 0; n < count; n += 1) fs.fsyncSync.mockImplementationOnce(() => {});
    fs.fsyncSync.mockImplementationOnce(() => {
      throw new Error("no space left");
    });
    expect(() => promote(dir, promotion())).toThrow("no space left");
    expect([fs.readdirSync(dir), contents(dir)]).toEqual([["index.md"], { "index.md": "mine" }]);
  });
});
