/** What a run file says about a peer's folder, which has no problem.yaml to say it in. */
import { existsSync, realpathSync } from "node:fs";
import { basename, join, relative, resolve } from "node:path";
import { confine } from "../../../shared/base/files.ts";
import { isReserved } from "../../../shared/base/scope.ts";
import { displayPath } from "../../../shared/base/user-files.ts";
import { parseCommand } from "../../../shared/config/command.ts";
import { locate, type Source } from "../../../shared/config/source.ts";
import { isWithin } from "../../../shared/sandbox/toolchains.ts";
import { PROBLEM_FILE } from "../schemas/problem.ts";
import { TASK_FILE } from "./gpu-mode/task.ts";
import type { Mount, Options } from "./peers/peer.ts";
import type { RunFile } from "./schema.ts";

export function readPeerOptions(source: Source, file: RunFile, folder: string): Options {
  const manifest = [PROBLEM_FILE, TASK_FILE].find((name) => existsSync(join(folder, name)));
  const given = (["setup", "data"] as const).find((key) => file[key] !== undefined);
  if (manifest && given) {
    const place = given === "setup" ? "under entrypoints in" : "at the top of";
    const fix = manifest === PROBLEM_FILE ? `Put it ${place} that file.` : "Remove it.";
    const cause = `is for a peer's folder, and ${displayPath(folder)} has a ${manifest}.`;
    throw source.fault([given], `${cause} ${fix}`);
  }
  // The problem's loader parses it too, but could not point at this file's line.
  if (file.setup) parseCommand(source, ["setup"], file.setup, ["python"]);
  return { ...file.peer, setup: file.setup, mounts: readMounts(source, file, folder) };
}

function readMounts(source: Source, { data = [] }: RunFile, folder: string): Mount[] {
  const mounts: Mount[] = [];
  for (const [index, { from, at, visible }] of data.entries()) {
    const key = ["data", index];
    const inFolder = resolve(folder, from);
    const found = existsSync(inFolder) ? inFolder : locate(source, key, from);
    const real = realpathSync(found);
    if (isWithin(real, realpathSync(folder)))
      throw source.fault(key, `${from} holds the whole problem. Name only the data.`);
    const path = confine(at ?? confine(relative(folder, found)) ?? basename(found));
    if (!path || path === "." || isReserved(path))
      throw source.fault(key, `cannot be mounted at ${at ?? from}. Give "at" a path such as data.`);
    const clash = mounts.find((other) => overlap(other.path, path));
    if (clash)
      throw source.fault(key, `${path} overlaps ${clash.path}. Give one of them another "at".`);
    if (resolve(folder, path) !== found && existsSync(join(folder, path)) && at === undefined) {
      const fix = `To replace it, say so: {from: ${from}, at: ${path}}.`;
      throw source.fault(key, `${displayPath(folder)} has a ${path} of its own. ${fix}`);
    }
    mounts.push({ path, source: real, isVisible: visible });
  }
  return mounts;
}

function overlap(one: string, other: string): boolean {
  return `${one}/`.startsWith(`${other}/`) || `${other}/`.startsWith(`${one}/`);
}
