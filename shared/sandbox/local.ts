/** What the sandboxes on this host share: a private folder on the host, and a marked process tree. */

import { accessSync, lstatSync, mkdirSync, readdirSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { sha256, textFile } from "../base/files.ts";
import { removeFolder } from "../base/folder.ts";
import type { Layer } from "../base/layers.ts";
import { dated, totalBytes } from "../base/layers.ts";
import { limits } from "../base/limits.ts";
import { CHORE } from "./disk.ts";
import type { Confinement } from "./local-commands.ts";
import { LocalCommands } from "./local-commands.ts";
import { overlayWorkspace } from "./overlay-workspace.ts";
import { killMarked, newMark } from "./process-tree.ts";
import { reusedWorkspace, showsEveryWrite } from "./reused-workspace.ts";
import {
  type FoundSandbox,
  mountPoint,
  type Sandbox,
  type Sandboxes,
  type SandboxSpec,
  WORKSPACE,
  withDataLinks,
} from "./sandbox.ts";
import { start } from "./spawn.ts";
import { runCommand } from "./supervise.ts";
import type { Workspace } from "./workspace.ts";
import { copiedWorkspace, isWorthSharing } from "./workspace.ts";

/** A folder's name says all that an orphan's reaper needs: `pawl-<owner's hash>_<run>_<attempt>_<mark>`. */
export function localSandboxes(owner: string, confinement: Confinement): Sandboxes {
  const prefix = `pawl-${sha256(owner).slice(0, 12)}_`;
  const { hasOwnRoot } = confinement;
  let canOverlay: Promise<boolean> | undefined;
  const openWith = (make: MakeWorkspace, spec: SandboxSpec): Promise<Sandbox> =>
    openIn(prefix, confinement, make, spec);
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
      const { layers = [] } = spec;
      // Files open more slowly in an overlay. So the choice follows the problem, and never a candidate.
      if (hasOwnRoot && layers.some(({ isLasting }) => isLasting)) {
        canOverlay ??= triesOverlay(spec, (each) => openWith(overlayWorkspace, each));
        if (await canOverlay) return openWith(overlayWorkspace, spec);
      }
      // A process that outlived its command could still change a file that it holds open.
      const isReusable = confinement.guarantees.endsDetachedChildren && showsEveryWrite(tmpdir());
      return openWith(
        isReusable && layers.some(isWorthSharing) ? reusedWorkspace : copiedWorkspace,
        spec,
      );
    },
  };
}

type MakeWorkspace = (folder: string, layers: readonly Layer[]) => Promise<Workspace>;

async function openIn(
  prefix: string,
  confinement: Confinement,
  makeWorkspace: MakeWorkspace,
  spec: SandboxSpec,
): Promise<Sandbox> {
  const { hasOwnRoot } = confinement;
  const mark = newMark();
  // On macOS the temporary folder is behind a link, and commands know it by its real path.
  const name = `${prefix}${spec.runId ?? ""}_${spec.attemptId}_${mark}`;
  const root = join(realpathSync(tmpdir()), name);
  const folders = { workspace: join(root, "workspace"), scratch: join(root, "scratch") };
  await using parts = new AsyncDisposableStack();
  parts.defer(() => removeAside(root));
  for (const folder of [root, folders.scratch]) mkdirSync(folder, { mode: 0o700 });
  const workspace = parts.use(await makeWorkspace(folders.workspace, spec.layers ?? []));
  const place = { ...folders, overlay: workspace.overlay };
  const givenBytes = workspace.givenBytes + totalBytes([dated(spec.files)]);
  const commands = parts.use(new LocalCommands(place, { spec, mark, confinement, givenBytes }));
  await commands.prepare();
  await workspace.write([
    withDataLinks(spec, (index, source) => (hasOwnRoot ? mountPoint(index) : source)),
  ]);
  const owned = parts.move();
  return {
    workspace: hasOwnRoot ? WORKSPACE : place.workspace,
    exec: (argv, options) => commands.exec(argv, options),
    async write(layers) {
      // An overlay would take the files even after its folder had been removed.
      accessSync(place.workspace);
      await workspace.write(layers);
    },
    changes: workspace.changes,
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}

/** Another process deletes what it can, so that a folder of any size holds up no service. */
async function removeAside(folder: string): Promise<void> {
  const how = { cwd: "/", env: { PATH: process.env.PATH ?? "" }, mark: newMark(), hasStdin: false };
  await runCommand((argv) => start(argv, how), ["rm", "-rf", "--", folder], CHORE).catch(() => {});
  removeFolder(folder);
}

/** An overlay takes bubblewrap 0.11, Linux 5.11 and a file system that suits it, so one is simply tried. */
async function triesOverlay(
  { runId, attemptId }: SandboxSpec,
  open: (spec: SandboxSpec) => Promise<Sandbox>,
): Promise<boolean> {
  const files = new Map([["folder/file", textFile("")]]);
  try {
    await using sandbox = await open({
      ...{ ...limits.sandbox, runId, attemptId, lifetimeMs: CHORE.timeoutMs },
      ...{ layers: [{ files, hash: "trial", mtimeMs: 0, isLasting: true }], files: new Map() },
    });
    const { ending } = await sandbox.exec(["sh", "-c", "rm -r folder && mkdir folder"], CHORE);
    const { touched } = await sandbox.changes({ keep: () => false, limit: limits.exchange });
    return ending.kind === "exited" && ending.code === 0 && touched.has("folder/file");
  } catch {
    return false;
  }
}
