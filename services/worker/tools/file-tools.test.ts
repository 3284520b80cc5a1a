/** A coder's tools change what the coder asked for, and no other byte of a file. */
import { describe, expect, test } from "vitest";
import { Worktree } from "../attempt/worktree.ts";
import { fileTools } from "./file-tools.ts";

const latin1 = (text) => Buffer.from(text, "latin1");

function worktreeOf(content) {
  const context = { scope: { include: ["a"], exclude: [], ignores: [] }, resources: {}, forms: [] };
  const from = new Map([["a", { mode: "executable", bytes: Buffer.from(content) }]]);
  const layers = [{ files: from, mtimeMs: 0 }];
  const worktree = new Worktree({ context, from, layers, readOnly: [], setup: new Map() });
  const attempt = { worktree, lease: { context } };
  return {
    worktree,
    use: (name, input) =>
      fileTools.find((tool) => tool.name === name).use({ attempt }, { path: "a", ...input }),
    file: async () => (await worktree.candidate()).get("a"),
  };
}

describe("edit_file", () => {
  test.each([
    ["Latin-1", latin1("caf\xe9\nx = 1\n"), "x = 1", "x = 2", latin1("caf\xe9\nx = 2\n")],
    ["Latin-1, on its own letters", latin1("\xe9 1\n"), "é 1", "é ü", latin1("\xe9 \xfc\n")],
    ["Shift JIS", latin1("\x93\xfa\x85\nx\n"), "x", "y", latin1("\x93\xfa\x85\ny\n")],
    ["a NUL", "\0x\n", "x", "y", "\0y\n"],
    ["a byte order mark", "\uFEFFx\n", "x", "é", "\uFEFFé\n"],
    ["LF lines after a CRLF one", "a\r\nb\nc\n", "b", "b\nnew", "a\r\nb\nnew\nc\n"],
    [
      "mixed lines that it quotes",
      "a\r\nb\nc\r\nd\n",
      "a\nb\nc\nd",
      "a\nb\nC\nd",
      "a\r\nb\nC\r\nd\n",
    ],
    ["trailing spaces that it quotes", "a  \nb\n", "a\nb\n", "a\nc\n", "a  \nc\n"],
    ["CRLF with no last ending", "a\r\nb", "b", "b\nc", "a\r\nb\r\nc"],
  ])("keeps %s", async (_, before, search, replace, after) => {
    const { use, file } = worktreeOf(before);
    await use("edit_file", { edits: [{ search, replace }] });
    expect(await file()).toEqual({ mode: "executable", bytes: Buffer.from(after) });
  });
});

describe("write_file", () => {
  test.each([
    ["Latin-1", latin1("caf\xe9\nx\n"), "café\ny\n", latin1("caf\xe9\ny\n")],
    ["CRLF and a byte order mark", "\uFEFFa\r\nb\r\n", "a\nc\nd\n", "\uFEFFa\r\nc\r\nd\r\n"],
    ["mixed endings", "a\r\nb\nc\r\nd\n", "a\nb\nC\nd\n", "a\r\nb\nC\r\nd\n"],
  ])("keeps %s", async (_, before, content, after) => {
    const { use, file } = worktreeOf(before);
    await use("write_file", { content });
    expect(await file()).toEqual({ mode: "executable", bytes: Buffer.from(after) });
  });

  test.each([
    [latin1("caf\xe9\n"), "caf\uFFFD\n", "is not UTF-8"],
    [Buffer.from("\uFEFFx\n", "utf16le"), "y\n", "UTF-16"],
  ])("refuses what it could not write back as %j was", async (before, content, words) => {
    const { use, file } = worktreeOf(before);
    expect(await use("write_file", { content })).toContain(words);
    expect((await file()).bytes).toEqual(before);
  });
});

test("Latin-1 is read and searched as its letters", async () => {
  const { use } = worktreeOf(latin1("caf\xe9\n"));
  expect(await use("read_file", {})).toContain("café");
  expect(await use("search_files", { query: "É" })).toContain("a:1: café");
});

test("a candidate is refused if the agent's own editor lost bytes", async () => {
  const { worktree } = worktreeOf(latin1("caf\xe9\nx\n"));
  await worktree.apply([["a", "caf\uFFFD\ny\n"]]);
  expect((await worktree.candidate()).refused).toContain("a is not UTF-8");
});
