/**
 * Keeps a sandbox from filling the disk that the run and the other sandboxes need. A command that
 * writes too much fails as any other may, and what it wrote is deleted.
 */

import { findLayer } from "../base/layers.ts";
import { limits } from "../base/limits.ts";
import type { ExecOptions, ExecResult, SandboxSpec } from "./sandbox.ts";
import { endedFor, type Meter } from "./supervise.ts";

export const MiB = 2 ** 20;
/** A sandbox that wrote less than this is not why a disk is full. */
const BLAMELESS_BYTES = 32 * MiB;
/** The terms for a command that clears a sandbox. */
export const CHORE: ExecOptions = { timeoutMs: 120_000, signal: new AbortController().signal };

export interface DiskUse {
  /** The size of its workspace and its temporary folder. */
  heldBytes: number;
  freeBytes: number;
}

export interface Disk {
  everyMs: number;
  /** How much of what it measures was put there by Pawl. */
  givenBytes: number;
  /**
   * It may skip a costly measurement, and give undefined, if `isTooMuch` cannot be true. Unless
   * `isThorough`, it may go by an estimate in deciding that.
   */
  measure(isTooMuch: (use: DiskUse) => boolean, isThorough: boolean): Promise<DiskUse | undefined>;
  /** The temporary folder, as commands see it. */
  scratch: string;
  /** Runs a command of Pawl's own in the sandbox. */
  run(argv: string[]): Promise<ExecResult>;
}

/** No sandbox may write more than stays free, so the disk keeps room however many of them try. */
function allowedBytes(
  { diskMb = limits.sandbox.diskMb }: Pick<SandboxSpec, "diskMb">,
  writtenBytes: number,
  freeBytes: number,
): number {
  return Math.min(diskMb * MiB, Math.max(BLAMELESS_BYTES, (writtenBytes + freeBytes) / 2));
}

/**
 * The kernel's limit on one file, which stops a writer that is too quick to be measured. It is a little
 * more than is allowed, so that the sandbox is then found to be over its limit, and is cleared.
 */
export function fileSizeLimit(spec: SandboxSpec, freeBytes: number): number {
  return Math.floor(allowedBytes(spec, 0, freeBytes)) + 2 * MiB;
}

export class DiskLimit implements Meter {
  readonly everyMs: number;
  readonly #spec: SandboxSpec;
  readonly #disk: Disk;
  /** What the last clearing could not delete. A command may still run, so as to delete that itself. */
  #leftBytes = 0;
  #commandCount = 0;

  constructor(spec: SandboxSpec, disk: Disk) {
    this.everyMs = disk.everyMs;
    this.#spec = spec;
    this.#disk = disk;
  }

  async excess(isThorough = false): Promise<string | undefined> {
    const { givenBytes } = this.#disk;
    const allowed = ({ heldBytes, freeBytes }: DiskUse): number =>
      allowedBytes(this.#spec, heldBytes - givenBytes, freeBytes);
    const isTooMuch = (use: DiskUse): boolean =>
      use.heldBytes > Math.max(givenBytes + allowed(use), this.#leftBytes + MiB);
    const use = await this.#disk.measure(isTooMuch, isThorough);
    if (!use || !isTooMuch(use)) return undefined;
    return `writing more than ${Math.floor(allowed(use) / MiB)} MiB to disk. Its temporary files and its large new ones are deleted`;
  }

  /** A short command ends before it is first measured, so the sandbox is measured after it too. */
  async settle(ran: ExecResult): Promise<ExecResult> {
    // A launch at the gate is a sandbox's only command, and an estimate will do for that.
    const excess = await this.excess(++this.#commandCount > 1);
    if (!excess) return ran;
    const { scratch, run, measure } = this.#disk;
    await run(["find", scratch, "-mindepth", "1", "-delete"]);
    const { files, layers = [] } = this.#spec;
    const large = await run(["find", ".", "-type", "f", "-size", "+1024k", "-print0"]);
    const made = large.stdout
      .split("\0")
      .filter((path) => path.startsWith("./") && !path.startsWith("./.git/"))
      .filter((path) => !files.has(path.slice(2)) && !findLayer(layers, path.slice(2)));
    await run(["rm", "-f", "--", ...made]);
    this.#leftBytes = (await measure(() => true, true))?.heldBytes ?? 0;
    return ran.overuse ? ran : endedFor(excess, ran);
  }
}
