import { expect, test } from "vitest";
import { fill } from "./template.ts";

test("placeholders are filled after splitting, and doubled braces are literal", () => {
  expect(
    fill(["{{a}}", "--in={candidate}", "{candidate}"], { candidate: ["a b", "{seed}"] }),
  ).toEqual(["{a}", "--in=a b {seed}", "a b", "{seed}"]);
});
