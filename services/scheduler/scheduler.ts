/** The scheduler's loop. What to do next is decided in plan.ts, and written by owned-run.ts. */

import { existsSync } from "node:fs";
import type { Logger } from "pino";
import type { Queue } from "../../shared/queue/queue.ts";
import { runPaths } from "../../shared/run/directory.ts";
import { Anchors } from "./anchors.ts";
import { clearInbox, decisionsFor } from "./decisions.ts";
import { Dispatcher } from "./dispatcher.ts";
import type { OwnedRun } from "./owned-run.ts";
import { endRun } from "./plan.ts";
import { writeReport } from "./run-directory.ts";
import { readSteering } from "./steering.ts";

const TICK_MS = 200;

/** Resolves when the run has ended and its records are complete. Rejects if one cannot be written. */
export async function drive(
  run: OwnedRun,
  queue: Queue,
  log: Logger,
  stop: AbortSignal,
): Promise<void> {
  const dispatcher = new Dispatcher(queue, log);
  await using anchors = new Anchors(run);
  let nextTickMs = 0;
  while (!run.state.ending) {
    const nowMs = performance.now();
    if (nowMs >= nextTickMs) {
      nextTickMs = nowMs + TICK_MS;
      const isStopped = stop.aborted || existsSync(runPaths(run.dir).stop);
      const stopped = { status: "stopped", reason: "the operator stopped the run" } as const;
      // A closing run leaves decisions for a resume: its gate has shut.
      const requests = [...readSteering(run, log), ...(run.state.closing ? [] : decisionsFor(run))];
      run.commit(isStopped ? endRun(run.state, stopped) : requests);
      clearInbox(run);
      anchors.dropIfDue(nowMs);
      continue;
    }
    dispatcher.offer(run.state, nowMs);
    await run.nextCommit(nextTickMs - nowMs);
  }
  clearInbox(run);
  await anchors.drop();
  writeReport(run);
}
