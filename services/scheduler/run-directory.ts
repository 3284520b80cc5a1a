/** Creates a run directory, and takes ownership of one. */

import { mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { openTree } from "../../shared/base/trees.ts";
import { type DraftOf, FORMAT_VERSION, parseOptions } from "../../shared/events/events.ts";
import { audit } from "../../shared/ledger/audit.ts";
import { lockRun, makeRunsDir, PRIVATE_FOLDER, runPaths } from "../../shared/ledger/directory.ts";
import { anchor, initHistory, unlockHistory } from "../../shared/ledger/history.ts";
import { Ledger } from "../../shared/ledger/ledger.ts";
import { appendMirror, rewriteMirror } from "../../shared/ledger/mirror.ts";
import { advance, replay } from "../../shared/run/fold.ts";
import { Halt } from "../../shared/run/halt.ts";
import { findKind, type Kind, type RunState } from "../../shared/run/kind.ts";
import { resultDocuments } from "../../shared/run/summary.ts";
import { clearInbox, decisionsFor } from "./decisions.ts";
import { releaseAll } from "./endings.ts";
import { commitWithOverrides } from "./overrides.ts";
import { OwnedRun } from "./owned-run.ts";
import { STEERING_TEMPLATE } from "./steering.ts";

export type NewRun = Omit<DraftOf<"run.started">, "type" | "format">;

/** The directory appears whole or not at all, so whatever a crash leaves can be resumed. */
export async function createRun(
  kinds: readonly Kind[],
  runsDir: string,
  run: NewRun,
  blobs: Buffer[],
): Promise<string> {
  const kind = findKind(kinds, run.kind);
  const problem = kind.schemas.problem.parse(run.problem, parseOptions(0));
  makeRunsDir(runsDir);
  const staging = join(runsDir, `.${run.runId}`);
  const paths = runPaths(staging);
  mkdirSync(staging, { mode: PRIVATE_FOLDER });
  try {
    await initHistory(staging);
    {
      using ledger = new Ledger(paths.database);
      const seeds = kind.state.seeds(problem);
      const lines = ledger.transact(Date.now(), (append) => {
        append({ type: "run.started", format: FORMAT_VERSION, ...run, problem }, blobs);
        for (const nodeId of seeds) append({ type: "node.proposed", nodeId });
      });
      appendMirror(paths.mirror, lines);
      const files = new Map(seeds.flatMap((seed) => [...openTree(seed, ledger.readBlob)]));
      const documents = resultDocuments(replay(kinds, ledger.events()), ledger.readBlob);
      await anchor(staging, {
        head: ledger.head,
        ...(documents ?? { subject: `Start ${run.runId}`, files }),
        isFirst: true,
      });
    }
    writeFileSync(paths.steering, STEERING_TEMPLATE);
    renameSync(staging, join(runsDir, run.runId));
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
  return resolve(runsDir, run.runId);
}

/** Locks the run, checks its chain and repairs its mirror. Disposing of the result lets it go. */
export async function ownRun(
  kinds: readonly Kind[],
  dir: string,
  now?: () => number,
): Promise<OwnedRun & Disposable> {
  const paths = runPaths(dir);
  using held = new DisposableStack();
  held.use(lockRun(dir));
  let state: RunState | undefined;
  const { breaks } = await audit(dir, {
    isLive: false,
    visit: (event) => {
      state = advance(kinds, state, event);
    },
  });
  const fatal = breaks.find(({ record }) => record !== "mirror");
  if (fatal || !state) {
    const fix = "Nothing was changed: restore the run directory from a copy.";
    throw new Error(`the ${fatal?.record} is broken: ${fatal?.message}. ${fix}`);
  }
  const ledger = held.use(new Ledger(paths.database));
  if (breaks.length > 0) rewriteMirror(paths.mirror, ledger.rows());
  unlockHistory(dir);
  const run = new OwnedRun(dir, ledger, state, now);
  clearInbox(run);
  held.use(run.memory);
  held.use(run.artifacts);
  const owned = held.move();
  return Object.assign(run, { [Symbol.dispose]: () => owned.dispose() });
}

/** Starts a new epoch. Attempts that the last one left live are superseded. */
export function resumeRun(
  run: OwnedRun,
  change: Omit<DraftOf<"run.resumed">, "type" | "epoch">,
  blobs?: Buffer[],
): void {
  for (const how of Halt.options) rmSync(runPaths(run.dir)[how], { force: true });
  const resumed = { type: "run.resumed", epoch: run.state.epoch + 1, ...change } as const;
  commitWithOverrides(run, [resumed, ...releaseAll(run.state), ...decisionsFor(run)], blobs);
  clearInbox(run);
}

/** The page's code is loaded only now, since most commands that load this file never need it. */
export async function writeReport(run: OwnedRun): Promise<void> {
  const { ownersReport, saveReport } = await import("../../shared/page/report.ts");
  saveReport(runPaths(run.dir).report, await ownersReport(run.dir, run.state, run.head));
}
