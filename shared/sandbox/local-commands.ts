/** The commands of one sandbox on this host: confined, marked and metered. */

import { tmpdir } from "node:os";
import { dirname } from "node:path";
import { taskset } from "./cores.ts";
import { CHORE, DiskLimit } from "./disk.ts";
import { folderMeter, freeBytesAt, namespaceMemory } from "./host-usage.ts";
import { findNamespaceInit, moment, selfLimiting } from "./process-tree.ts";
import type { ExecOptions, ExecResult, Sandboxes, SandboxSpec } from "./sandbox.ts";
import { start } from "./spawn.ts";
import { type Command, type Meter, runCommand } from "./supervise.ts";
import { WAITING_SHELL, WaitingShell } from "./waiting-shell.ts";
import type { Overlay } from "./workspace.ts";

export interface Place {
  workspace: string;
  /** Serves as the home and temporary directories. */
  scratch: string;
  overlay?: Overlay | undefined;
}

export interface Confinement extends Pick<Sandboxes, "name" | "guarantees"> {
  /**
   * Whether commands have namespaces of their own, in which their files are at /workspace, /tmp and /data.
   * Those take time to make, so they are made before the command is known.
   */
  hasOwnRoot?: boolean;
  /** The host's command line that runs `argv` confined. */
  wrap(
    argv: readonly string[],
    place: Place,
    spec: SandboxSpec,
    hasTunnel: boolean,
  ): readonly string[] | Promise<readonly string[]>;
  env: Record<string, string>;
}

interface Terms {
  spec: SandboxSpec;
  mark: string;
  confinement: Confinement;
  givenBytes: number;
}

interface Namespaces {
  shell: WaitingShell;
  firstPid: number;
}

const FULL_BELOW_BYTES = 64 * 1024;

export class LocalCommands implements AsyncDisposable {
  readonly #place: Place;
  readonly #terms: Terms;
  readonly #scratch: string;
  readonly #disk: DiskLimit | undefined;
  #waiting: Namespaces | undefined;

  constructor(place: Place, terms: Terms) {
    const { spec, confinement, givenBytes } = terms;
    this.#place = place;
    this.#terms = terms;
    this.#scratch = confinement.hasOwnRoot ? "/tmp" : place.scratch;
    this.#disk = confinement.guarantees.limitsDisk
      ? new DiskLimit(spec, {
          ...folderMeter(dirname(place.workspace), givenBytes),
          givenBytes,
          scratch: this.#scratch,
          run: (argv) => this.#run(argv, CHORE, []),
        })
      : undefined;
  }

  /** Makes the next command's namespaces, if it is to have any. */
  async prepare(): Promise<void> {
    const { spec, mark, confinement } = this.#terms;
    if (!confinement.hasOwnRoot || this.#waiting?.shell.hasEnded === false) return;
    await this[Symbol.asyncDispose]();
    await this.#place.overlay?.release();
    const since = moment();
    const command = await this.#start(WAITING_SHELL, true, { timeoutMs: spec.lifetimeMs });
    await using unused = new AsyncDisposableStack();
    const shell = unused.use(await WaitingShell.from(command));
    const firstPid = findNamespaceInit(mark, since);
    if (!firstPid) throw new Error("the sandbox ended before it was given a command");
    await this.#place.overlay?.hold(firstPid);
    unused.move();
    this.#waiting = { shell, firstPid };
  }

  async exec(argv: readonly string[], options: ExecOptions): Promise<ExecResult> {
    const disk = this.#disk;
    const ran = await this.#run(argv, options, disk ? [disk] : []);
    const settled = (await disk?.settle(ran)) ?? ran;
    const { ending, overuse } = settled;
    // A command that failed on a disk that something else has filled says nothing about the candidate.
    const hasFailed = ending.kind === "exited" && ending.code !== 0 && !overuse;
    if (hasFailed && freeBytesAt(this.#place.workspace) < FULL_BELOW_BYTES)
      throw new Error(`ENOSPC: no space left on device, in ${tmpdir()}`);
    return settled;
  }

  async #run(argv: readonly string[], options: ExecOptions, meters: Meter[]): Promise<ExecResult> {
    await this.prepare();
    if (!this.#waiting)
      return runCommand(
        (words, hasStdin) => this.#start(words, hasStdin, options),
        argv,
        options,
        meters,
      );
    const { shell, firstPid } = this.#waiting;
    const { memoryMb } = this.#terms.spec;
    const memory = memoryMb > 0 ? [namespaceMemory(memoryMb, firstPid)] : [];
    const run = (words: readonly string[], hasStdin: boolean): Command => {
      const limited = selfLimiting(words, options.timeoutMs);
      const command = shell.run('exec "$@"', limited, options.env ?? {}, hasStdin);
      this.#waiting = undefined;
      return command;
    };
    return runCommand(run, argv, options, [...meters, ...memory]);
  }

  async #start(
    argv: readonly string[],
    hasStdin: boolean,
    options: Pick<ExecOptions, "timeoutMs" | "env">,
  ): Promise<Command> {
    const { spec, mark, confinement } = this.#terms;
    const pin = spec.cores ? [`${taskset}`, "--cpu-list", spec.cores.join(",")] : [];
    const confined = [...pin, ...(await confinement.wrap(argv, this.#place, spec, hasStdin))];
    const env = { ...confinement.env, HOME: this.#scratch, TMPDIR: this.#scratch, ...options.env };
    const how = { cwd: this.#place.workspace, env, mark, hasStdin };
    return start(selfLimiting(confined, options.timeoutMs), how);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await using _unused = this.#waiting?.shell;
    this.#waiting = undefined;
  }
}
