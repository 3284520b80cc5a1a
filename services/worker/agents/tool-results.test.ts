import { expect, test } from "vitest";
import { ToolResults } from "./tool-results.ts";

const long = (letter) => letter.repeat(25_000);

test("a long text that the model already has is sent again only if it asks twice", () => {
  const results = new ToolResults(`Your file: ${long("a")}`);
  const [inPrompt, fresh, short] = results.add([long("a"), long("b"), "ok"]);
  expect([inPrompt, fresh, short]).toEqual([
    expect.stringContaining("already given"),
    long("b"),
    "ok",
  ]);
  expect(results.add([long("b"), long("a"), "ok"])).toEqual([inPrompt, long("a"), "ok"]);
});

test("old results go together once there are enough of them, and can then be asked for again", () => {
  const results = new ToolResults("");
  const dropped = [..."abcdefg"].map((letter) => {
    results.add([long(letter)]);
    return [...results.takeStale()].map((text) => text[0]).join("");
  });
  expect(dropped).toEqual(["", "", "", "", "", "abc", ""]);
  expect(results.add([long("a")])).toEqual([long("a")]);
});
