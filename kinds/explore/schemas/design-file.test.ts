import * as fc from "fast-check";
import { describe, expect } from "vitest";
import { property, resaved, soup, yamlValue } from "../../../test/support/properties.ts";
import { readDesign, writeDesign } from "./design-file.ts";

describe("a design", () => {
  const keys = ["title", "evidence_for", "tests", "estimated_cost", "acceptance_criteria", "extra"];
  property(
    "is read or explained, whatever its values",
    [fc.constantFrom(...keys, "evidence_for:\n- claim: a\n  inference"), yamlValue],
    (key, each) => {
      const read = readDesign(`${key}: ${each}\n`);
      if (typeof read === "string") expect(read).toMatch(/^design\.yaml /);
      else expect(readDesign(writeDesign(read))).toEqual(read);
    },
    [["title", "null"]],
  );

  const text = soup(["a", ": ", "# ", "- ", "yes", "1.0", "\n", "  ", "---", "|"], 6)
    .map((each) => each.replaceAll("\0", "").trim())
    .filter(Boolean);
  const evidence = fc.record({ claim: text, source: text, quote: text, isInference: fc.boolean() });
  const some = (item) => fc.array(item, { maxLength: 2 });
  const proposal = fc.record({
    ...{ title: text, problem: text, hypothesis: text, prediction: text, falsifier: text },
    ...{ sketch: text, falsifierCommand: text, support: some(evidence), against: some(evidence) },
    criteria: some(fc.record({ criterion: text, measure: text })),
    cost: fc.record({ hours: fc.integer({ min: 1 }), other: text }),
    ...{ tests: some(text), dependencies: some(text), conflicts: some(text) },
    ...{ supersedes: some(text), alongside: some(text) },
  });
  property("is read back as it was written", [proposal], (given) => {
    const written = writeDesign(given);
    for (const saved of [written, ...resaved(written)]) expect(readDesign(saved)).toEqual(given);
  });
});
