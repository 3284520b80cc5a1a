/** The files of a sandbox on this host. This is the plain way, in which every layer is copied. */

import { mkdirSync } from "node:fs";
import { collectFiles, fileWriter, walkFolder } from "../base/folder.ts";
import { changesByReading, isLarge, type Layer, totalBytes } from "../base/layers.ts";
import { pacer } from "../base/pace.ts";
import type { Sandbox } from "./sandbox.ts";

export interface Workspace extends Pick<Sandbox, "write" | "changes">, AsyncDisposable {
  /** What it holds inside the sandbox's own folder, to begin with. */
  givenBytes: number;
  /** Set if commands are to see its folder as the writable top of an overlay. */
  overlay?: Overlay;
}

export interface Overlay {
  /** From the lowest up. */
  layers: string[];
  work: string;
  /** An overlay may be mounted only once at a time, so this comes before each command is started. */
  release(): Promise<void>;
  /** Takes hold of the mount that this process has. */
  hold(pid: number): Promise<void>;
}

/** On this host, sharing pays for a few files that every launch has, such as the guard's. */
const FEW_FILES = 12;

export function isWorthSharing(layer: Layer): boolean {
  const serveMany = layer.isLasting === true && layer.files.size > FEW_FILES;
  return layer.hash !== undefined && (serveMany || isLarge(layer));
}

export async function copyLayers(folder: string, layers: readonly Layer[]): Promise<void> {
  const pace = pacer();
  for (const { files, mtimeMs } of layers) {
    const write = fileWriter(folder, mtimeMs);
    for (const [path, file] of files) {
      write(path, file);
      await pace();
    }
  }
}

export async function copiedWorkspace(
  folder: string,
  layers: readonly Layer[],
): Promise<Workspace> {
  mkdirSync(folder, { mode: 0o700 });
  await copyLayers(folder, layers);
  return {
    givenBytes: totalBytes(layers),
    write: (more) => copyLayers(folder, more),
    changes: (wanted) =>
      changesByReading(layers, wanted, (keep) =>
        collectFiles(folder, walkFolder(folder), { ...wanted, keep }),
      ),
    async [Symbol.asyncDispose]() {},
  };
}
