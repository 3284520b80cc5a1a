/** An export holds the champion's change and nothing else, and loses nothing of the user's. */
import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { exportBranch } from "../cli/export/branch.ts";
import { exportFiles } from "../cli/export/files.ts";
import { exportPatch } from "../cli/export/patch.ts";
import { committed } from "./support/git.ts";
import { folder, pawl, project, run, scoring } from "./support/project.ts";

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

describe("a branch and a patch", () => {
  const repositoryOf = (root, git, rest) => ({
    root,
    prefix: "",
    commit: git("rev-parse", "HEAD").trim(),
    uncommitted: [],
    ...rest,
  });
  const utf16 = (text) => Buffer.from(`\uFEFF${text}`, "utf16le").toString("latin1");
  const rot13 = "tr a-z n-za-m";

  test.each([
    ["eol=crlf", "f text eol=crlf", {}, "a\r\n1\r\n", "a\n2\n"],
    ["autocrlf", "", { "core.autocrlf": "true", "core.safecrlf": "true" }, "a\r\n1\r\n", "a\n2\n"],
    ["mixed endings", "", {}, "a\r\nb\n1\r\n", "a\r\nb\n2\r\n"],
    ["a byte order mark and Latin-1", "", {}, "\xef\xbb\xbf\xe9\n1\n", "\xef\xbb\xbf\xe9\n2\n"],
    ["ident", "f ident", {}, "$Id: abc $\n1\n", "$Id$\n2\n"],
    [
      "a filter",
      "f filter=r",
      { "filter.r.clean": rot13, "filter.r.smudge": rot13 },
      "a\n1\n",
      "n\n2\n",
    ],
    ["an encoding", "f working-tree-encoding=UTF-16", {}, utf16("a\n1\n"), "a\n2\n"],
  ])("store a file with %s as git would", async (_, attributes, settings, text, blob) => {
    const root = onDisk({ ".gitattributes": attributes, "sub/f": text });
    const git = committed(root, settings);
    const repository = repositoryOf(root, git, { prefix: "sub/" });
    const patch = join(folder(), "p");
    const asBlob = git("show", "HEAD:sub/f");
    // A run sees the working tree's file, or the blob if it names a commit.
    for (const [name, seen] of Object.entries({ checkout: text, pinned: asBlob })) {
      const change = changeOf({ f: seen }, { f: seen.replace("1", "2") });
      exportBranch(change, repository, name, "Gain");
      expect(git("show", `${name}:sub/f`), name).toBe(blob);
      await exportPatch(change, { home: join(root, "sub"), repository }, patch);
      git("apply", "--check", "--cached", patch);
    }
    git("apply", patch);
    git("add", ".");
    expect(git("show", ":sub/f")).toBe(blob);
  });

  test.each(["* text=auto", "* text"])("leave CRLF that was committed before %s", (attributes) => {
    const root = onDisk({ f: "a\r\n1\r\n" });
    const git = committed(root);
    fs.writeFileSync(join(root, ".gitattributes"), attributes);
    exportBranch(
      changeOf({ f: "a\r\n1\r\n" }, { f: "a\r\n2\r\n" }),
      repositoryOf(root, git),
      "b",
      "",
    );
    expect(git("show", "b:f")).toBe("a\r\n2\r\n");
  });

  test("uncommitted work stays off the branch, even in a file that the champion changed", () => {
    const root = onDisk({ f: "top\n\n\n\n1\n", other: "" });
    const git = committed(root);
    const mine = { other: "mine", untracked: "mine" };
    const change = changeOf({ ...mine, f: "mine\n\n\n\n1\n" }, { ...mine, f: "mine\n\n\n\n2\n" });
    const uncommitted = ["f", "other", "untracked"];
    const { notes } = exportBranch(change, repositoryOf(root, git, { uncommitted }), "b", "Gain");
    expect(git("log", "--format=%s", "--name-status", "main..b")).toBe("Gain\n\nM\tf\n");
    expect(git("show", "b:f")).toBe("top\n\n\n\n2\n");
    expect(notes).toEqual([expect.stringContaining("f, other, untracked, which are not on")]);
  });

  test("an untracked file that the champion changed has a commit of its own", () => {
    const root = onDisk({ a: "" });
    const git = committed(root);
    exportBranch(changeOf({ f: "1" }, { f: "2" }), repositoryOf(root, git), "b", "Gain");
    expect([git("show", "b^:f"), git("show", "b:f")]).toEqual(["1", "2"]);
  });

  test("a link stays a link, and a mode that git was told to ignore stays as committed", () => {
    const root = onDisk({ real: "1" });
    fs.symlinkSync("real", join(root, "link"));
    const git = committed(root, { "core.fileMode": "false" });
    const change = changeOf({ link: "1" }, { link: "2" });
    for (const files of [change.before, change.after]) files.get("link").mode = "executable";
    exportBranch(change, repositoryOf(root, git), "b", "Gain");
    expect(git("diff", "--raw", "main", "b")).toMatch(/^:100644 100644 \w+ \w+ M\treal\n$/);
  });

  test("a patch does not replace the user's source", async () => {
    const home = onDisk({ f: "mine\n" });
    const exported = exportPatch(changeOf({ f: "1\n" }, { f: "2\n" }), { home }, join(home, "f"));
    await expect(exported).rejects.toThrow("not a patch");
    expect(read(home, "f")).toBe("mine\n");
  });

  test("a plain problem inside a repository gets a patch that applies there", async () => {
    const root = onDisk({ "sub/f": "1\n" });
    const git = committed(root);
    const patch = join(folder(), "p");
    await exportPatch(changeOf({ f: "1\n" }, { f: "2\n" }), { home: join(root, "sub") }, patch);
    git("-C", "sub", "apply", patch);
    expect(read(root, "sub/f")).toBe("2\n");
  });
});

test("the command guards a plain folder and knows earlier champions, and the run is private", async () => {
  const dir = project({ script: [scoring(7), scoring(5)] });
  // A folder that the user made is theirs to share, so the run's own must keep others out.
  fs.mkdirSync(join(dir, "runs"), { mode: 0o755 });
  const { json } = await run(dir);
  expect(fs.statSync(json.run_dir).mode & 0o777).toBe(0o700);
  const exportOver = async (text) => {
    fs.writeFileSync(join(dir, "problem/candidate.sh"), text);
    const { code } = await pawl(dir, ["champion", json.run_id, "--export", "problem"]);
    return [code, read(dir, "problem/candidate.sh")];
  };
  expect(await exportOver("mine")).toEqual([2, "mine"]);
  expect(await exportOver(scoring(7))).toEqual([0, scoring(5)]);
});
