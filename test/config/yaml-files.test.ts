/** Properties of what reads the YAML files that users and agents write. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { ExploreFile } from "../../kinds/explore/load/schema.ts";
import { ProblemFile } from "../../kinds/optimize/load/problem-folder/schema.ts";
import { RunFile } from "../../kinds/optimize/load/schema.ts";
import { VerifyFile } from "../../kinds/verify/load/schema.ts";
import { ClaimsFile } from "../../kinds/verify/schemas/claims-file.ts";
import { flag, unquote } from "../../shared/config/schemas/fields.ts";
import { Source } from "../../shared/config/source.ts";
import { root } from "../support/project.ts";
import { property, unicode, unlessRefused, word, yamlValue } from "../support/properties.ts";

const sourceOf = (text) => new Source("a.yaml", text);
const parsed = (schema, text) => sourceOf(text).parse(schema, () => undefined);

describe("a YAML file", () => {
  /** For each key of a JSON Schema, what puts a value in its place. */
  const placesIn = ({ properties = {}, items, additionalProperties: any, anyOf = [] }) => [
    ...Object.entries({ ...properties, ...(any && { a: any }) }).flatMap(([key, inner]) =>
      [String, ...placesIn(inner)].map((put) => (each) => `{${key}: ${put(each)}}`),
    ),
    ...(items ? placesIn(items).map((put) => (each) => `[${put(each)}]`) : []),
    ...anyOf.flatMap(placesIn),
  ];
  const FILES = {
    ...{ optimize: RunFile, verify: VerifyFile, explore: ExploreFile },
    ...{ problem: ProblemFile, claims: ClaimsFile },
  };
  for (const [name, schema] of Object.entries(FILES)) {
    const published = JSON.parse(readFileSync(join(root, `schemas/${name}.schema.json`), "utf8"));
    const text = fc
      .tuple(fc.constantFrom(...placesIn(published)), yamlValue)
      .map(([put, each]) => put(each));
    property(
      `of ${name} is read, or is the user's fault, with any value at any key`,
      [text],
      async (each) => {
        using warn = vi.spyOn(process, "emitWarning");
        await unlessRefused(() => parsed(schema, each));
        expect(warn).not.toHaveBeenCalled();
      },
      [["{kind: {toString: 1}}"], ["{[1]: 2}"]],
    );
  }

  const claimWith = (data) =>
    `claims:\n- id: a\n  statement: a\n  check:\n    run: a\n    positive: 1\n    negatives: [2]\n    data: ${data}\n`;
  const dataOf = (data) => parsed(ClaimsFile, claimWith(data)).claims[0].check.data;

  property(
    "gives a check no null that it did not write",
    [yamlValue],
    async (data) => {
      const json = await unlessRefused(() => dataOf(data));
      if (json?.includes("null")) expect(data).toContain("null");
    },
    [["&a {a: *a}"], [".nan"], ["1e999"]],
  );

  const instance = fc.array(fc.oneof(fc.bigInt(), unicode), { minLength: 1 });
  property("gives a check every digit and letter of its data", [instance], (items) => {
    const spell = (each) => (typeof each === "bigint" ? `${each}` : JSON.stringify(each));
    const json = `[${items.map(spell).join(",")}]`;
    expect(dataOf(json)).toBe(json);
  });

  const finite = fc.double({ noNaN: true, noDefaultInfinity: true }).map((each) => each + 0);
  property("may quote a number, and no other text becomes one", [finite, word], (number, text) => {
    expect(unquote(` ${number} `)).toBe(number);
    for (const other of [text, `${number}${text}`, "", "0x10"]) expect(unquote(other)).toBe(other);
  });

  test.each([[["yes"]], [{ toString: 1 }]])("has %j taken for no switch", (each) => {
    expect(flag.safeParse(each).success).toBe(false);
  });
});
