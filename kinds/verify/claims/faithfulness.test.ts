import { expect, test } from "vitest";
import { findDoubt } from "./faithfulness.ts";

const tex = String.raw;
const doubt = (text, claim, { range = "integer", around = "", ...more } = {}) =>
  findDoubt(
    {
      claim,
      variables: range ? [["n", range]] : [],
      given: [],
      definitions: [],
      units: [],
      ...more,
    },
    { text, around },
  );
const PRIME = "n^2 + n + 41 is prime for every n";

test.each([
  [tex`S_3 = \frac14 n^4 - \tfrac{5}{12} n \label{eq:s-37}`, "S = n^4/4 - 5/12*n"],
  ["n³ − n is well-known to be 1,000", "n^3 - n = 1000"],
  [tex`1 + 3 + \dots + (2n-1) = n^2`, "sum(2*k - 1, (k, 1, n)) = n^2"],
  ["n^2 + n + 41 is prime for every n up to 39", "isprime(n^2 + n + 41)", { range: "0..39" }],
  ["2^n > n^2", "2^n > n^2", { given: ["n >= 5"], around: "From n = 5 on," }],
  [tex`\sin^2 n = 1 - \cos^2 n`, "sin(n)^2 = 1 - cos(n)^2"],
  [tex`n^2 \geq n for every n \ge 1`, "n^2 >= n", { given: ["n >= 1"] }],
  ["n^2 >= n for every positive integer n", "n^2 >= n", { range: "positive integer" }],
  [tex`\half n = n - \half n`, "n/2 = n - n/2"],
  [tex`p(n_+) &=& 0.05\,[1 - n_{+}] + \lambda^-`, "p(n) = 0.05*(1 - n) + lam"],
  [tex`\href{https://oeis.org/A006503}{A006503} is n + 1 = 1 + n`, "n + 1 = 1 + n"],
  [tex`2 n (n + 1) & \qquad n - 1 > 0`, "f(1 - n) = 2*n*(n + 1)"],
  ["&= n + 1", "f(n - 1) = n + 1"],
  [tex`\sum_{k} \binom{n+1}{k} = 2^{n+1}`, "sum(binomial(n + 1, k), (k, 0, n + 1)) = 2^(n + 1)"],
])("%s may be %s", (text, claim, more) => {
  expect(doubt(text, claim, more)).toBeUndefined();
});

test.each([
  ["S = n^4/4 - n/12", "S = n^4/4 - 3*n/20", {}, "the number 12"],
  ["S = n^2", "S = n^3", {}, "the number 3"],
  ["(n + 1)^2 = n^2 - 2 n + 1", "(n + 1)^2 = n^2 + 2*n + 1", {}, "minus signs"],
  ["(n + 1)^2 = n^2 + 1", "(n + 1)^2 = n^2 + 2*n + 1", {}, "plus signs"],
  [tex`2 n (n + 1) & \qquad n > 0`, "f(n) = 2*n*(n - 1)", {}, "minus signs"],
  [tex`2 n (n + 1) & \text{otherwise}`, "f(n) = 2*n*(n - 1)", {}, "minus signs"],
  [tex`n^2 & \quad > n`, "n^2 = n", {}, "the relation ="],
  ["n^-1 = n", "n^1 = n", {}, "minus signs"],
  [tex`\sum_{k=0}^{n} 1 = n`, "sum(1, (k, 0, n - 1)) = n", {}, "minus signs"],
  ["n^2 > n", "n^2 >= n", {}, "the relation >="],
  [tex`\sin 2n = 2 \sin n \sin n`, "sin(2*n) = 2*sin(n)*cos(n)", {}, "it has cos"],
  ["(n^2)^2 = n^2", "(n^2)^2 = n^2*n^2", {}, "its variables"],
  ["n^3 >= n for every n", "n^3 >= n", { given: ["n >= 1"] }, "assumes that n >= 1"],
  ["n^3 >= n for every integer n", "n^3 >= n", { range: "positive integer" }, "all whole numbers"],
  [PRIME, "isprime(n^2 + n + 41)", { range: "0..39" }, "limited by the number 39"],
  [PRIME, "isprime(n^2 + n + 41)", { range: "0..39", around: "See page 39." }, "and it of a few"],
  [PRIME, "isprime(n^2 + n + 41)", { given: ["n < 40"] }, "limited by the number 40"],
  [PRIME, "isprime(n^2 + n + 41)", { given: ["n = 1"] }, "assumes that n = 1"],
  [PRIME, "isprime(1^2 + 1 + 41)", { range: null }, "has no variable"],
  ["T = 3 L", "T = 3*L", { units: [["T", "m"]] }, "dimensions alone"],
])("%s is not %s", (text, claim, more, why) => {
  expect(doubt(text, claim, more)).toContain(why);
});
