import stringWidth from "string-width";
import { expect, test } from "vitest";
import { wrap } from "./cells.ts";

test.each([8, 20, 40])("wrapping to %i columns loses nothing and overruns no row", (columns) => {
  for (const text of [
    `run       ${"x".repeat(90)}`,
    "★ #3 漢字のテキスト 🙂🙂 é and then some more words, to make it long".repeat(2),
  ]) {
    const rows = wrap(text, columns);
    expect(Math.max(...rows.map(stringWidth))).toBeLessThanOrEqual(columns);
    expect(rows.join("").replaceAll(" ", "")).toBe(text.replaceAll(" ", ""));
  }
});
