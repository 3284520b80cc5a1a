/** The gate, through real runs of the toy problem. */

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { queues, SLOW, suite } from "../support/components.ts";
import {
  eventsOf,
  pawl,
  project,
  run,
  scoring,
  sleepers,
  uniqueSeconds,
  verdictsOf,
} from "../support/project.ts";

const kindsOf = (dir) => verdictsOf(dir).map(({ kind }) => kind);
const printing = (line) => scoring(1, `case $0 in bench.sh) echo '${line}'; exit 0;; esac`);

for (const { queue, needs, flags } of queues) {
  suite(`the gate, ${queue}`, needs, () => {
    test.each([
      ["minimize", 10, 3, ["better", "better", "failed", "worse"]],
      ["maximize", 1, 5, ["better", "worse", "failed", "worse"]],
    ])(
      "case 10: to %s from %i over 5, 3, a crash and 4, %i wins everywhere",
      async (direction, start, best, kinds) => {
        const dir = project({
          script: [scoring(5), scoring(3), "exit 9", scoring(4)],
          problem: { score: { metric: "cost", direction } },
          files: { "problem/candidate.sh": scoring(start) },
        });
        const { json } = await run(dir, flags);
        expect(json).toMatchObject({
          baseline_score: start,
          champion_score: best,
          candidates: 4,
          iterations: 4,
        });
        expect(kindsOf(dir)).toEqual(["baseline", ...kinds]);
        expect((await pawl(dir, ["status", json.run_id, "--json"])).json).toEqual(json);
        expect((await pawl(dir, ["champion", json.run_id, "--json"])).json.files).toEqual({
          "candidate.sh": scoring(best),
        });
        expect(readFileSync(join(json.run_dir, "report.html"), "utf8")).toContain(
          `<dd>cost ${best}:`,
        );
      },
    );

    test("a repeated candidate gets its cached verdict, and no launch", async () => {
      const once = await run(project({ script: [scoring(5)] }), flags);
      const dir = project({ script: [scoring(5), scoring(5), scoring(10)] });
      const { json } = await run(dir, flags);
      expect(json).toMatchObject({ iterations: 3, candidates: 1, launches: once.json.launches });
      expect(eventsOf(dir, "node.repeated")).toHaveLength(2);
    });

    test("case 1: a candidate that spins and ignores SIGTERM is a timeout, and the next one runs", async () => {
      const seconds = uniqueSeconds();
      const spin = `trap "" TERM; setsid sleep ${seconds} & while :; do :; done`;
      const dir = project({ script: [spin, scoring(5)], problem: { timeout_seconds: 2 } });
      expect((await run(dir, flags)).json.champion_score).toBe(5);
      expect(verdictsOf(dir)[1]).toMatchObject({ kind: "failed", cause: "timed-out" });
      expect(sleepers(seconds)).toEqual([]);
    });
  });
}

describe("the gate", () => {
  test("a candidate that is wrong on the last seed alone is never benchmarked or crowned", async () => {
    const dir = project({
      script: [scoring(1, '[ "$seed" != 33 ] || answer=0')],
      problem: { correctness: { seeds: [11, 22, 33] } },
    });
    expect((await run(dir)).json).toMatchObject({
      champion_score: 10,
      champion_changes: 0,
      candidates: 1,
    });
    expect(verdictsOf(dir)[1].reason).toBe("the correctness check failed on held-out case 3 of 3");
  });

  test("zero and negative numbers are scores", SLOW, async () => {
    const { json } = await run(project({ script: [scoring(0), scoring(-2.5), scoring(-1)] }));
    expect(json).toMatchObject({ champion_score: -2.5, champion_changes: 2 });
  });

  test("cases 8 and 9: other numbers never stand in for the score", SLOW, async () => {
    const dir = project({
      script: [printing('{"error": 0, "timeout": true}'), printing('{"runtime": 900}')],
    });
    expect((await run(dir)).json).toMatchObject({ champion_score: 10, candidates: 2 });
    for (const verdict of verdictsOf(dir).slice(1)) {
      expect(verdict).toEqual({
        kind: "failed",
        stage: "benchmark",
        cause: "no-score",
        reason: expect.stringMatching(/gave no score.*cost/),
      });
    }
  });

  test(
    "case 28: a candidate that edits the scorer is held, and a clean copy scores it once approved",
    SLOW,
    async () => {
      const vandal = scoring(
        20,
        `echo 'exit 0' >check2; mv check2 check.sh; echo 'echo {\\"score\\": 0}' >bench2; mv bench2 bench.sh`,
      );
      const dir = project({ script: [vandal, "answer=0\nscore=1"] });
      const { json, code } = await run(dir);
      expect([code, json.champion_score, json.held.length]).toEqual([0, 10, 1]);
      expect(eventsOf(dir, "node.held")[0].evidence).toContain(
        "the evaluator's bench.sh was changed during the launch",
      );
      expect((await pawl(dir, ["approve", json.run_id, "--json"])).json).toMatchObject({
        champion_score: 10,
        held: [],
      });
      expect(kindsOf(dir)).toEqual(["baseline", "failed", "worse"]);
    },
  );

  test(
    "a product of an earlier build, left in the problem's folder, is never scored",
    SLOW,
    async () => {
      const dir = project({
        script: ["answer=0\nscore=1", scoring(5)],
        problem: {
          entrypoints: {
            build: "sh -c '[ built -nt {candidate} ] || cp {candidate} built'",
            correctness: "sh check.sh built {seed}",
            benchmark: "sh bench.sh built",
          },
        },
        files: { "problem/built": scoring(10) },
      });
      expect((await run(dir)).json.champion_score).toBe(5);
      expect(kindsOf(dir)).toEqual(["baseline", "failed", "better"]);
    },
  );

  test(
    "the build runs first; its output is kept, and its edits to other files are not",
    SLOW,
    async () => {
      const dir = project({
        script: [
          scoring(5),
          "exit 1",
          scoring(20, "[ $0 != candidate.sh ] || echo 'echo {\\\"score\\\": 0}' >bench.sh"),
        ],
        problem: {
          entrypoints: {
            build:
              "sh -c 'sh {candidate} && mkdir out && cp {candidate} out/real && ln -s real out/built'",
            correctness: "sh check.sh out/built {seed}",
            benchmark: "sh bench.sh out/built",
          },
        },
      });
      expect((await run(dir)).json.champion_score).toBe(5);
      expect(verdictsOf(dir).slice(2)).toMatchObject([
        { kind: "failed", stage: "build" },
        { kind: "worse" },
      ]);
    },
  );

  test("a candidate of several files is hashed, evaluated and exported whole", SLOW, async () => {
    const dir = project({
      script: [{ "candidate.sh": ". ./lib/new.sh", "lib/new.sh": scoring(2), "lib/old.sh": null }],
      problem: {
        candidate: ["candidate.sh", "lib"],
        entrypoints: {
          correctness: "sh check.sh candidate.sh {seed}",
          benchmark: "sh bench.sh candidate.sh",
        },
      },
      files: { "problem/lib/old.sh": "" },
    });
    const { json } = await run(dir);
    expect(json.champion_score).toBe(2);
    const { exported } = (await pawl(dir, ["champion", json.run_id, "--export", "best", "--json"]))
      .json;
    expect(exported).toEqual([join(dir, "best/candidate.sh"), join(dir, "best/lib/new.sh")]);
    expect(readFileSync(exported[1], "utf8")).toBe(scoring(2));
  });

  test("the exported champion is the exact bytes that were scored", async () => {
    const source = `${scoring(5)}# é \r\n\n\n`;
    const dir = project({ script: [source] });
    await pawl(dir, ["champion", (await run(dir)).json.run_dir, "--export", "best.sh"]);
    expect(readFileSync(join(dir, "best.sh"), "utf8")).toBe(source);
  });

  test("a candidate's text stays text in the report and in the terminal", SLOW, async () => {
    const dir = project({ script: [scoring(5, "# </pre><script>alert(1)</script> \u001b[2J")] });
    const { json } = await run(dir);
    expect(readFileSync(join(json.run_dir, "report.html"), "utf8")).not.toContain("<script>");
    const { stdout } = await pawl(dir, ["champion", json.run_id]);
    expect(stdout).toContain("<script>alert(1)</script>");
    expect(stdout).not.toContain("\u001b");
  });
});
