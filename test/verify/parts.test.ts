/** A source that is too long for one list. */
import { describe, expect, test } from "vitest";
import { pawl } from "../support/project.ts";
import { claim, coders, openBench, paper, REJECT } from "../support/verify.ts";

const [A, B] = [claim("a", 3), claim("b", 4)];
const section = (title, body) => `\\section{${title}}\n${"Some words.\n".repeat(400)}${body}\n`;
const equation = ({ id, quote }) => `\\begin{equation}\\label{eq:${id}}\n${quote}\n\\end{equation}`;
const SOURCE = section("Odd", equation(A)) + section("Even", equation(B)) + section("Thanks", "");
const options = (count, run = {}) => ({
  isBare: true,
  files: { "paper.tex": SOURCE },
  run: { source: "paper.tex", coders: coders(count, "work", "decompose"), ...run },
});

describe("a long source", () => {
  test("is listed part by part, at once, and checked while the listing goes on", async () => {
    const bench = await openBench(options(2));
    expect(bench.jobs()).toEqual(["decompose 1", "decompose 2"]);
    const [first, second] = [await bench.take(), await bench.take()];
    expect([first.prompt.includes(A.quote), first.prompt.includes(B.quote)]).toEqual([true, false]);
    expect(await second.list([A, B])).toContain("is outside the part that is to be listed");
    expect(await second.list([])).toContain(B.quote);
    await second.list([{ ...B, symbols: { k: "a whole number" } }]);
    await second.end();
    expect(bench.jobs()).toEqual(["work b"]);
    await bench.work();
    expect(bench.document("results.md")).toContain("No claims have been listed for Odd, Thanks.");

    const third = await bench.take();
    expect(third.prompt).toContain("k: a whole number");
    await third.list([]);
    await third.end();
    expect(bench.state.ending).toBeUndefined();
    expect(await first.list([{ ...A, id: "b" }])).toContain("the id b is taken");
    await first.list([A]);
    await first.end();
    await bench.work();
    expect(bench.labels()).toEqual({ a: "refuted", b: "tested" });
  });

  test("has claims that wait for what they refer to, and fall with it", async () => {
    const bench = await openBench(options(2));
    const [first, second] = [await bench.take(), await bench.take()];
    await second.list([{ ...B, needs: ["eq:a"] }]);
    await second.end();
    expect(bench.jobs()).toEqual(["decompose 3"]);
    expect(await first.list([{ ...A, needs: ["(2)"] }])).toContain("in a cycle");
    await first.list([A]);
    await bench.list([]);
    await first.end();
    await bench.restart();
    await bench.work();
    expect(bench.labels()).toEqual({ a: "refuted", b: "unsupported" });
  });

  test("is not done while a part has no list", async () => {
    const bench = await openBench(options(1, { policies: { max_trials: 1 } }));
    await bench.list([A], { judge: REJECT });
    await bench.list([B]);
    await bench.list([]);
    await bench.work();
    expect(bench.state.ending).toMatchObject({
      status: "stalled",
      reason: expect.stringContaining("for Odd"),
    });
    expect(bench.state.kind.presenter.summary(bench.state).scope).toEqual({
      only: [],
      parts: 3,
      parts_listed: 2,
    });
  });

  test("has all of its lists approved at once", async () => {
    const bench = await openBench(options(1, { approve_claims: true }));
    for (const claims of [[A], [B], []]) await bench.list(claims);
    expect(bench.state.ending.status).toBe("awaiting_approval");
    expect(bench.document("claims.md")).toMatch(/### a\n.*### b\n/s);
    bench.run[Symbol.dispose]();
    expect(await pawl(bench.dir, ["approve", bench.runDir])).toMatchObject({ code: 0 });
    await bench.restart();
    expect(bench.labels()).toEqual({ a: "open", b: "open" });
    expect([bench.state.held.size, bench.jobs()]).toEqual([0, ["work a"]]);
  });

  test("has its claims and their cost estimated by plan", async () => {
    const run = { coders: [{ model: "anthropic/claude-sonnet-5-5" }], budgets: { total_usd: 0.1 } };
    const dir = paper(options(1, run));
    const { json } = await pawl(dir, ["plan", "run.yaml", "--json"]);
    expect(json.estimate).toMatchObject({ claims: 1, parts: 3 });
    expect(json.estimate.cost_usd).toBeGreaterThan(0.1);
    expect((await pawl(dir, ["plan", "run.yaml"])).stdout).toContain("the budget will not cover");
  });
});
