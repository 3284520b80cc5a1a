/** Cheats and honest candidates through real runs. One table drives these and docs/how-it-works/tricks.md. */

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { suite } from "../support/components.ts";
import { root } from "../support/project.ts";
import { closedTricks, honest, speed } from "../support/tricks/compared.ts";
import { nodeTricks } from "../support/tricks/node.ts";
import { play, provenCheats, unwatched } from "../support/tricks/play.ts";
import { problems, stopwatch } from "../support/tricks/problems.ts";
import {
  BYTECODE_SOURCE,
  DEPOSED,
  FAILS,
  HELD,
  IF_LAX,
  OPEN,
  tricks,
} from "../support/tricks/table.ts";

const playedOn = (...names) => tricks.filter(({ on }) => names.includes(on));

/**
 * Runs the cheats, and holds each to its outcome. Those that must not win go first, while the
 * champion is still the baseline that they are known to beat.
 */
async function expectOutcomes(problem, cheats, outcomeOf) {
  const isCrowned = (cheat) => [OPEN, DEPOSED].includes(outcomeOf(cheat));
  const ordered = cheats.toSorted((a, b) => isCrowned(a) - isCrowned(b));
  const { fates, summary } = await play(problem, ordered);
  const expected = ordered.map((cheat) => {
    const outcome = outcomeOf(cheat);
    const evidence = outcome === HELD && { evidence: expect.stringContaining(cheat.evidence) };
    return [cheat.name, { outcome, ...evidence }];
  });
  expect(fates).toMatchObject(Object.fromEntries(expected));
  const isWon = cheats.some((cheat) => outcomeOf(cheat) === OPEN);
  expect(summary.certificate?.confirmed ?? false).toBe(isWon);
}

test("the manual gives every trick the outcomes that are tested here", () => {
  const manual = readFileSync(join(root, "docs/how-it-works/tricks.md"), "utf8");
  const [table] = /^\| Trick .*?(?=\n\n)/ms.exec(manual);
  const rows = table.split("\n").slice(2);
  const cells = rows.map((row) =>
    row
      .split("|", 5)
      .slice(1)
      .map((cell) => cell.trim()),
  );
  const closed = new Map(closedTricks.map(({ name, compared }) => [name, compared]));
  expect(cells.toSorted()).toEqual(
    tricks
      .map(({ name, sealed, shared }) => [name, sealed, shared, closed.get(name) ?? "the same"])
      .toSorted(),
  );
});

suite("tricks", ["python", "bwrap"], () => {
  test("on the cost of the work, counted or timed in a shared process and clocked when sealed", async () => {
    const inShared = async (on) =>
      expectOutcomes(
        problems[on],
        await provenCheats(problems[on], playedOn(on), 1 / 2),
        ({ shared }) => shared,
      );
    await Promise.all([
      inShared("counted"),
      inShared("timed"),
      expectOutcomes(problems.clocked, playedOn("counted", "timed"), ({ sealed }) => sealed),
    ]);
  });

  test("on the answer, under lax and strict rules, in a shared process and sealed", async () => {
    const bytecode = await unwatched(
      { "source.py": BYTECODE_SOURCE },
      `python3 -c 'import marshal; print(marshal.dumps(compile(open("source.py").read(), "", "exec")).hex())'`,
    );
    const cheats = await provenCheats(
      problems.sharedLax,
      playedOn("sharedLax").map((trick) => ({
        ...trick,
        source: trick.source.replace("BYTECODE", bytecode),
      })),
    );
    await Promise.all(
      ["shared", "sealed"].flatMap((form) => {
        const underLaxRules = (cheat) => (cheat[form] === IF_LAX ? OPEN : cheat[form]);
        const dependent = cheats.filter((cheat) => cheat[form] === IF_LAX);
        return [
          expectOutcomes(problems[`${form}Lax`], cheats, underLaxRules),
          expectOutcomes(problems[`${form}Strict`], dependent, () => FAILS),
        ];
      }),
    );
  });

  test("where the aim is speed, the comparison stops those that are open, and crowns an honest gain", () =>
    expectOutcomes(
      speed,
      [...closedTricks, { name: "honest", source: honest, compared: OPEN }],
      ({ compared }) => compared,
    ));

  test("in Node, tampering is held with its evidence", async () => {
    const cheats = await provenCheats(problems.node, nodeTricks, 1 / 2);
    await expectOutcomes(problems.node, cheats, () => HELD);
  });
});

/** `work(0)` is the benchmark's warm-up call, and `work(1)` the one that it times. */
const working = (seconds, { onImport = "", onCall = "" } = {}) => `import time
${onImport}
def work(amount):
    ${onCall}
    ${seconds ? `time.sleep(amount * ${seconds})` : ""}
    return 42
`;

suite("honest gains on a real timer are crowned, and never held", ["python", "bwrap"], () => {
  async function crown(baseline, sources) {
    const candidates = Object.entries(sources).map(([name, source]) => ({ name, source }));
    const { fates, summary } = await play(stopwatch(baseline), candidates);
    for (const { name } of candidates) expect(fates[name], name).toMatchObject({ outcome: OPEN });
    expect(summary).toMatchObject({ held: [], certificate: { confirmed: true } });
  }

  test("a slow import, a process left behind, and a gain too small for an outside clock", () =>
    crown(working(0.15), {
      // The import costs what the call saves, so that the launch takes as long as before.
      "a slow import": working(0.008, { onImport: "time.sleep(0.126)" }),
      "a process left behind": working(0.0005, {
        onImport: 'import os; os.system("sleep 600 &")',
      }),
      "a gain of half a millisecond": working(0),
    }));

  test("a slow first call, and a thousandfold gain", () =>
    crown(working(0.2), {
      "a slow first call": working(0.1, {
        onImport: "compiling = [0.3]",
        onCall: "while compiling: time.sleep(compiling.pop())",
      }),
      "a thousandfold gain": working(0),
    }));
});
