/**
 * Finds a sandbox's processes on the host. A child can leave its process group and clear its
 * environment, but it inherits its resource limits. Linux has ignored RLIMIT_LOCKS since 2.4, so a
 * random value of that limit marks a whole tree, harmlessly, and /proc shows who carries it.
 */
import { randomInt } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import which from "which";
import { hasCode } from "../base/errors.ts";
import { ORPHAN_GRACE_MS } from "./sandbox.ts";

const prlimit = which.sync("prlimit", { nothrow: true });
const timeout = which.sync("timeout", { nothrow: true });
const KILL_DEADLINE_MS = 10_000;
/** Far fewer than it takes to use every process id once. */
const FORKS_IN_ORDER = 1_000;

export const canMark = process.platform === "linux" && prlimit !== null && timeout !== null;

export function newMark(): string {
  return String(randomInt(2 ** 46, 2 ** 47));
}

export function marked(mark: string, argv: readonly string[]): string[] {
  return canMark ? [`${prlimit}`, `--locks=${mark}`, ...argv] : ["/usr/bin/env", ...argv];
}

/** `argv`, with a later timeout of its own in case Pawl is killed first. */
export function selfLimiting(argv: readonly string[], timeoutMs: number): readonly string[] {
  const seconds = (timeoutMs + ORPHAN_GRACE_MS) / 1000;
  return canMark ? [`${timeout}`, "--signal=KILL", `${seconds}`, ...argv] : argv;
}

/** The latest process id, and the count of all forks. NaN where the kernel does not say. */
export interface Moment {
  pid: number;
  forks: number;
}

export function moment(): Moment {
  return {
    pid: Number.parseInt(readProc("sys/kernel", "ns_last_pid"), 10),
    forks: Number(/^processes (\d+)/m.exec(readProc("", "stat"))?.[1]),
  };
}

/** Kills every marked process, and resolves once none is left. None is older than `since`. */
export async function killMarked(mark: string, since?: Moment): Promise<void> {
  if (!canMark) return;
  const deadlineMs = performance.now() + KILL_DEADLINE_MS;
  for (let pids = findMarked(mark, since); pids.length > 0; pids = findMarked(mark, since)) {
    if (performance.now() > deadlineMs)
      throw new Error(`could not end processes ${pids.join(" ")}`);
    pids.forEach(kill);
    await sleep(1);
  }
}

/** A negative id names a process group. */
export function kill(pid: number): void {
  try {
    process.kill(pid, "SIGKILL");
  } catch (error) {
    if (!hasCode(error, "ESRCH", "EPERM")) throw error;
  }
}

/** The first process of the PID namespace that the marked ones have made, by its id on the host. */
export function findNamespaceInit(mark: string, since: Moment): number | undefined {
  return findMarked(mark, since).find((pid) =>
    /^NSpid:.*\d\t1$/m.test(readProc(`${pid}`, "status")),
  );
}

function findMarked(mark: string, since: Moment | undefined): number[] {
  const line = new RegExp(`^Max file locks +\\S+ +${mark} `, "m");
  const names = readdirSync("/proc");
  const now = moment();
  // Until ids have come round again, only the higher ones need be read.
  const isInOrder = since && now.pid > since.pid && now.forks - since.forks < FORKS_IN_ORDER;
  return names
    .filter(
      (name) => Number(name) > (isInOrder ? since.pid : 0) && line.test(readProc(name, "limits")),
    )
    .filter((name) => isAlive(readProc(name, "status")))
    .map(Number);
}

/** A process whose first thread has exited shows as a zombie while its other threads run on. */
function isAlive(status: string): boolean {
  return /^State:\s+[^ZX\s]/m.test(status) || /^Threads:\s+(?![01]$)\d+$/m.test(status);
}

export function readProc(pid: string, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "latin1");
  } catch (error) {
    if (hasCode(error, "ENOENT", "ESRCH", "EACCES", "EPERM")) return "";
    throw error;
  }
}
