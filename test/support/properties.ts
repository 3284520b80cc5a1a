/** Seeded property tests. PAWL_TEST_SEED and PAWL_TEST_RUNS search further afield. */
import * as fc from "fast-check";
import { test } from "vitest";
import { InputError } from "../../shared/base/errors.ts";

const seed = Number(process.env.PAWL_TEST_SEED ?? 1);
const numRuns = Number(process.env.PAWL_TEST_RUNS ?? 200);

/** `examples` are cases that once failed, and are tried first whatever the seed. */
export function property(name, arbitraries, check, examples = []) {
  const holds = fc.asyncProperty(
    ...arbitraries,
    async (...values) => void (await check(...values)),
  );
  test(name, () => fc.assert(holds, { seed, numRuns, examples, includeErrorInReport: true }));
}

const AWKWARD = [" ", "\n", "\t", "\\", '"', "'", "é", "e\u0301", "😀", "\u2028", "\u00a0", "\0"];

/** Text made of a grammar's own pieces in any order, which reaches further in than random letters. */
export function soup(pieces, maxLength = 24) {
  const piece = fc.oneof(
    { weight: 6, arbitrary: fc.constantFrom(...pieces) },
    { weight: 1, arbitrary: fc.constantFrom(...AWKWARD) },
  );
  return fc.array(piece, { maxLength, size: "max" }).map((all) => all.join(""));
}

export const word = fc.stringMatching(/^[a-z]{2,8}$/).map((letters) => `w${letters}`);
export const unicode = fc.string({ unit: "binary", maxLength: 40 });
export const bytes = fc.uint8Array({ maxLength: 1_100, size: "max" }).map(Buffer.from);
export const sizes = fc.array(fc.integer({ min: 1, max: 700 }), { minLength: 1 });

/** YAML values of every type, and of none. */
export const yamlValue = fc.oneof(
  fc.constantFrom(
    ...[
      "",
      "~",
      "yes",
      "-1",
      "1e999",
      ".nan",
      "99999999999999999999",
      "[]",
      "{}",
      "[[1]]",
      "[yes]",
    ],
    ...["{toString: 1}", "{__proto__: 1}", "{[1]: 2}", "&a [*a]", "&a {a: *a}", "*b", "{<<: 1}"],
    ...["!!binary aGk=", "!!set {a}", "!!timestamp 2001-01-01", '"\\0"', "a: b", "'"],
  ),
  fc.jsonValue({ maxDepth: 1 }).map((each) => JSON.stringify(each)),
);

/** The text as other systems' editors would save it. */
export const resaved = (text) => [`\uFEFF${text}`, text.replaceAll("\n", "\r\n")];

export function chunksOf(whole, lengths) {
  const chunks = [];
  for (let at = 0; at < whole.length; at += chunks.at(-1).length)
    chunks.push(whole.subarray(at, at + lengths[chunks.length % lengths.length]));
  return chunks;
}

/** What `read` gives, or undefined if it blames its input. Any other error is a fault. */
export async function unlessRefused(read) {
  try {
    return await read();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
  }
}

export const pieces = (text) => [...text.split(" "), " ", " ", "\n", "\n", "\n\n", "word"];

export const ORG = [
  ...pieces("[[ ]] ][ id: file: :: = ~ * / : #+ :private: #private src_a{ {{{ @@ | -"),
  ...["\n* ", "\n** ", "\n:ID: a\n", "\n#+title: ", "\n#+begin_src\n", "\n#+end_src\n", "[[id:a]]"],
];

export const MARKDOWN = [
  ...pieces("[[ ]] [ ]( ) ! # * ** _ ` ``` | --- > - + = 1. $ $$ \\( \\) \\[ \\] < <b> &amp; ~~ %"),
  ...[
    "\n# ",
    "\n- ",
    "\n  - ",
    "\n    ",
    "---\nid: a\n---\n",
    "[a](b.md)",
    "http://a.test",
    "www.a",
  ],
];
