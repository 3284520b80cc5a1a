/**
 * Measures what a sandbox on this host uses. A cgroup or a disk quota would need privileges, so Pawl
 * looks several times a second, and ends a command that has gone past a limit.
 */
import { execFile } from "node:child_process";
import { readdirSync, statfsSync } from "node:fs";
import { hasCode } from "../base/errors.ts";
import { type Disk, MiB } from "./disk.ts";
import { readProc } from "./process-tree.ts";
import type { Meter } from "./supervise.ts";

const EVERY_MS = 50;
const THOROUGH_MS = 20_000;
const KiB = 1024;

export function freeBytesAt(folder: string): number {
  const { bavail, bsize, blocks } = statfsSync(folder);
  return blocks > 0 ? bavail * bsize : Number.POSITIVE_INFINITY;
}

/**
 * Adding up a folder is slow, and would disturb a timed launch. So its growth is estimated as the fall
 * in the disk's free space, and it is added up when that much would be too much. It is also added up
 * now and then, since another program may free space just as this one takes it.
 */
export function folderMeter(root: string, givenBytes: number): Pick<Disk, "everyMs" | "measure"> {
  let last = { heldBytes: givenBytes, freeBytes: freeBytesAt(root) };
  let dueAtMs = performance.now() + THOROUGH_MS;
  return {
    everyMs: EVERY_MS,
    async measure(isTooMuch, isThorough) {
      const freeBytes = freeBytesAt(root);
      last = {
        heldBytes: last.heldBytes + Math.max(0, last.freeBytes - freeBytes || 0),
        freeBytes,
      };
      if (!isThorough && !isTooMuch(last) && performance.now() < dueAtMs) return undefined;
      dueAtMs = performance.now() + THOROUGH_MS;
      last = { heldBytes: await sizeOfFolder(root), freeBytes };
      return last;
    },
  };
}

/** du fails when a file vanishes under it, and gives the total all the same. */
function sizeOfFolder(root: string): Promise<number> {
  return new Promise((resolve) => {
    execFile("du", ["-sk", root], { maxBuffer: Infinity }, (_, stdout) =>
      resolve((Number.parseInt(stdout, 10) || 0) * KiB),
    );
  });
}

/**
 * The memory of all the processes in a bubblewrap sandbox, and of its files in /dev/shm. A process can
 * shed its mark, but the /proc of the sandbox's first process still lists it.
 */
export function namespaceMemory(memoryMb: number, firstPid: number): Meter {
  return {
    everyMs: 2 * EVERY_MS,
    excess: async () =>
      holdsMore(`${firstPid}/root`, memoryMb * MiB)
        ? `using more than ${memoryMb} MiB of memory`
        : undefined,
  };
}

function holdsMore(root: string, limitBytes: number): boolean {
  try {
    // Once the sandbox has ended, its id may go to a process that has the host's own /proc.
    if (readProc(`${root}/proc/self`, "status")) return false;
    const pids = readdirSync(`/proc/${root}/proc`).filter((name) => Number(name) > 0);
    const { blocks, bfree, bsize } = statfsSync(`/proc/${root}/dev`);
    const total = (file: string, own: string, shared: string): number => {
      const texts = pids.map((pid) => readProc(`${root}/proc/${pid}`, file));
      return sumField(texts, own) + Math.max(sumField(texts, shared), (blocks - bfree) * bsize);
    };
    // The quick figures count a page once for each process that shares it, as forked workers do.
    return (
      total("status", "RssAnon|VmSwap", "RssShmem") > limitBytes &&
      total("smaps_rollup", "Pss_Anon|SwapPss", "Pss_Shmem") > limitBytes
    );
  } catch (error) {
    // The sandbox has just ended.
    if (hasCode(error, "ENOENT", "ESRCH", "EACCES")) return false;
    throw error;
  }
}

function sumField(texts: string[], fields: string): number {
  const figures = texts.join("").matchAll(new RegExp(`^(?:${fields}):\\s+(\\d+) kB`, "gm"));
  return figures.reduce((sum, [, kilobytes]) => sum + Number(kilobytes) * KiB, 0);
}
