import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { textFile } from "../../../shared/base/files.ts";
import { launcherExiting } from "../../../test/support/launcher.ts";
import { property, soup } from "../../../test/support/properties.ts";
import { readCheckResult } from "../checks/reading.ts";
import { execute as verifyStep } from "./steps.ts";

test.each([
  [[1, 1, 0, 1, 0, 1], "holds", undefined],
  [[0, 0, 1, 1, 1], "error", undefined],
  [[1, 1, 1], "holds", "positive"],
])("verify: with exit codes %j the check's result is %s", async (codes, result, control) => {
  const check = { command: ["check"], specimen: [], data: "1", positive: "1", negatives: ["0"] };
  const said = (files) =>
    JSON.stringify({
      result: files.get(".pawl/data.json").bytes.equals(textFile("1").bytes) ? "holds" : "fails",
      witness: "zero",
    });
  const stepInput = {
    problem: { trees: {} },
    name: "test",
    node: {},
    claims: [{ id: "c", check }],
  };
  const { outcome } = await verifyStep(stepInput, launcherExiting(codes, said));
  expect([outcome.reading.result, outcome.fault?.control]).toEqual([result, control]);
});

const ending = fc.constantFrom("\n", "\r\n");

describe("a program's output", () => {
  const JSON_PIECES = [
    '{"score":',
    "1",
    "e999",
    '"',
    "}",
    "null",
    "true",
    "[",
    "]",
    "NaN",
    ",",
    "-",
  ];

  property(
    "from a check refutes with its witness whole, and only if it exits 0",
    [soup(JSON_PIECES), fc.bigInt(), ending],
    (before, witness, end) => {
      const stdout = [before, `{"result": "fails", "witness": ${witness}}`, ""].join(end);
      const read = (code, text) =>
        readCheckResult({}, { ending: { kind: "exited", code }, stdout: text, stderr: "" });
      expect(read(0, stdout)).toMatchObject({ result: "fails", witness: `${witness}` });
      expect([read(1, stdout).result, read(0, before).result]).toEqual(["error", "error"]);
    },
  );
});
