import { describe, expect, test } from "vitest";
import { safeMaths } from "./maths.ts";

const tex = String.raw;

const GOOD_MATHS = [
  tex`1 + \dots + n, \dots \bm{\widehat{x}} \begin{align*} a &= b \end{align*}`,
  tex`x_1'^2 + f''(x) - {}^{14}C`,
  tex`\left| \frac{a}{b} \right|^2 \le \sqrt[3]{α} \pmod p`,
  tex`\sum\limits_{k=0}^\infty \binom nk \mathbb{R} \text{ if and only if } \operatorname{tr} A`,
  tex`\begin{aligned} [a] &= b \\ [c] &= \begin{cases} 1 & x < 0 \\ 2 \end{cases} \end{aligned}`,
  tex`{\hat x^2}^3 \hat{\vec{x}_1}_2 \boldsymbol{\omega} \bigl( x \bigr)\ `,
];

describe("maths", () => {
  test.each(GOOD_MATHS)("%s is typeset", (source) => expect(safeMaths(source)).toBeDefined());

  test.each([
    ...[
      "x^1^2",
      "x_1_2",
      "x^2'",
      "x^",
      "{x",
      "x}",
      "a & b",
      "a % b",
      "#1",
      "^^41",
      "漢",
      " ",
      "\\",
    ],
    ...[tex`\left( x`, tex`x \right)`, tex`\left x \right)`, tex`{\left(}\right)`, tex`a \\ b`],
    ...[tex`\frac{1}`, tex`\sqrt`, tex`\sqrt[3`, tex`x\limits`, tex`\text{a_b}`, tex`\input{x}`],
    tex`\begin{cases} a & b & c \end{cases}`,
    tex`\begin{matrix} a \end{cases}`,
    tex`\begin{matrix} {a & b} \end{matrix}`,
    tex`\begin{document} \end{document}`,
    `${"{".repeat(300)}${"}".repeat(300)}`,
  ])("%s is not", (source) => expect(safeMaths(source)).toBeUndefined());
});
