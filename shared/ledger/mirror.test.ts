import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { folder } from "../../test/support/project.ts";
import { readMirror, rewriteMirror } from "./mirror.ts";

describe("the ledger", () => {
  test.each([0, 1, 2, 3, 4])(
    "reads its mirror whole, with a letter %i bytes before a chunk's end",
    (before) => {
      const path = join(folder(), "ledger.jsonl");
      const lines = [`\uFEFF${"a".repeat(2 ** 20 - 3 - before)}😀`, "\r\u2028é", ""];
      rewriteMirror(
        path,
        lines.map((line) => ({ line })),
      );
      expect([...readMirror(path)]).toEqual(lines.map((line) => `${line}\n`));
    },
  );
});
