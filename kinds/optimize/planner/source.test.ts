import { expect, test } from "vitest";
import { textFile } from "../../../shared/base/files.ts";
import { showSource } from "./source.ts";

const linesOf = (word) => Array.from({ length: 600 }, (_, index) => `${word} ${index}\n`).join("");
const filesOf = (large, small) =>
  new Map([
    ["large", textFile(large)],
    ["small", textFile(small)],
  ]);
const baseline = filesOf(linesOf("line"), "old");

test("a large file stays as it was in the cached part, and its changes follow", () => {
  const edited = filesOf(linesOf("line").replace("line 300\n", "edited\n"), "new");
  const { original, current } = showSource(edited, 60_000, baseline);
  expect(original).toBe(showSource(baseline, 60_000, baseline).original);
  expect(original).toContain("line 300\n");
  expect(current).toMatch(
    /"large" is as above, with these changes:.* line 299\n-line 300\n\+edited\n.*"small"\n`+\nnew/s,
  );
  expect(original + current).not.toContain("old");
});

test("one that has been rewritten is shown only as it now is", () => {
  const { original, current } = showSource(filesOf(linesOf("other"), "old"), 60_000, baseline);
  expect([original, current]).toEqual(["", expect.stringContaining(linesOf("other"))]);
});
