/**
 * Shares layers where there is no overlay, by taking files over from a workspace that has been used.
 * No command can forge a file's change time, so one that still has its own is known to be untouched.
 * That costs a look at every file, and no copy.
 */

import { lstatSync, mkdirSync, readdirSync, renameSync, type Stats, statfsSync } from "node:fs";
import { join } from "node:path";
import { type File, isSameFile, listFolders, parentFolders } from "../base/files.ts";
import { collectFiles, fileWriter, removeFolder, walkFolder } from "../base/folder.ts";
import { findLayer, type Layer, layerKey } from "../base/layers.ts";
import { pacer } from "../base/pace.ts";
import { newCacheFolder } from "./layer-cache.ts";
import type { Workspace } from "./workspace.ts";
import { copyLayers } from "./workspace.ts";

/** How a file or folder was when the workspace was filled. */
type Stamp = Pick<Stats, "ino" | "ctimeMs" | "mtimeMs" | "size">;

interface Used {
  folder: string;
  layers: readonly Layer[];
  stamps: Map<string, Stamp>;
}

const REPLACED: Stamp = { ino: -1, ctimeMs: 0, mtimeMs: 0, size: 0 };
const TMPFS = 0x01021994;
const MOST_IDLE = 3;
const idle: Used[] = [];

/** On tmpfs, a write through a memory map can leave a file's times as they were. */
export function showsEveryWrite(folder: string): boolean {
  return statfsSync(folder).type !== TMPFS;
}

export async function reusedWorkspace(
  folder: string,
  layers: readonly Layer[],
): Promise<Workspace> {
  mkdirSync(folder, { mode: 0o700 });
  const stamps = await fill(folder, layers);
  return {
    givenBytes: stamps.values().reduce((sum, { size }) => sum + size, 0),
    write(more) {
      // Some kernels' clocks are too coarse to tell a file from one that has only just replaced it.
      for (const path of more.flatMap(({ files }) => [...files.keys()])) stamps.set(path, REPLACED);
      return copyLayers(folder, more);
    },
    async changes(wanted) {
      const touched = new Set(stamps.keys());
      const changed = walkFolder(folder).filter(([path, stats]) => {
        const isChanged = !matches(stamps.get(path), stats);
        if (isChanged) touched.add(path);
        else touched.delete(path);
        return isChanged;
      });
      return { files: await collectFiles(folder, changed, wanted), touched };
    },
    async [Symbol.asyncDispose]() {
      const kept = newCacheFolder();
      try {
        renameSync(folder, kept);
        idle.push({ folder: kept, layers, stamps });
      } catch {
        // A command has removed or locked it, or the watchdog has.
        removeFolder(kept);
      }
      for (const used of idle.splice(0, idle.length - MOST_IDLE)) removeFolder(used.folder);
    },
  };
}

async function fill(folder: string, layers: readonly Layer[]): Promise<Map<string, Stamp>> {
  const used = takeClosest(layers);
  const stamps = used ? await takeOver(used, folder, layers) : new Map<string, Stamp>();
  const pace = pacer();
  const written = new Set<string>();
  for (const layer of layers) {
    const write = fileWriter(folder, layer.mtimeMs);
    for (const [path, file] of layer.files) {
      if (stamps.has(path) || findLayer(layers, path) !== layer) continue;
      write(path, file);
      for (const each of [...parentFolders(path), path]) written.add(each);
      await pace();
    }
  }
  for (const path of written) stamp(stamps, folder, path);
  return stamps;
}

function takeClosest(layers: readonly Layer[]): Used | undefined {
  const keys = new Set(layers.filter(({ hash }) => hash).map(layerKey));
  const inCommon = (used: Used): number =>
    used.layers.reduce((sum, each) => sum + (keys.has(layerKey(each)) ? each.files.size : 0), 0);
  const [closest] = idle.toSorted((a, b) => inCommon(b) - inCommon(a));
  return closest && inCommon(closest) > 0 ? idle.splice(idle.indexOf(closest), 1)[0] : undefined;
}

/**
 * Moves over what is untouched and still wanted. A folder that has changed in any way is made anew, since
 * a command could have left something in its attributes.
 */
async function takeOver(
  used: Used,
  folder: string,
  layers: readonly Layer[],
): Promise<Map<string, Stamp>> {
  const { sound, mixed } = await sortOut(used, layers);
  const move = (prefix: string): void => {
    for (const path of readdirSync(join(used.folder, prefix)).map((name) => prefix + name)) {
      if (mixed.has(path)) {
        mkdirSync(join(folder, path));
        move(`${path}/`);
      } else if (sound.has(path)) renameSync(join(used.folder, path), join(folder, path));
      else continue;
      stamp(sound, folder, path);
    }
  };
  try {
    move("");
  } finally {
    removeFolder(used.folder);
  }
  return sound;
}

/** `sound` is all that can stay as it is. A `mixed` folder is wanted, and only some of it is sound. */
async function sortOut(
  used: Used,
  layers: readonly Layer[],
): Promise<{ sound: Map<string, Stamp>; mixed: Set<string> }> {
  const [sound, mixed] = [new Map<string, Stamp>(), new Set<string>()];
  const isWantedFolder = (path: string): boolean =>
    layers.some(({ files }) => listFolders(files).has(path));
  const isSameIn = (path: string): boolean => {
    const [old, now] = [findLayer(used.layers, path), findLayer(layers, path)];
    const fileOf = (layer: Layer | undefined): File | undefined => layer?.files.get(path);
    return old?.mtimeMs === now?.mtimeMs && isSameFile(fileOf(old), fileOf(now));
  };
  const pace = pacer();
  const isEntered = (path: string): boolean => sound.has(path) || mixed.has(path);
  for (const [path, stats] of walkFolder(used.folder, isEntered)) {
    const known = used.stamps.get(path);
    const isOpen = stats.isDirectory() && (stats.mode & 0o700) === 0o700;
    const isWanted = stats.isDirectory() ? isOpen && isWantedFolder(path) : isSameIn(path);
    if (isWanted && known && matches(known, stats)) sound.set(path, known);
    else {
      for (const parent of parentFolders(path)) mixed.add(parent);
      if (isWanted && isOpen) mixed.add(path);
    }
    await pace();
  }
  return { sound, mixed };
}

function stamp(stamps: Map<string, Stamp>, folder: string, path: string): void {
  const { ino, ctimeMs, mtimeMs, size } = lstatSync(join(folder, path));
  stamps.set(path, { ino, ctimeMs, mtimeMs, size });
}

function matches(known: Stamp | undefined, { ino, ctimeMs, mtimeMs, size }: Stats): boolean {
  if (!known) return false;
  const hasSameTimes = known.ctimeMs === ctimeMs && known.mtimeMs === mtimeMs;
  return hasSameTimes && known.ino === ino && known.size === size;
}
