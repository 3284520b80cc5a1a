/** Properties of what reads the files that users and agents write: configuration, designs and edits. */
import { readFileSync, writeFileSync } from "node:fs";
import { mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as fc from "fast-check";
import { afterAll, describe, expect, test, vi } from "vitest";
import { ExploreFile } from "../kinds/explore/load/schema.ts";
import { readDesign, writeDesign } from "../kinds/explore/schemas/design-file.ts";
import { refuse } from "../kinds/optimize/gate/refuse.ts";
import { readCases } from "../kinds/optimize/load/gpu-mode/cases.ts";
import { ProblemFile } from "../kinds/optimize/load/problem-folder/schema.ts";
import { RunFile } from "../kinds/optimize/load/schema.ts";
import { VerifyFile } from "../kinds/verify/load/schema.ts";
import { ClaimsFile } from "../kinds/verify/schemas/claims-file.ts";
import { applyAll } from "../services/worker/tools/replace.ts";
import { textFile } from "../shared/base/files.ts";
import { fill, placeholdersIn } from "../shared/base/template.ts";
import { parseCommand } from "../shared/config/command.ts";
import { flag, unquote } from "../shared/config/schemas/fields.ts";
import { loadScript } from "../shared/config/script.ts";
import { Source } from "../shared/config/source.ts";
import { root } from "./support/project.ts";
import {
  property,
  resaved,
  soup,
  unicode,
  unlessRefused,
  word,
  yamlValue,
} from "./support/properties.ts";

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

describe("a script", async () => {
  const dir = await mkdtempDisposable(join(tmpdir(), "pawl-test-"));
  afterAll(dir.remove);
  const movesOf = (text) => {
    writeFileSync(join(dir.path, "script.json"), text);
    const { blobs } = loadScript(join(dir.path, "script.json"), new Map([["a", textFile("")]]));
    return blobs.map((blob) => JSON.parse(blob));
  };

  property("gives each candidate's very text", [fc.array(unicode, { minLength: 1 })], (texts) => {
    for (const saved of resaved(JSON.stringify(texts, null, 1)))
      expect(movesOf(saved)).toEqual(texts.map((text) => [{ edits: [["a", text]] }]));
  });

  const edit = fc.dictionary(soup(["a", "/", "..", "."], 5), fc.option(word), { maxKeys: 2 });
  const items = fc.array(fc.oneof(edit, edit, fc.jsonValue({ maxDepth: 2 })), { maxLength: 2 });
  property("is refused, or edits only inside the problem", [items], async (given) => {
    const moves = (await unlessRefused(() => movesOf(JSON.stringify(given)))) ?? [];
    for (const [path] of moves.flat().flatMap(({ edits = [] }) => edits))
      expect(path).not.toMatch(/^\/|(^|\/)\.\.?(\/|$)|\0|^$/);
  });
});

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

describe("an edit", () => {
  const line = soup(["a", "b", " ", "$&", ".*", "(", "\\"], 4).map((text) =>
    text.replaceAll("\n", ""),
  );
  const lines = fc.array(line, { maxLength: 4 });
  const ending = fc.constantFrom("\n", "\r\n");

  property(
    "changes the one place that it names, in the file's own line endings",
    [lines, lines, lines, lines, ending],
    (before, old, fresh, after, end) => {
      const [search, replace] = [
        ["<", ...old, ">"],
        ["<", ...fresh, "!"],
      ];
      const file = (middle) => [...before, ...middle, ...after, ""].join(end);
      const edit = { search: search.join("\n"), replace: replace.join("\n") };
      expect(applyAll(file(search), [edit])).toEqual({ text: file(replace) });
      expect(applyAll(file([...search, ...search]), [edit]).error).toContain("matches 2 places");
    },
    [[[], ["\u00a0"], [], [], "\n"]],
  );

  const problem = { scope: { include: ["a"], exclude: [], ignores: [] } };
  const program = (head, block, tail) =>
    [...head, "# EVOLVE-BLOCK-START", ...block, "# EVOLVE-BLOCK-END", ...tail].join("\n");
  const marked = fc.array(fc.oneof(line, fc.constant("# EVOLVE-BLOCK-START")), { maxLength: 4 });
  property(
    "may change anything inside its block, and nothing outside",
    [lines, lines, lines, marked],
    (head, block, tail, fresh) => {
      const filesOf = (text) => new Map([["a", textFile(text)]]);
      const why = (text) => refuse(problem, filesOf(text), filesOf(program(head, block, tail)));
      for (const saved of resaved(program(head, fresh, tail))) expect(why(saved)).toBeUndefined();
      const escaping = [...fresh, "# EVOLVE-BLOCK-END", "x", "# EVOLVE-BLOCK-START"];
      const outside = [
        program([...head, "x"], fresh, tail),
        program(head, fresh, ["x", ...tail]),
        program(head, escaping, tail),
      ];
      for (const text of outside) expect(why(text)).toContain("is outside them");
    },
  );
});
