/** Says what is running, and for how long, so that slow work never looks like a hang. */

import { listed } from "../../shared/base/text.ts";
import type { Event } from "../../shared/events/events.ts";
import { modelFor, modelName } from "../../shared/events/settings.ts";
import type { RunState } from "../../shared/run/kind.ts";
import type { Attempt } from "../../shared/run/work.ts";
import { lastSaidAtMs, say } from "./output.ts";

/** With the tick, this keeps every gap under 30 seconds. */
const QUIET_MS = 25_000;
const TICK_MS = 1_000;
const MOST_SHOWN = 4;

interface Running {
  what: string;
  sinceMs: number;
}

/** Follows one run's events. Its times are this process's own, so a fleet's clock does not matter. */
export class Activity {
  /** When each live attempt began, or last finished a model call, and when each open call began. */
  readonly #sinceMs = new Map<string, number>();
  #newsAtMs: number;
  #reportAtMs: number;

  constructor(nowMs: number) {
    this.#newsAtMs = nowMs;
    this.#reportAtMs = nowMs;
  }

  /** `isNews` says that a line was printed for this event. */
  see(event: Event, isNews: boolean, nowMs: number): void {
    if (isNews) this.#newsAtMs = nowMs;
    if (event.type === "attempt.started" || event.type === "call.reserved")
      this.#sinceMs.set(event.attemptId, nowMs);
    if (event.type === "message.recorded" && event.from !== "agent")
      this.#sinceMs.set(event.attemptId, nowMs);
    if (event.type === "attempt.ended") this.#sinceMs.delete(event.attemptId);
  }

  /** A line is due when one piece of work has been slow, or when nothing at all has been printed. */
  lineDue(state: RunState, nowMs: number): string | undefined {
    if (state.ending || nowMs - this.#reportAtMs < QUIET_MS) return undefined;
    const running = [...state.attempts.values()]
      .flatMap((attempt): Running[] => {
        const what = describeAttempt(state, attempt);
        return what ? [{ what, sinceMs: this.#sinceMs.get(attempt.id) ?? this.#reportAtMs }] : [];
      })
      .toSorted((a, b) => a.sinceMs - b.sinceMs);
    if (nowMs - Math.min(this.#newsAtMs, running[0]?.sinceMs ?? nowMs) < QUIET_MS) return undefined;
    this.#reportAtMs = nowMs;
    const parts = running.map(({ what, sinceMs }) => `${what} (${formatWait(nowMs - sinceMs)})`);
    return `  … ${listed(parts, MOST_SHOWN) || "waiting for a service to take up the next task"}`;
  }
}

/** For slow work outside a run, such as building an image or fetching a source. */
export async function whileSaying<T>(what: string, work: Promise<T>): Promise<T> {
  const sinceMs = performance.now();
  const report = (): void => {
    const nowMs = performance.now();
    // Work that reports its own progress does so as often as this, and is given a tick to speak first.
    const dueMs = Math.max(sinceMs, lastSaidAtMs() + TICK_MS) + QUIET_MS;
    if (nowMs >= dueMs) say(`  … ${what} (${formatWait(nowMs - sinceMs)})`);
  };
  const timer = setInterval(report, TICK_MS);
  return await work.finally(() => clearInterval(timer));
}

export function everyTick(act: () => void): Disposable {
  return setInterval(act, TICK_MS).unref();
}

/** Undefined for a coder that waits at the gate, since the gate's own work is shown. */
function describeAttempt(
  state: RunState,
  { id, task, proposals, socket }: Attempt,
): string | undefined {
  const { work } = task;
  if (work.kind === "step")
    return `the gate is running ${work.step.name} on #${state.nodes.get(work.step.nodeId)?.number}`;
  if (work.kind === "fetch")
    return `fetching a source for #${state.nodes.get(work.nodeId)?.number}`;
  const who =
    work.kind === "iteration"
      ? work.coderId
      : `the ${work.kind === "review" ? work.role : "director"}`;
  if (state.unsettled.values().some((node) => proposals.includes(node.id))) return undefined;
  if (socket) return `${who} has a session open`;
  const model = modelFor(state.settings, work);
  const isCalling = state.spend.open.values().some(({ attemptId }) => attemptId === id);
  if (model && isCalling) return `${who} is waiting for ${modelName(model)}`;
  if (model && state.spend.outages.has(modelName(model)))
    return `${who} is waiting for ${modelName(model)} to come back`;
  return model
    ? `${who} is running a tool, or waiting to call ${modelName(model)}`
    : `${who} is at work`;
}

function formatWait(ms: number): string {
  const seconds = Math.round(ms / 1000);
  return seconds < 120 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}
