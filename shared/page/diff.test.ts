import { expect, test } from "vitest";
import { textFile } from "../base/files.ts";
import { blobReader, toTree } from "../base/trees.ts";
import { renderDiff } from "./diff.ts";

test("a diff shows hidden characters, and says what it leaves out", () => {
  const tree = (files) =>
    toTree(new Map(Object.entries(files).map(([path, text]) => [path, textFile(text)])));
  const [before, after] = [
    tree({ gone: "x\n" }),
    tree({ a: "ok \u202e\n", b: "\0", c: "y\n".repeat(900) }),
  ];
  const diff = (chars) =>
    renderDiff(before.hash, after.hash, blobReader([...before.blobs, ...after.blobs]), chars)
      .markup;
  expect(diff(9_000)).toMatch(/\+ok \\u\{202e\}.*binary.*rewritten.*file → absent.*-x/s);
  expect(diff(500)).toMatch(/characters cut.*Not shown: 1 more changed file/s);
});
