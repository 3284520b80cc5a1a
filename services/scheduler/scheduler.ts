/** The scheduler's loop. What to do next is decided in plan.ts, and written by owned-run.ts. */

import { existsSync } from "node:fs";
import type { Logger } from "pino";
import type { Draft } from "../../shared/events/events.ts";
import type { Queue } from "../../shared/queue/queue.ts";
import { undecided } from "../../shared/run/approvals.ts";
import { runPaths } from "../../shared/ledger/directory.ts";
import { Anchors } from "./anchors.ts";
import { clearInbox, decisionsFor } from "./decisions.ts";
import { Digests, writeDigest } from "./digest-file.ts";
import { Dispatcher } from "./dispatcher.ts";
import { endRun, STOPPED } from "./endings.ts";
import { Notifier, tellOfFailure } from "./notifier.ts";
import { commitWithOverrides } from "./overrides.ts";
import type { OwnedRun } from "./owned-run.ts";
import { writeReport } from "./run-directory.ts";
import { readSteering } from "./steering.ts";

const TICK_MS = 200;

export type Signals = Partial<Record<"stop" | "stopNow" | "leave", AbortSignal>>;

/**
 * Resolves when the run has ended and its records are complete. Rejects if one cannot be written.
 * `stop` ends the run once its open model calls have settled, and `stopNow` ends it without them.
 * `leave` gives it up as it is, for another scheduler to go on with.
 */
export async function drive(
  run: OwnedRun,
  queue: Queue,
  log: Logger,
  signals: Signals,
): Promise<void> {
  log.info({ epoch: run.state.epoch }, "owns the run");
  try {
    await loop(run, queue, log, signals);
  } catch (error) {
    await tellOfFailure(run, error);
    throw error;
  }
}

async function loop(run: OwnedRun, queue: Queue, log: Logger, signals: Signals): Promise<void> {
  const { state } = run;
  const dispatcher = new Dispatcher(queue, log);
  const notifier = new Notifier(run);
  await using anchors = new Anchors(run);
  const digests = new Digests(run);
  let tickMs = 0;
  // Whoever is asked about a candidate must be able to read it, without waiting for the run's end.
  let asked = "";
  while (!state.ending) {
    if (signals.leave?.aborted) return await anchors.drop();
    const nowMs = performance.now();
    if (nowMs >= tickMs) {
      digests.writeIfDue(nowMs);
      tickMs = nowMs + TICK_MS;
      commitWithOverrides(run, operatorsWishes(run, log, signals));
      clearInbox(run);
      const asking = undecided(state)
        .map(({ id }) => id)
        .join();
      if (asking && asking !== asked) await writeReport(run);
      asked = asking;
      anchors.dropIfDue(nowMs);
      void notifier.send();
      continue;
    }
    dispatcher.offer(state, nowMs);
    await run.nextCommit(tickMs - nowMs);
  }
  clearInbox(run);
  writeDigest(run);
  // Whoever is told of the end must find a report.
  if (state.untold.length > 0) await writeReport(run);
  await notifier.send();
  await anchors.drop();
  await writeReport(run);
}

function operatorsWishes(run: OwnedRun, log: Logger, { stop, stopNow }: Signals): Draft[] {
  const { state } = run;
  const paths = runPaths(run.dir);
  if (stopNow?.aborted || existsSync(paths["stop-now"])) return endRun(state, STOPPED);
  if (stop?.aborted || existsSync(paths.stop)) {
    const isWaiting = state.stopping || state.spend.open.size > 0;
    return isWaiting ? [{ type: "run.stopping", epoch: state.epoch }] : endRun(state, STOPPED);
  }
  const pausing: Draft[] = existsSync(paths.pause)
    ? [{ type: "run.pausing", epoch: state.epoch }]
    : [];
  // A closing run leaves decisions for a resume: its gate has shut.
  return [...readSteering(run, log), ...(state.closing ? [] : decisionsFor(run)), ...pausing];
}
