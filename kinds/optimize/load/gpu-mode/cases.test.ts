import * as fc from "fast-check";
import { describe, expect } from "vitest";
import { Source } from "../../../../shared/config/source.ts";
import { property } from "../../../../test/support/properties.ts";
import { readCases } from "./cases.ts";

const sourceOf = (text) => new Source("a.yaml", text);

describe("a GPU MODE case", () => {
  const printed = (plain) => {
    const text = `tests:\n- a: ${plain}\n`;
    return readCases(sourceOf(text), text).tests[0].get("a");
  };

  property("has a whole number in any base, with every digit", [fc.bigInt({ min: 1n })], (size) => {
    const spellings = [
      `${size}`,
      `0x${size.toString(16)}`,
      `0${size.toString(8)}`,
      `0b_${size.toString(2)}`,
    ];
    for (const sign of ["", "-"])
      for (const each of spellings) expect(printed(sign + each)).toBe(`${sign}${size}`);
  });

  property(
    "has a float as Python prints it",
    [fc.double()],
    (number) => {
      const sign = number < 0 || Object.is(number, -0) ? "-" : "";
      if (Number.isNaN(number)) return expect(printed(".nan")).toBe("nan");
      if (!Number.isFinite(number)) return expect(printed(`${sign}.inf`)).toBe(`${sign}inf`);
      const text = printed(sign + Math.abs(number).toExponential(17));
      expect(text).toMatch(/^-?(\d{1,16}\.\d+|\d(\.\d+)?e[-+]\d{2,3})$/);
      expect(Number(text)).toBe(number);
    },
    [[-0], [Number.NaN], [Number.NEGATIVE_INFINITY]],
  );
});
