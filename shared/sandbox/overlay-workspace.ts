/**
 * A workspace that is an overlay: shared layers, read-only, under a private folder that takes every write.
 * The mount is the sandbox's own. Pawl keeps a descriptor of it, which outlives the command, so as to
 * write through it and to see what has been deleted.
 */

import { mkdirSync, readdirSync, type Stats } from "node:fs";
import { type FileHandle, open } from "node:fs/promises";
import { join } from "node:path";
import { listFolders } from "../base/files.ts";
import { collectFiles, walkFolder } from "../base/folder.ts";
import { type Layer, splitLayers, totalBytes } from "../base/layers.ts";
import { borrowLayer } from "./layer-cache.ts";
import { WORKSPACE } from "./sandbox.ts";
import type { Workspace } from "./workspace.ts";
import { copyLayers, isWorthSharing } from "./workspace.ts";

export async function overlayWorkspace(top: string, layers: readonly Layer[]): Promise<Workspace> {
  const { shared, copied } = splitLayers(
    layers,
    (layer) => layer.isLasting || isWorthSharing(layer),
  );
  using loans = new DisposableStack();
  const folders: string[] = [];
  for (const layer of shared) folders.push(loans.use(await borrowLayer(layer)).folder);
  const work = `${top}-work`;
  // An overlay must have at least one layer.
  const empty = `${top}-empty`;
  for (const folder of [top, work, ...(folders.length > 0 ? [] : [empty])])
    mkdirSync(folder, { mode: 0o700 });
  await copyLayers(top, copied);

  let mount: FileHandle | undefined;
  const merged = (): string => {
    if (!mount) throw new Error("the workspace is not mounted");
    return `/proc/self/fd/${mount.fd}/`;
  };
  const release = async (): Promise<void> => {
    const held = mount;
    mount = undefined;
    await held?.close();
  };
  const owned = loans.move();
  return {
    givenBytes: totalBytes(copied),
    overlay: {
      layers: folders.length > 0 ? [...new Set(folders.toReversed())].reverse() : [empty],
      work,
      release,
      async hold(pid) {
        mount = await open(`/proc/${pid}/root${WORKSPACE}`);
      },
    },
    write: (more) => copyLayers(merged(), more),
    async changes(wanted) {
      const touched = new Set(copied.flatMap(({ files }) => [...files.keys()]));
      const noteGone = (folder: string): void => {
        const holders = folders.filter((_, index) => hasFolder(shared[index], folder));
        for (const path of listGone(merged(), holders, folder)) touched.add(path);
      };
      function* noting(entries: Iterable<[string, Stats]>): Iterable<[string, Stats]> {
        for (const [path, stats] of entries) {
          touched.add(path);
          if (stats.isDirectory()) noteGone(path);
          yield [path, stats];
        }
      }
      noteGone("");
      return { files: await collectFiles(top, noting(walkFolder(top)), wanted), touched };
    },
    async [Symbol.asyncDispose]() {
      using _loans = owned;
      await release();
    },
  };
}

function hasFolder(layer: Layer | undefined, folder: string): boolean {
  return layer !== undefined && (folder === "" || listFolders(layer.files).has(folder));
}

/** What the layers have in one folder that the mount no longer shows, with all that lay under it. */
function* listGone(merged: string, layers: string[], folder: string): Iterable<string> {
  if (layers.length === 0) return;
  const entries = readdirSync(join(merged, folder), { withFileTypes: true });
  const isFolder = new Map(entries.map((entry) => [entry.name, entry.isDirectory()]));
  for (const layer of layers) {
    for (const entry of readdirSync(join(layer, folder), { withFileTypes: true })) {
      if (isFolder.get(entry.name) === entry.isDirectory()) continue;
      const path = join(folder, entry.name);
      yield path;
      if (entry.isDirectory())
        for (const [inner] of walkFolder(join(layer, path))) yield `${path}/${inner}`;
    }
  }
}
