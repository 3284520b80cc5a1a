/**
 * What has changed in a container or a pod. The image's own find and tar pick out what is wanted, if they
 * are GNU's. Otherwise the whole workspace is fetched.
 */
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { LimitError } from "../base/errors.ts";
import type { Files, Keep } from "../base/files.ts";
import type { Wanted } from "../base/folder.ts";
import { type Changes, changesByReading, findLayer, isLarge, type Layer } from "../base/layers.ts";
import { WORKSPACE } from "./sandbox.ts";
import { fromTar } from "./tar.ts";

export interface Container {
  /** Runs a script of Pawl's own, and rejects unless it succeeds. */
  ask<Result>(
    script: string,
    input: Buffer,
    read: (stdout: Readable) => Promise<Result>,
  ): Promise<Result>;
  readAll(wanted: Wanted): Promise<Files>;
}

/** Docker cannot hold a command's output back, so more than this comes with the whole workspace. */
const MOST_PICKED_BYTES = 64 * 2 ** 20;
const SYSTEM_PATH = "PATH=/usr/bin:/bin";
const LIST = `${SYSTEM_PATH}; find ${WORKSPACE} ! -type d -printf '%T@ %s %P\\0'; exit`;

export async function containerChanges(
  container: Container,
  layers: readonly Layer[],
  wanted: Wanted,
): Promise<Changes> {
  const readAll = (keep: Keep): Promise<Files> => container.readAll({ ...wanted, keep });
  const { within } = wanted;
  const named = within && (await pick(container, within, wanted).catch(unlessPastLimit));
  if (within && named) {
    const given = within.filter((path) => findLayer(layers, path));
    return { files: named, touched: new Set([...given, ...named.keys()]) };
  }
  if (!layers.some(isLarge)) return changesByReading(layers, wanted, readAll);
  return changesByReading(layers, wanted, async (keep) => {
    const listing = await container.ask(LIST, Buffer.alloc(0), text).catch(unlessPastLimit);
    if (listing === undefined) return readAll(keep);
    const entries = [...listing.matchAll(/([-\d.]+) (\d+) ([^\0]+)\0/g)].filter(
      ([, seconds, , path = ""]) => keep(path, Math.round(1000 * Number(seconds))),
    );
    const paths = new Set(entries.map(([, , , path = ""]) => path));
    const isPicked = (path: string): boolean => paths.has(path);
    const bytes = entries.reduce((sum, [, , size]) => sum + Number(size), 0);
    if (paths.size === 0) return new Map();
    if (bytes > MOST_PICKED_BYTES) return readAll(isPicked);
    const picked = await pick(container, [...paths], { ...wanted, keep: isPicked }).catch(
      unlessPastLimit,
    );
    return picked?.size === paths.size ? picked : readAll(isPicked);
  });
}

function pick(container: Container, paths: readonly string[], wanted: Wanted): Promise<Files> {
  const names = Buffer.from(paths.map((path) => `${WORKSPACE.slice(1)}/${path}\0`).join(""));
  const tar = "LC_ALL=C tar -cf - -C / --ignore-failed-read --null -T -";
  // A file that is missing is left out, but one that cannot be read must be fetched in the other way.
  const script = `${SYSTEM_PATH}; { said=$(head -c ${names.length} | ${tar} 2>&1 >&3) || exit; } 3>&1
case $said in *denied*) exit 1; esac; exit 0`;
  return container.ask(script, names, (archive) => fromTar(archive, wanted));
}

function unlessPastLimit(error: unknown): undefined {
  if (error instanceof LimitError) throw error;
}
