import { expect, test } from "vitest";
import { textFile } from "../../../shared/base/files.ts";
import { scrub } from "./scrub.ts";

test("scrubbing removes hidden lines and seeds, and keeps the candidate's own", () => {
  const secrets = {
    hidden: new Map([
      ["check.py", textFile('import random\nwant = solve(xs, "k")\r\n')],
      ["answer", textFile("9241\n")],
    ]),
    known: [new Map([["solution.py", textFile("import random\n")]])],
    seeds: ["731"],
  };
  const output =
    'import random\n  want = solve(xs, "k")\n"want = solve(xs, \\"k\\")" seed=731 7310 0.731 9241';
  expect(scrub(output, secrets)).toBe(
    'import random\n  [hidden]\n"[hidden]" seed=[seed] 7310 0.731 [hidden]',
  );
});

test("scrubbing copes with a hidden file of very many lines", () => {
  const lines = Array.from({ length: 200_000 }, (_, n) => String(10_000 + (n % 90_000)));
  const hidden = new Map([["data", textFile(lines.join("\n"))]]);
  expect(scrub("got 12345 of 7", { hidden, known: [], seeds: [] })).toBe("got [hidden] of 7");
});
