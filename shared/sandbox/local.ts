/** What bubblewrap and `none` share: a private folder on the host, and a marked process tree. */

import { lstatSync, mkdirSync, readdirSync, statfsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { sha256 } from "../files.ts";
import { readFolder, removeFolder, writeFolder } from "../folder.ts";
import { taskset } from "./cores.ts";
import { start } from "./launcher.ts";
import { killMarked, newMark, selfLimiting } from "./process-tree.ts";
import {
  type FoundSandbox,
  mountPoint,
  type Sandbox,
  type Sandboxes,
  type SandboxSpec,
  WORKSPACE,
  withDataLinks,
} from "./sandbox.ts";
import { type Command, runCommand } from "./supervise.ts";

export interface Place {
  workspace: string;
  /** Serves as the home and temporary directories. */
  scratch: string;
}

export interface Confinement extends Pick<Sandboxes, "name" | "guarantees"> {
  /** The host's command line that runs `argv` confined. */
  wrap(argv: readonly string[], place: Place, spec: SandboxSpec): readonly string[];
  env(place: Place): Record<string, string>;
}

const FULL_BELOW_BYTES = 64 * 1024;

/** A folder's name says all that an orphan's reaper needs: `pawl-<owner's hash>_<run>_<attempt>_<mark>`. */
export function localSandboxes(owner: string, confinement: Confinement): Sandboxes {
  const prefix = `pawl-${sha256(owner).slice(0, 12)}_`;
  const isConfined = confinement.guarantees.hidesHostFiles;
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
      const root = join(tmpdir(), `${prefix}${spec.runId ?? ""}_${spec.attemptId}_${mark}`);
      const place = { workspace: join(root, "workspace"), scratch: join(root, "scratch") };
      try {
        for (const folder of [root, ...Object.values(place)]) mkdirSync(folder, { mode: 0o700 });
        writeFolder(
          place.workspace,
          withDataLinks(spec, (index, source) => (isConfined ? mountPoint(index) : source)),
        );
      } catch (error) {
        removeFolder(root);
        throw error;
      }
      const pin = spec.cores ? [`${taskset}`, "--cpu-list", spec.cores.join(",")] : [];
      return {
        workspace: isConfined ? WORKSPACE : place.workspace,
        async exec(argv, options) {
          const env = { ...confinement.env(place), ...options.env };
          const launch = (words: readonly string[], hasStdin: boolean): Promise<Command> => {
            const confined = [...pin, ...confinement.wrap(words, place, spec)];
            return start(selfLimiting(confined, options.timeoutMs), {
              cwd: place.workspace,
              env,
              mark,
              hasStdin,
            });
          };
          const result = await runCommand(launch, argv, options);
          const { ending } = result;
          if (ending.kind === "exited" && ending.code !== 0) refuseFullDisk(place.workspace);
          return result;
        },
        write: async (files) => writeFolder(place.workspace, files),
        read: async (keep, limit) => readFolder(place.workspace, keep, limit),
        [Symbol.asyncDispose]: async () => removeFolder(root),
      };
    },
  };
}

/** A command that failed on a full disk says nothing about the candidate. */
function refuseFullDisk(folder: string): void {
  const { bavail, bsize, blocks } = statfsSync(folder);
  if (blocks > 0 && bavail * bsize < FULL_BELOW_BYTES) {
    throw new Error(`ENOSPC: no space left on device, in ${tmpdir()}`);
  }
}
