import { expect, test } from "vitest";
import { fuzzy } from "./fuzzy.ts";

test("a fuzzy match prefers the name, its start, a part, and then the closest letters", () => {
  const names = ["sxtxoxp", "nonstop", "status", "stopped", "sxtop", "stop"];
  expect(fuzzy("Stop", names, String)).toEqual(["stop", "stopped", "nonstop", "sxtop", "sxtxoxp"]);
});
