/** What the sandboxes on this host share: a private folder on the host, and a marked process tree. */

import { lstatSync, mkdirSync, readdirSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { sha256 } from "../base/files.ts";
import { readFolder, removeFolder, writeFolder } from "../base/folder.ts";
import { taskset } from "./cores.ts";
import { CHORE, DiskLimit, totalBytes } from "./disk.ts";
import { folderMeter, freeBytesAt } from "./host-usage.ts";
import { killMarked, newMark, selfLimiting } from "./process-tree.ts";
import {
  type ExecOptions,
  type ExecResult,
  type FoundSandbox,
  mountPoint,
  type Sandbox,
  type Sandboxes,
  type SandboxSpec,
  WORKSPACE,
  withDataLinks,
} from "./sandbox.ts";
import { start } from "./spawn.ts";
import { type Command, type Meter, runCommand } from "./supervise.ts";

export interface Place {
  workspace: string;
  /** Serves as the home and temporary directories. */
  scratch: string;
}

export interface Confinement extends Pick<Sandboxes, "name" | "guarantees"> {
  /** Whether commands find their files at /workspace, /tmp and /data, and not where the host has them. */
  hasOwnRoot?: boolean;
  /** The host's command line that runs `argv` confined. */
  wrap(
    argv: readonly string[],
    place: Place,
    spec: SandboxSpec,
    hasTunnel: boolean,
  ): readonly string[] | Promise<readonly string[]>;
  env: Record<string, string>;
  /** Watches the memory of one command, whose processes carry `mark`. */
  memory?(memoryMb: number, mark: string): Meter;
}

const FULL_BELOW_BYTES = 64 * 1024;

/** A folder's name says all that an orphan's reaper needs: `pawl-<owner's hash>_<run>_<attempt>_<mark>`. */
export function localSandboxes(owner: string, confinement: Confinement): Sandboxes {
  const prefix = `pawl-${sha256(owner).slice(0, 12)}_`;
  const { hasOwnRoot } = confinement;
  const list = async (): Promise<FoundSandbox[]> =>
    readdirSync(tmpdir()).flatMap((id) => {
      if (!id.startsWith(prefix)) return [];
      const [, runId = "", attemptId] = /^(.*)_([^_]+)_\d+$/.exec(id.slice(prefix.length)) ?? [];
      const uid = lstatSync(join(tmpdir(), id), { throwIfNoEntry: false })?.uid;
      return attemptId && uid === process.getuid?.() ? [{ id, runId, attemptId }] : [];
    });
  return {
    name: confinement.name,
    guarantees: confinement.guarantees,
    list,
    async remove(id) {
      if (!(await list()).some((found) => found.id === id)) return;
      await killMarked(id.slice(id.lastIndexOf("_") + 1));
      removeFolder(join(tmpdir(), id));
    },
    async open(spec): Promise<Sandbox> {
      const mark = newMark();
      // On macOS the temporary folder is behind a link, and commands know it by its real path.
      const root = join(
        realpathSync(tmpdir()),
        `${prefix}${spec.runId ?? ""}_${spec.attemptId}_${mark}`,
      );
      const place = { workspace: join(root, "workspace"), scratch: join(root, "scratch") };
      try {
        for (const folder of [root, ...Object.values(place)]) mkdirSync(folder, { mode: 0o700 });
        writeFolder(
          place.workspace,
          withDataLinks(spec, (index, source) => (hasOwnRoot ? mountPoint(index) : source)),
        );
      } catch (error) {
        removeFolder(root);
        throw error;
      }
      return {
        workspace: hasOwnRoot ? WORKSPACE : place.workspace,
        exec: commandsIn(place, spec, mark, confinement),
        write: async (files) => writeFolder(place.workspace, files),
        read: async (keep, limit) => readFolder(place.workspace, keep, limit),
        [Symbol.asyncDispose]: async () => removeFolder(root),
      };
    },
  };
}

function commandsIn(
  place: Place,
  spec: SandboxSpec,
  mark: string,
  confinement: Confinement,
): Sandbox["exec"] {
  const pin = spec.cores ? [`${taskset}`, "--cpu-list", spec.cores.join(",")] : [];
  const scratch = confinement.hasOwnRoot ? "/tmp" : place.scratch;
  const run = (
    argv: readonly string[],
    options: ExecOptions,
    meters: Meter[],
  ): Promise<ExecResult> => {
    const env = { ...confinement.env, HOME: scratch, TMPDIR: scratch, ...options.env };
    const launch = async (words: readonly string[], hasStdin: boolean): Promise<Command> => {
      const confined = [...pin, ...(await confinement.wrap(words, place, spec, hasStdin))];
      const how = { cwd: place.workspace, env, mark, hasStdin };
      return start(selfLimiting(confined, options.timeoutMs), how);
    };
    return runCommand(launch, argv, options, meters);
  };
  const disk = confinement.guarantees.limitsDisk
    ? new DiskLimit(spec, {
        ...folderMeter(dirname(place.workspace), totalBytes(spec.files)),
        scratch,
        run: (argv) => run(argv, CHORE, []),
      })
    : undefined;
  return async (argv, options) => {
    const memory = spec.memoryMb > 0 ? confinement.memory?.(spec.memoryMb, mark) : undefined;
    const meters = [disk, memory].filter((meter) => meter !== undefined);
    const ran = await run(argv, options, meters);
    const settled = (await disk?.settle(ran)) ?? ran;
    const { ending, overuse } = settled;
    // A command that failed on a disk that something else has filled says nothing about the candidate.
    const hasFailed = ending.kind === "exited" && ending.code !== 0 && !overuse;
    if (hasFailed && freeBytesAt(place.workspace) < FULL_BELOW_BYTES)
      throw new Error(`ENOSPC: no space left on device, in ${tmpdir()}`);
    return settled;
  };
}
