import { expect, test } from "vitest";
import { agrees, isBinding } from "./agree.ts";

const float = (number) => ({ type: "float", number: String(number) });
const int = (number) => ({ type: "int", number: String(number) });
const list = (...items) => ({ type: "list", items });
const object = (fields) => ({ type: "Version", fields: Object.entries(fields) });
const raising = (...types) => ({ error: { types, message: types.join(), isAccident: false } });
const calling = (...args) => ({ file: "f.py", name: "f", form: "call", args, keywords: [] });

test.each([
  ["a float's last digits", float(0.3), float(0.30000000000000004), true],
  ["single precision", float(0.1), float(Math.fround(0.1)), false],
  ["zero for a small value", float(1e-13), float(0), false],
  ["NaN for NaN", float("NaN"), float("NaN"), true],
  ["NaN for a number", float(1), float("NaN"), false],
  ["infinity for a large number", float(1e308), float("Infinity"), false],
  ["a large whole number, off by one", int(10n ** 20n), int(10n ** 20n + 1n), false],
  ["a float for a whole number", int(2), float(2), false],
  ["a float's zero for a sum of nothing", int(0), float(0), true],
  ["a lost attribute", object({ parts: list() }), object({}), false],
  [
    "None for an attribute's list",
    object({ parts: list() }),
    object({ parts: { type: "None" } }),
    false,
  ],
  ["fewer items", list(int(1), int(2)), list(int(1)), false],
  ["another order", list(int(1), int(2)), list(int(2), int(1)), false],
  ["a new attribute", object({ major: int(1) }), object({ major: int(1), cache: list() }), true],
  ["another attribute's value", object({ major: int(1) }), object({ major: int(2) }), false],
])("%s", (_, expected, given, isAgreed) => {
  expect(agrees(calling(), { result: expected }, { result: given })).toBe(isAgreed);
});

test("a sum that cancels may keep the rounding of its terms", () => {
  const answers = [{ result: float(0) }, { result: float(5.5e-17) }];
  expect(agrees(calling(list(float(0.1), float(0.2), float(-0.3))), ...answers)).toBe(true);
  expect(agrees(calling(float(0.3)), ...answers)).toBe(false);
});

test("an error may change its words or become a subclass, and no more", () => {
  const expected = raising("ValueError", "Exception");
  expect(agrees(calling(), expected, raising("BadVersion", "ValueError"))).toBe(true);
  expect(agrees(calling(), expected, raising("KeyError", "Exception"))).toBe(false);
  expect(agrees(calling(), expected, { result: int(1) })).toBe(false);
  expect(agrees(calling(), { result: int(1) }, expected)).toBe(false);
});

test.each([
  [{ printed: "DEBUG" }, false],
  [{ changed: list() }, false],
  [{ shares: "earlier result" }, false],
  [{ lacking: "timeout" }, false],
  [{ lacking: "crash" }, false],
  [{ lacking: "effects" }, false],
  [{ lacking: "budget" }, true],
])("the same result with %j agrees: %s", (more, isAgreed) => {
  expect(agrees(calling(), { result: list() }, { result: list(), ...more })).toBe(isAgreed);
});

test("an accident, a random answer or none makes no demand", () => {
  const accident = { error: { types: ["IndexError"], message: "", isAccident: true } };
  const answers = [accident, { isRandom: true }, { lacking: "timeout" }, raising("ValueError")];
  expect(answers.map(isBinding)).toEqual([false, false, false, true]);
});

test("a logged traceback may name other lines", () => {
  const logged = (line) => ({
    printed: `skipping\nTraceback:\n  File "f.py", line ${line}, in f\n    int(x)\nValueError\n`,
  });
  expect(agrees(calling(), logged(11), logged(8))).toBe(true);
});
