import * as fc from "fast-check";
import { describe, expect } from "vitest";
import { property, soup } from "../../../test/support/properties.ts";
import { readPopcorn } from "./remote.ts";

const ending = fc.constantFrom("\n", "\r\n");

describe("a program's output", () => {
  const time = soup(["1", "0", ".", "e999", "Infinity", "-"], 3);
  property(
    "from popcorn has a finite, positive score or none",
    [time, ending],
    (text, end) => {
      for (const line of [`Geomean score on B200: ${text} s`, `⏱ ${text} ± 1 ms`]) {
        const { score = 1 } = readPopcorn(line + end);
        expect(score > 0 && Number.isFinite(score)).toBe(true);
      }
    },
    [["1e999", "\n"]],
  );
});
