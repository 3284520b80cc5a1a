/**
 * Runs that an earlier Pawl wrote, and paused. Every later one must read them alike and finish them.
 * If this fails, mend the reader: the fixtures are never made again.
 */

import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { unbundleHistory } from "../../shared/ledger/history.ts";
import { folder, pawl, root } from "../support/project.ts";

const STORED = {
  optimize: {
    audit: {
      events: 62,
      anchors: 6,
      head: "49dc75090c72196c4824035e8ca5622f9e751028c9c3a2894409a7c26972165f",
    },
    status: {
      ...{ run_id: "toy-bc1d4e", iterations: 4, candidates: 4, launches: 29, champion_changes: 2 },
      ...{ baseline_score: 10, champion_score: 6, assurance: "shared-process" },
      champion_hash: "b049b0fc67123b7c5c05a50f30d2fb0b85a8da3b60e4aab50638e893ee3565e8",
      certificate: { confirmed: true, gain: 10 / 6, pairs: 2, fresh_seeds_checked: 3 },
    },
    search: ["halving", "Candidate #3: new best: cost 8"],
    shown: "the correctness check failed",
    end: { status: "done", iterations: 6, champion_score: 4, certificate: { gain: 2.5 } },
  },
  verify: {
    audit: {
      events: 52,
      anchors: 3,
      head: "145b633cdf70cc36684c4da155414fa0247072cffa907e9f66bf6e653c543710",
    },
    status: {
      ...{ run_id: "even-65b774", iterations: 2, assumptions: 0, overridden: [] },
      claims: { solid: 1, refuted: 1, unsupported: 0, open: 2 },
    },
    search: ["refuted", "#3: three is refuted."],
    shown: "3 is odd",
    end: { status: "done", claims: { solid: 3, refuted: 1, unsupported: 0, open: 0 } },
  },
  explore: {
    audit: {
      events: 37,
      anchors: 2,
      head: "ead86c9487aea3564280e4c926a74ddaffb0d7378805bc90f31ef6579552bafa",
    },
    status: {
      ...{ run_id: "sums-583115", iterations: 1, designs: 1, promoted: null },
      metrics: { seconds: 1.014, by_state: { EVALUATED: 1 }, sources: 1, reviewer_agreement: 1 },
    },
    search: ["route", "it meets the thresholds, with a trimmed mean of 4.00"],
    shown: "Route d1 is fast.",
    end: { status: "awaiting_approval", iterations: 2, designs: 2 },
  },
};

async function restore(kind) {
  const stored = join(root, "test/fixtures/format-1", kind);
  const dir = folder();
  const runDir = join(dir, "runs", STORED[kind].status.run_id);
  for (const name of ["ledger.db", "ledger.jsonl"]) cpSync(join(stored, name), join(runDir, name));
  await unbundleHistory(runDir, join(stored, "history.bundle"));
  const ask = async (command, ...args) => {
    const { code, json, stderr } = await pawl(dir, [command, runDir, ...args, "--json"]);
    expect(code, stderr).toBe(0);
    return json;
  };
  return { dir, runDir, ask, read: (path) => readFileSync(join(runDir, path), "utf8") };
}

describe.each(Object.entries(STORED))("a stored %s run", (kind, known) => {
  test("is read as it was written", async () => {
    const { ask, read } = await restore(kind);
    expect(await ask("status")).toMatchObject({
      ...{ kind, status: "paused", stop_reason: "the operator paused the run" },
      ...{ total_cost_usd: 0, watchdog_kills: 0, held: [], ...known.status },
    });
    expect(await ask("audit")).toMatchObject({ ok: true, breaks: [], ...known.audit });
    const lines = read("ledger.jsonl").trimEnd().split("\n");
    expect(await ask("ledger")).toMatchObject(lines.map((line) => JSON.parse(line)));
    const [word, title] = known.search;
    expect(await ask("search", word)).toMatchObject([{ title: expect.stringContaining(title) }]);
    await ask("report");
    expect(read("report.html")).toContain(known.shown);
  });

  test("resumes to its end, on the same chain", async () => {
    const { ask, read } = await restore(kind);
    const before = read("ledger.jsonl");
    expect(await ask("resume", "--sandbox", "none")).toMatchObject(known.end);
    if (kind === "explore") {
      await ask("approve");
      expect(await ask("status")).toMatchObject({ status: "done", promoted: "d1" });
    }
    expect(read("ledger.jsonl").slice(0, before.length)).toBe(before);
    expect(await ask("audit")).toMatchObject({ ok: true });
  });
});

test("a stored champion is exported as the bytes that were scored", async () => {
  const { dir, ask } = await restore("optimize");
  await ask("champion", "--export", "best.sh");
  expect(readFileSync(join(dir, "best.sh"), "utf8")).toBe("answer=42\nscore=6\n");
});
