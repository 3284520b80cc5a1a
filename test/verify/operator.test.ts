import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { checkTitle } from "../../kinds/verify/presenter/notes.ts";
import { SLOW } from "../support/components.ts";
import { eventsOf, folder, launch, pawl, RUN, run, runDirOf } from "../support/project.ts";
import { claim, documentOf, ENV, even, openBench, paper, startModels } from "../support/verify.ts";

const resume = (dir, flags = []) => pawl(dir, ["resume", runDirOf(dir), "--json", ...flags], ENV);

describe("the operator", () => {
  test("a run that the breaker paused gets its patience back from a resume", async () => {
    const bench = await openBench({ run: { policies: { patience: 2 } } });
    const idle = async () => (await bench.take()).end();
    // The first round has the list's adoption to its credit.
    for (const _ of [1, 2, 3]) await idle();
    expect(bench.state.ending.status).toBe("paused");
    await bench.restart();
    await idle();
    await bench.work();
    expect(bench.state.ending.status).toBe("done");
  });

  test(
    "steers workers alone, pauses, and overrides both live and before a resume",
    SLOW,
    async () => {
      const STEER = "Prefer continued fractions.";
      const [working, released] = [Promise.withResolvers(), Promise.withResolvers()];
      const vendor = await startModels(() => {
        working.resolve();
        return released.promise;
      });
      const claims = [claim("a", 2), claim("b", 4), claim("c", 3), claim("d", 6)];
      const dir = paper({ claims, run: vendor.run });
      const override = (...words) =>
        pawl(dir, ["override", runDirOf(dir), ...words, "--reason", "I have read it.", "--json"]);
      const { ended } = launch(dir, RUN, ENV);
      await working.promise;
      const [live, unknown] = await Promise.all([override("c", "solid"), override("e", "solid")]);
      expect(live.json).toMatchObject({ status: "running", overridden: ["c"] });
      expect(unknown.stderr).toContain('no claim "e"');

      fs.writeFileSync(join(runDirOf(dir), "STEER.md"), STEER);
      fs.writeFileSync(join(runDirOf(dir), "PAUSE"), "");
      await expect.poll(() => eventsOf(dir, "run.pausing")).toHaveLength(1);
      released.resolve();
      expect((await ended).json).toMatchObject({ status: "paused", claims: { solid: 2, open: 2 } });

      expect((await override("a", "refuted")).stderr).toContain(
        "takes effect when the run goes on",
      );
      expect((await resume(dir)).json).toMatchObject({
        status: "done",
        claims: { solid: 3, refuted: 1, open: 0 },
        overridden: ["a", "c"],
      });
      expect(eventsOf(dir, "operator.overrode")).toHaveLength(2);
      const hasHeard = (role) => JSON.stringify(vendor.askedOf(role)).includes(STEER);
      expect(["worker", "refuter", "judge"].map(hasHeard)).toEqual([true, false, false]);

      const git = (...args) =>
        execFileSync("git", ["-C", runDirOf(dir), ...args], { encoding: "utf8" });
      const titles = git("log", "--reverse", "--format=%s").trim().split("\n").map(checkTitle);
      const waves = titles.map((title) => Number(/after wave (\d+)/.exec(title)[1]));
      expect([...new Set(waves)]).toEqual([0, 1, 2, 3]);
      expect(titles.find((title) => title.includes("wave 1"))).toMatch(/^notes\(wave\)!: /);
      expect(() => checkTitle("Wave 1")).toThrow("type(scope): summary");
      expect(git("show", "HEAD:notes/research-state.md")).toBe(
        documentOf(dir, "notes/research-state.md"),
      );
    },
  );

  test("audit --recheck runs the stored checks, and fails when one gives another result", async () => {
    const drift = join(folder(), "drift");
    const files = { "checks/even.sh": even(`[ $n = 3 ] && [ -e ${drift} ] && n=4`) };
    const dir = paper({ claims: [claim("a", 2), claim("b", 3)], files });
    const { json } = await run(dir);
    fs.rmSync(join(dir, "checks"), { recursive: true });
    const recheck = () =>
      pawl(dir, ["audit", json.run_dir, "--recheck", "--json", "--sandbox", "none"]);
    const rechecks = (now) => [
      { claim: "a", recorded: "holds", now: "holds" },
      { claim: "b", recorded: "fails", now },
    ];
    expect(await recheck()).toMatchObject({ code: 0, json: { rechecks: rechecks("fails") } });
    fs.writeFileSync(drift, "");
    expect(await recheck()).toMatchObject({ code: 1, json: { rechecks: rechecks("holds") } });
  });
});
