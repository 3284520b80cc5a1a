/** Keeps timed launches apart from all else: on cores of their own, and one at a time. */
import { existsSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import which from "which";
import { tryLock } from "../base/lock.ts";

/** `cores` is how many a timed launch gets: half of the machine's if it is not given. */
export interface Timing {
  cores?: number | undefined;
}

export interface Placement {
  /** Undefined means all of them. */
  cores: number[] | undefined;
  /** Whether it must wait for its turn with timed launches. */
  takesTurn: boolean;
}

export const taskset = which.sync("taskset", { nothrow: true });
const TURN_POLL_MS = 3;
const LONG_WAIT_MS = 60_000;

/** Where the cores cannot be divided, every launch of a timed problem has the machine to itself. */
export function place(timing: Timing | undefined, isTimed: boolean, given?: number[]): Placement {
  if (!timing) return { cores: undefined, takesTurn: false };
  const allowed = given ?? allowedCores();
  const count = timing.cores ?? Math.floor(allowed.length / 2);
  if (count < 1 || count >= allowed.length) return { cores: undefined, takesTurn: true };
  // The last cores, since the first ones field the most interrupts.
  return { cores: isTimed ? allowed.slice(-count) : allowed.slice(0, -count), takesTurn: isTimed };
}

/** One turn for each of this user's runs, since they all choose the same cores. */
export async function takeTurn(signal: AbortSignal, onLongWait: () => void): Promise<Disposable> {
  using _patience = setTimeout(onLongWait, LONG_WAIT_MS);
  const path = join(tmpdir(), `pawl-timing-${process.getuid?.()}.lock`);
  for (;;) {
    const turn = tryLock(path, 0);
    if (turn) return turn;
    await sleep(TURN_POLL_MS, undefined, { signal });
  }
}

function allowedCores(): number[] {
  if (!taskset || !existsSync("/proc/self/status")) return [];
  const [, list = ""] =
    /^Cpus_allowed_list:\s*(\S+)/m.exec(readFileSync("/proc/self/status", "latin1")) ?? [];
  return list.split(",").flatMap((range) => {
    const [first = 0, last = first] = range.split("-").map(Number);
    return Array.from({ length: last - first + 1 }, (_, offset) => first + offset);
  });
}
