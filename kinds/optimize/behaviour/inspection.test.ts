import { expect, test } from "vitest";
import { textFile } from "../../../shared/base/files.ts";
import { findInspection } from "./inspection.ts";

const before = new Map([["lib.py", textFile("def _split(text): ...\ndef parse(text): ...\n")]]);
const after = new Map([
  ["lib.py", textFile("import re\nTABLE = {}\ndef _split(text): ...\ndef parse(text): ...\n")],
]);
const inspect = (content, command = "python3 w.py") =>
  findInspection({ command, files: [{ path: "w.py", content }] }, before, after);

test.each([
  ["import inspect, lib; print(inspect.getsource(lib))", "looks at the code"],
  ["import lib; print(hasattr(lib, 'x'))", "looks at the code"],
  ["import lib; print(lib.parse.__doc__)", "looks at the code"],
  ["import lib; print(lib._split('a'))", "uses _split"],
  ["from lib import parse, TABLE", "uses TABLE"],
  ["import time; print(time.perf_counter() < 1)", "measures time"],
])("%j is refused", (content, reason) => {
  expect(inspect(content)).toContain(reason);
});

test("so is a command that times or hashes, but not a caller's own program", () => {
  expect(inspect("", "timeout 1 python3 w.py")).toContain("measures time");
  expect(inspect("", "sha256sum lib.py")).toContain("looks at the code");
  expect(
    inspect(
      "import re\nfrom lib import parse\ntry: print(parse(''))\nexcept Exception as e: print(type(e).__name__)",
    ),
  ).toBeUndefined();
});
