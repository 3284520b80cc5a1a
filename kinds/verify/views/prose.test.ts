import { describe, expect, test } from "vitest";
import { checkProse, PROSE_RULES } from "./prose.ts";

describe("prose", () => {
  const labels = new Map(
    Object.entries({
      good: "checked",
      bad: "refuted",
      near: "approximate",
      given: "assumed",
      some: "existence_only",
      "still-open": "open",
    }),
  );

  test("gives what it cites, with the labels", () => {
    expect(checkProse("# Sums\n\nWe prove [[good]]. But [[bad]] is refuted.", labels)).toEqual({
      cited: [
        ["good", "checked"],
        ["bad", "refuted"],
      ],
    });
  });

  test.each([
    "[[good]] is verified; [[bad]] is **refuted**.",
    "[[bad]] does not hold and is refuted by $n = 1$.",
    "Eq. 9, i.e. [[bad]], is refuted.",
    "[[near]] holds approximately, to 0.1 percent.",
    "[[given]] is an assumption, and has not been proved.",
    "- [[some]] shows existence.\n- [[still-open]] remains open.",
  ])("accepts %j", (text) => expect(checkProse(text, labels)).toHaveProperty("cited"));

  test.each([
    ["", "at least one paragraph"],
    ["[[good]] holds.\n\nAll is well.", "cites no claim"],
    ["- [[good]] holds.\n- So does the rest.", "cites no claim"],
    ["[[goood]] holds.", 'Did you mean "good"?'],
    ["[[good]] and `[[bad]]` hold.", "outside code"],
    ["[[bad]] is a fine result.", 'must say "refuted"'],
    ["[[bad]] is fine. It is refuted.", 'must say "refuted"'],
    ["[[still-open]] is fine.", 'must say "open"'],
    ["[[bad]] is not refuted.", "not negate"],
    ["[[bad]] isn’t really refuted.", "not negate"],
    ["[[bad]] is not, in fact, refuted.", "not negate"],
    ["Nothing that we found in the run refutes [[bad]].", "not negate"],
    ["[[near]] is approximate and proved.", 'must not say "proved"'],
    ["[[near]] is approximate, and not only con*firm*\u200bed.", 'must not say "confirmed"'],
    ["[[bad]] was refuted, yet is correct.", 'must not say "correct"'],
    ["[[given]] is assumed. It is well established.", 'must not say "established"'],
    ["# All verified\n\n[[good]] holds.", "gives a verdict"],
    [`# ${"long ".repeat(20)}\n\n[[good]] holds.`, "too long"],
    ["# On [[bad]]\n\n[[good]] holds.", "must not cite"],
    ["[[good]] holds.\n\n```\nAll proved.\n```", "code block"],
    ["[[good]] ".repeat(3000), "Cut it"],
  ])("refuses case %#", (text, fault) => {
    expect(checkProse(text, labels).faults?.join("\n")).toContain(fault);
  });

  test("its rules name each word that is owed", () => {
    expect(PROSE_RULES).toContain(
      "refuted, unsupported, open, tested, assumed, conditional, approximate",
    );
  });
});
