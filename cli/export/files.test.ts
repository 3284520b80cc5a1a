/** An export holds the champion's change and nothing else, and loses nothing of the user's. */

import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { folder } from "../../test/support/project.ts";
import { exportFiles } from "./files.ts";

/** Texts here stand for bytes, one for each character. */
const bytesOf = (text) => Buffer.from(text, "latin1");
const tree = (texts) =>
  new Map(
    Object.entries(texts).map(([path, text]) => [path, { mode: "file", bytes: bytesOf(text) }]),
  );
const changeOf = (before, after) => ({ before: tree(before), after: tree(after) });
const onDisk = (texts) =>
  folder(Object.fromEntries([...tree(texts)].map(([path, { bytes }]) => [path, bytes])));
const read = (dir, path) => fs.readFileSync(join(dir, path), "latin1");

/** Every file's text, and null for each folder. */
const contents = (dir) =>
  Object.fromEntries(
    fs
      .readdirSync(dir, { recursive: true })
      .map((path) => [path, fs.statSync(join(dir, path)).isFile() ? read(dir, path) : null]),
  );

describe("files", () => {
  const BEFORE = { edited: "1", same: "1", "old/gone": "1" };
  const CHANGE = changeOf(BEFORE, { edited: "2", same: "1", "new/added": "2" });
  const AFTER = { edited: "2", same: "1", new: null, "new/added": "2" };
  const inPlace = (home, change = CHANGE, earlier = []) =>
    exportFiles(change, { home, earlier }, home);

  test("in place, the folder becomes the champion, and a second export changes nothing", () => {
    const home = onDisk(BEFORE);
    expect(inPlace(home)).toEqual({
      written: [join(home, "edited"), join(home, "new/added")],
      removed: [join(home, "old/gone")],
      notes: [],
    });
    inPlace(home);
    expect(contents(home)).toEqual(AFTER);
  });

  test.each([
    ["edited a file that it changes", "edited", "mine"],
    ["deleted a file that it changes", "edited", null],
    ["edited a file that it deletes", "old/gone", "mine"],
    ["created a file that it adds", "new/added", "mine"],
  ])("nothing is written if the user has %s", (_, path, text) => {
    const home = onDisk({ ...BEFORE, [path]: text ?? "" });
    if (text === null) fs.rmSync(join(home, path));
    const was = contents(home);
    expect(() => inPlace(home)).toThrow(`would undo what changed in ${path} since`);
    expect(contents(home)).toEqual(was);
  });

  test("a later edit to a file that the champion left alone is kept, and named", () => {
    const home = onDisk({ ...BEFORE, same: "mine" });
    expect(inPlace(home).notes).toEqual([expect.stringContaining("later changes to same")]);
    expect(contents(home)).toEqual({ ...AFTER, same: "mine" });
  });

  test("a copy of the project, or one that has moved, is guarded too", () => {
    const copy = onDisk({ ...BEFORE, edited: "mine" });
    const origin = { home: join(folder(), "moved"), earlier: [] };
    expect(() => exportFiles(CHANGE, origin, copy)).toThrow("would undo");
    const lone = changeOf({ edited: "1" }, { edited: "2" });
    expect(() => exportFiles(lone, origin, join(copy, "edited"))).toThrow("would undo");
  });

  test("a lone file replaces another name outside the project, but none inside it", () => {
    const [home, elsewhere] = [onDisk({ a: "1", b: "mine" }), onDisk({ best: "older" })];
    const to = (target) =>
      exportFiles(changeOf({ a: "1" }, { a: "2" }), { home, earlier: [] }, target);
    expect(() => to(join(home, "b"))).toThrow("would undo what changed in b");
    to(join(elsewhere, "best"));
    to(join(home, "a"));
    expect([contents(home), contents(elsewhere)]).toEqual([{ a: "2", b: "mine" }, { best: "2" }]);
  });

  test("an earlier champion that was exported is replaced whole", () => {
    const first = { edited: "first", same: "first", extra: "first" };
    const home = onDisk({ ...BEFORE, ...first });
    inPlace(home, CHANGE, [tree(first)]);
    expect(contents(home)).toEqual(AFTER);
  });

  test.each([
    ["a folder", { "new/added/mine": "" }],
    ["a file", { new: "mine" }],
  ])("when %s of the user's is in the way, what was done is undone", (_, obstacle) => {
    const home = onDisk({ ...BEFORE, ...obstacle });
    const was = contents(home);
    expect(() => inPlace(home)).toThrow(join(home, "new"));
    expect(contents(home)).toEqual(was);
  });

  test("a file may become a folder, and a folder a file", () => {
    const home = onDisk({ a: "1", "b/c": "1" });
    inPlace(home, changeOf({ a: "1", "b/c": "1" }, { "a/c": "2", b: "2" }));
    expect(contents(home)).toEqual({ a: null, "a/c": "2", b: "2" });
  });

  test("permissions stay the user's, but for the champion's change to them", () => {
    const home = onDisk({ a: "1", b: "1" });
    fs.chmodSync(join(home, "a"), 0o600);
    fs.chmodSync(join(home, "b"), 0o640);
    const change = changeOf({ a: "1", b: "1" }, { a: "2", b: "1" });
    change.after.get("b").mode = "executable";
    inPlace(home, change);
    expect(["a", "b"].map((path) => fs.statSync(join(home, path)).mode & 0o777)).toEqual([
      0o600, 0o750,
    ]);
  });

  test("a link inside the project is written through, and one that leaves it is refused", () => {
    const [home, outside] = [onDisk({ real: "1" }), onDisk({ a: "1" })];
    fs.symlinkSync("real", join(home, "link"));
    fs.symlinkSync(outside, join(home, "out"));
    inPlace(home, changeOf({ link: "1" }, { link: "2" }));
    expect([fs.readlinkSync(join(home, "link")), read(home, "real")]).toEqual(["real", "2"]);
    expect(() => inPlace(home, changeOf({ "out/a": "1" }, { "out/a": "2" }))).toThrow("out/a");
    expect(contents(outside)).toEqual({ a: "1" });
  });
});
