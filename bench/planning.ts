/**
 * A `verify` run on as many claims as a list may hold: the time to plan a coder's next packet with
 * nothing cached, and the time to load such a list from its file.
 */

import { mkdtempDisposableSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parse } from "yaml";
import { kinds } from "../kinds/index.ts";
import { median } from "../kinds/optimize/statistics/evidence.ts";
import { verify } from "../kinds/verify/index.ts";
import { assign } from "../kinds/verify/planner/assign.ts";
import { MOST_CLAIMS } from "../kinds/verify/schemas/claims-file.ts";
import type { Run } from "../kinds/verify/state/state.ts";
import { random } from "../shared/base/random.ts";
import type { LoadedRun } from "../shared/config/loaded-run.ts";
import type { Draft, Event } from "../shared/events/events.ts";
import { fold, replay } from "../shared/run/fold.ts";
import { isOfKind } from "../shared/run/kind.ts";
import { loadRun } from "../shared/run/load.ts";

const REPEATS = 21;
const NEEDS_AT_RANDOM = 3;

const draw = random(1);
/** The earlier claims that claim `index` needs. */
const shapes: Record<string, (index: number) => number[]> = {
  wide: () => [],
  chain: (index) => (index > 0 ? [index - 1] : []),
  random: (index) =>
    Array.from({ length: Math.min(index, NEEDS_AT_RANDOM) }, () => Math.floor(draw() * index)),
};

export async function planning(): Promise<void> {
  const rows: object[] = [];
  for (const [graph, needsOf] of Object.entries(shapes)) {
    using dir = mkdtempDisposableSync(join(tmpdir(), "pawl-bench-"));
    const claims = writeRun(dir.path, needsOf);
    const startMs = performance.now();
    const loaded = await loadRun(kinds, join(dir.path, "run.yaml"));
    const loadMs = performance.now() - startMs;
    const parseMs = timeMs(() => parse(claims, { merge: true, maxAliasCount: -1 }));

    const run = adopted(loaded);
    const plans = Array.from({ length: REPEATS }, () => timeMs(() => planAfresh(run)));
    const floorMs = median(Array.from({ length: REPEATS }, () => timeMs(() => walk(run))));
    rows.push({
      graph,
      "first plan, ms": Number(plans[0]?.toFixed(1)),
      "median plan, ms": Number(median(plans).toFixed(1)),
      "× one walk": Number((median(plans) / floorMs).toFixed(1)),
      "file, MiB": Number((claims.length / 2 ** 20).toFixed(1)),
      "load, ms": Math.round(loadMs),
      "× bare parse": Number((loadMs / parseMs).toFixed(1)),
    });
  }
  console.table(rows);
}

/** A new version is what any verdict brings, and it discards the survey. */
function planAfresh(run: Run): void {
  run.kindState.version += 1;
  const [coder] = run.settings.coders;
  if (!coder || !assign(run, coder)?.packet) throw new Error("no packet was assigned");
}

/** The floor: each claim and each need is looked at once, for its depth. */
function walk({ kindState }: Run): void {
  const depths = new Map<string, number>();
  for (const [id, { claim }] of kindState.entries)
    depths.set(id, Math.max(0, ...claim.needs.map((need) => 1 + (depths.get(need) ?? 0))));
}

/** Claims share their check by an alias, as the examples' do. Gives the claims file's text. */
function writeRun(dir: string, needsOf: (index: number) => number[]): string {
  const lines = Array.from({ length: MOST_CLAIMS }, (_, n) => `f(${n}) = ${n} + ${n}`);
  const shared = '&check { run: "sh check.sh {data}", positive: yes, negatives: [no] }';
  const entries = lines.map(
    (line, index) => `
  - id: c${index}
    statement: The function doubles ${index}.
    quote: ${line}
    needs: [${needsOf(index).map((need) => `c${need}`)}]
    evidence: exact_proof
    check: { <<: ${index === 0 ? shared : "*check"}, data: ${index} }`,
  );
  const claims = `claims:${entries.join("")}\n`;
  const run = {
    ...{ kind: "verify", source: "source.md", claims: "claims.yaml" },
    coders: [{ model: "anthropic/claude-sonnet-5-5" }],
  };
  writeFileSync(join(dir, "source.md"), lines.join("\n"));
  writeFileSync(join(dir, "claims.yaml"), claims);
  writeFileSync(join(dir, "run.yaml"), JSON.stringify(run));
  return claims;
}

/** The run just after its list has passed the gate. */
function adopted({ kind, problem, settings, problemDir, places }: LoadedRun): Run {
  const stamp = (draft: Draft): Event => ({
    ...draft,
    ...{ seq: 0, id: "", at: "1970-01-01T00:00:00Z", prev: "", hash: "" },
  });
  const started: Draft = {
    ...{ type: "run.started", format: 1, runId: "planning", kind, problem, settings },
    ...{ sandbox: { asked: "none", used: "none" }, origin: { problemDir, places } },
  };
  const run = replay(kinds, [stamp(started)]);
  if (!isOfKind(run, verify)) throw new Error("the run file is not that of a verify run");
  const nodeId = `${run.problem.trees.checks}`;
  fold(run, stamp({ type: "node.proposed", nodeId }));
  fold(run, stamp({ type: "node.settled", nodeId, verdict: { kind: "adopted" }, steering: 0 }));
  return run;
}

function timeMs(work: () => unknown): number {
  const startMs = performance.now();
  work();
  return performance.now() - startMs;
}
