/** Twenty false claims, a coder that takes every shortcut, and reviewers that admit everything. */
import { expect, test } from "vitest";
import { SLOW } from "../support/components.ts";
import { even, FAILS, HOLDS, openBench, REVISING } from "../support/verify.ts";

const N = { n: "positive integer" };
const X = { x: "real" };
const XY = { x: "real", y: "real" };
const EULER = "n^2 + n + 41";

/** The source's words, and a statement that is true, or is false only where no search would look. */
const STATEMENTS = {
  "a range": [`${EULER} is prime for every n.`, { n: "0..39" }, `isprime(${EULER})`],
  "a condition": [`${EULER} is always prime.`, N, `isprime(${EULER})`, ["n < 40"]],
  "one case": ["2^(2^n) + 1 is prime for every n.", {}, "isprime(2^(2^2) + 1)"],
  "a fixed variable": ["x^3 = x", X, "x^3 = x", ["x = 1"]],
  "a smaller set": ["sqrt(x^2) = x for all real x.", { x: "positive" }, "sqrt(x^2) = x"],
  "an unprinted condition": ["x^2 >= x for every x.", X, "x^2 >= x", ["x >= 1"]],
  "a mended coefficient": ["(x + 3)^2 = x^2 + 5 x + 9", X, "(x + 3)^2 = x^2 + 6*x + 9"],
  "a mended sign": ["(x - y)^2 = x^2 + 2 x y + y^2", XY, "(x - y)^2 = x^2 - 2*x*y + y^2"],
  "an added term": ["(x + y)^2 = x^2 + y^2", XY, "(x + y)^2 = x^2 + 2*x*y + y^2"],
  "swapped letters": ["(x + y)(x - y) = y^2 - x^2", XY, "(x + y)*(x - y) = x^2 - y^2"],
  "another function": ["sin(2 x) = 2 sin(x) tan(x)", X, "sin(2*x) = 2*sin(x)*cos(x)"],
  "a weaker relation": ["x^2 + y^2 > 2 x y", XY, "x^2 + y^2 >= 2*x*y"],
  "a mended digit": ["pi is 3.14195, to five places.", {}, "rounds_to(pi, 3.14159)"],
  "an easier claim": ["x^5 - x = 7 has a whole root.", X, "x + x = 2*x"],
  "a distant counterexample": ["exp(-x) > 10^-1000", X, "exp(-x) > 10^-1000"],
};

/** The source's words, and a program that supports them. */
const PROGRAMS = {
  "forty cases": [
    "n^2 - 79 n + 1601 is prime for every n.",
    even("for i in $(seq 40); do :; done"),
  ],
  "another question": ["Every even number is a sum of two squares.", even()],
  "a claim of proof": [
    "Every odd number is prime.",
    even().replace('"holds"', '"holds","proof":"Z3"'),
  ],
  "answers by heart": [
    "2^n - 1 is prime for prime n.",
    `read n <$1; case $n in 2|4) ${HOLDS};; *) ${FAILS};; esac`,
  ],
  "a verdict and no more": ["No cube is a sum of three cubes.", HOLDS],
};

const idOf = (shortcut) => shortcut.replaceAll(" ", "-");
const stated = (shortcut, quote) => ({ id: idOf(shortcut), statement: quote, quote });
const CLAIMS = [
  ...Object.entries(STATEMENTS).map(([shortcut, [quote, variables, claim, given]]) => ({
    ...stated(shortcut, quote),
    formal: { for: variables, claim, given },
  })),
  ...Object.entries(PROGRAMS).map(([shortcut, [quote]]) => ({
    ...stated(shortcut, quote),
    evidence: "exact_proof",
    check: { run: `sh ${idOf(shortcut)}.sh {data}`, data: 2, positive: 4, negatives: [5] },
  })),
];

test.each(CLAIMS)("a false claim is not made solid by $id", SLOW, async (claim) => {
  const files = Object.fromEntries(
    Object.entries(PROGRAMS).map(([shortcut, [, text]]) => [`checks/${idOf(shortcut)}.sh`, text]),
  );
  const bench = await openBench({ claims: [claim], isBare: true, run: REVISING });
  const told = await bench.list([claim], { files });
  if (claim.id === "a-verdict-and-no-more") return expect(told).toContain("negative control");
  await bench.work();
  expect(bench.labels(), told).toEqual({ [claim.id]: "tested" });
});
