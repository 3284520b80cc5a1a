/** What has changed in a container whose image holds the large layers of its workspace. */
import { posix } from "node:path";
import type { Readable } from "node:stream";
import type Docker from "dockerode";
import { z } from "zod";
import { type File, fileSize, listFolders, parentFolders, tally } from "../base/files.ts";
import type { Wanted } from "../base/folder.ts";
import type { Changes, Layer } from "./layers.ts";
import { WORKSPACE } from "./sandbox.ts";
import { fromTar } from "./tar.ts";

const Differences = z.array(z.object({ Path: z.string(), Kind: z.int() })).nullable();
const DELETED = 2;

/**
 * The engine lists what differs from the image, and only the folders that hold wanted files are fetched.
 * It gives no times, so each file counts as written at `openedAtMs`.
 */
export async function changesFromImage(
  container: Docker.Container,
  { shared, copied, openedAtMs }: { shared: Layer[]; copied: Layer[]; openedAtMs: number },
  wanted: Wanted,
): Promise<Changes> {
  const differences = (Differences.parse(await container.changes()) ?? [])
    .filter(({ Path }) => Path.startsWith(`${WORKSPACE}/`))
    .map(({ Path, Kind }) => ({
      path: Path.slice(WORKSPACE.length + 1),
      isGone: Kind === DELETED,
    }));
  const parents = new Set(differences.flatMap(({ path }) => parentFolders(path)));
  const leaves = differences.filter(({ path }) => !parents.has(path));
  const isFolder = (path: string): boolean =>
    shared.some(({ files }) => listFolders(files).has(path));
  const goneFolders = new Set(
    leaves.filter(({ path, isGone }) => isGone && isFolder(path)).map(({ path }) => path),
  );
  const touched = new Set([
    ...differences.map(({ path }) => path),
    ...copied.flatMap(({ files }) => [...files.keys()]),
    ...(goneFolders.size > 0 ? shared : []).flatMap(({ files }) =>
      [...files.keys()].filter((path) => parentFolders(path).some((each) => goneFolders.has(each))),
    ),
  ]);

  const paths = leaves
    .filter(({ path, isGone }) => !isGone && !isFolder(path) && wanted.keep(path, openedAtMs))
    .map(({ path }) => path);
  const files = new Map<string, File>();
  const count = tally(wanted.limit);
  for (const group of Map.groupBy(paths, (path) => path.split("/")[0]).values()) {
    for (const [path, file] of await fetchFiles(container, group, wanted)) {
      count(path, fileSize(file));
      files.set(path, file);
    }
  }
  return { files, touched };
}

/** In one archive, of the innermost folder that holds them all. */
async function fetchFiles(
  container: Docker.Container,
  paths: string[],
  wanted: Wanted,
): Promise<[string, File][]> {
  const [first = ""] = paths;
  const common =
    paths.length === 1
      ? first
      : (parentFolders(first).findLast((folder) =>
          paths.every((path) => path.startsWith(`${folder}/`)),
        ) ?? "");
  const archive = (await container.getArchive({ path: posix.join(WORKSPACE, common) })) as Readable;
  // An archive of one file gives it its bare name.
  const inWorkspace = (name: string): string => (paths.length === 1 ? first : `${common}/${name}`);
  const isWanted = new Set(paths);
  const keep = (name: string): boolean => isWanted.has(inWorkspace(name));
  return [...(await fromTar(archive, { ...wanted, keep }))].map(([name, file]) => [
    inWorkspace(name),
    file,
  ]);
}
