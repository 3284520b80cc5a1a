import * as fc from "fast-check";
import { describe, expect } from "vitest";
import { property, soup, unlessRefused } from "../../test/support/properties.ts";
import { fill, placeholdersIn } from "../base/template.ts";
import { parseCommand } from "./command.ts";
import { Source } from "./source.ts";

const sourceOf = (text) => new Source("a.yaml", text);

describe("a command", () => {
  const argument = soup(["a", "$x", "*", "#", ";", "{", "}", "-", "="], 5).map((text) =>
    text.replaceAll("\0", ""),
  );
  const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
  const doubled = (text) => text.replace(/[{}]/g, "$&$&");

  property("keeps each quoted word whole", [fc.array(argument), argument], (words, seed) => {
    const line = ["run", ...words.map((each) => quoted(doubled(each))), "--seed={seed}"].join(" ");
    const split = parseCommand(sourceOf(""), [], line, ["seed"]);
    expect(split.flatMap(placeholdersIn)).toEqual(["seed"]);
    expect(fill(split, { seed })).toEqual(["run", ...words, `--seed=${seed}`]);
  });

  const line = soup(["a", " ", "''", "$'", "\\0", "{seed}", "{", "}", "{{", "#", "{a}"], 6);
  property(
    "is refused, or can be filled in and started",
    [line],
    async (text) => {
      const words = await unlessRefused(() => parseCommand(sourceOf(""), [], text, ["seed"]));
      if (!words) return;
      const argv = fill(words, { seed: "1" });
      expect(argv[0]).toBeTruthy();
      expect(argv.join()).not.toContain("\0");
    },
    [["''"], ["a $'\\0'"]],
  );
});
