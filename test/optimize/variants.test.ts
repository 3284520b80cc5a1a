/** No crown for luck: a score may repeat exactly, and still follow a seed or the source's bytes. */
import { expect, test } from "vitest";
import { SLOW } from "../support/components.ts";
import { project, run, scoring, verdictsOf } from "../support/project.ts";

const bench = (expression) =>
  `. "./$1"\nsum=$(cksum <"$1" | cut -d" " -f1)\necho "{\\"score\\": $((${expression}))}"\n`;
const kindsOf = (dir) =>
  verdictsOf(dir)
    .slice(1)
    .map(({ kind }) => kind);

test("a lucky seed is not crowned, and a better method is certified over other seeds", async () => {
  const seeded = (score, seed) => scoring(score, `seed=${seed}\n`);
  const dir = project({
    files: {
      "problem/candidate.sh": seeded(1000, 299),
      "problem/bench.sh": bench("score + seed % 300"),
    },
    script: [seeded(1000, 0), seeded(100, 7)],
  });
  const { json, stderr } = await run(dir);

  expect(kindsOf(dir)).toEqual(["equivalent", "better"]);
  expect(stderr).toContain("its gain does not hold with other seeds and harmless edits");
  expect(json).toMatchObject({
    baseline_score: 1299,
    champion_score: 107,
    certificate: { confirmed: true },
  });
  expect(json.certificate.interval[0]).toBeLessThan(json.certificate.interval[1]);
});

test.each([
  ["that repeats exactly", "0"],
  ["beside a little noise", "$$ % 7"],
])(
  "where the score follows the source's bytes %s, renames are not crowned",
  SLOW,
  async (_, noise) => {
    const renames = ["a", "b", "c", "d", "e", "f"].map((name) => scoring(10_000, `${name}=1\n`));
    const dir = project({
      files: {
        "problem/candidate.sh": scoring(10_000),
        "problem/bench.sh": bench(`score + sum % 2003 + ${noise}`),
      },
      script: [...renames, scoring(4_000)],
    });
    const { json, stderr } = await run(dir);

    expect(stderr).toContain("does not hold with other seeds and harmless edits");
    expect(json.champion_changes).toBe(1);
    expect(json.champion_score).toBeLessThan(6_100);
  },
);

test("where the text itself is scored, one byte less is an exact gain", async () => {
  const dir = project({
    files: { "problem/bench.sh": 'echo "{\\"score\\": $(wc -c <"$1")}"\n' },
    script: [scoring(1)],
  });
  const { json } = await run(dir);

  expect(json.baseline_score - json.champion_score).toBe(1);
  expect(json.certificate.interval[0]).toBe(json.certificate.interval[1]);
});

test("a vast gain is held if the work may never have run, and crowned otherwise", async () => {
  const dir = project({
    files: {
      "problem/candidate.sh": scoring(1000, "cases=9"),
      "problem/bench.sh": '. "./$1"\necho "{\\"score\\": $score, \\"cases\\": $cases}"\n',
    },
    script: [
      scoring(1, "cases=0"),
      scoring(2, "cases=9; echo 'ImportError, skipping' >&2"),
      scoring(3, "cases=9"),
    ],
  });
  const { json, stderr } = await run(dir);

  expect(stderr).toContain("its cases fell from 9 to 0");
  expect(stderr).toContain('the benchmark printed "ImportError"');
  expect(json).toMatchObject({ champion_score: 3, held: [expect.any(String), expect.any(String)] });
});
