/** The promotion gate's one write. It is made where `approve` is typed, since that is where the notes are. */

import { existsSync, mkdtempDisposableSync, renameSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { explore } from "../../kinds/explore/index.ts";
import { listFolder, readEntry } from "../../kinds/explore/notes/listing.ts";
import { buildPromotion } from "../../kinds/explore/presenter/documents.ts";
import type { Node, Run } from "../../kinds/explore/state/state.ts";
import { InputError } from "../../shared/base/errors.ts";
import { writeFolder } from "../../shared/base/folder.ts";
import { fromTree } from "../../shared/base/trees.ts";
import { displayPath } from "../../shared/base/user-files.ts";
import { runPaths } from "../../shared/ledger/directory.ts";
import { LedgerReader } from "../../shared/ledger/ledger.ts";
import { isOfKind, type RunState } from "../../shared/run/kind.ts";
import { must } from "../../shared/run/state.ts";
import { say } from "../io/output.ts";
import type { RunHandle } from "../io/run-handle.ts";
import type { Where } from "../run/open.ts";

/** Does nothing in a run that promotes nothing, and writes nothing twice. */
export async function promoteInto(
  run: RunHandle,
  state: RunState,
  { id: nodeId }: { id: string },
  { notes, server, runsDir }: Where & { notes?: string },
): Promise<void> {
  if (!isOfKind(state, explore)) return;
  const { problem } = state;
  const node = must(state.nodes, nodeId);
  const promotion = buildPromotion(state, node);
  const { notesDir, isCopy } = problem.destination;
  const copy = join(server ? resolve(runsDir, state.runId) : run.dir, "notes");
  const folder = notes ? resolve(notes) : isCopy ? copy : notesDir;
  if (folder === copy && !existsSync(copy)) {
    if (server) await (await import("./inspect.ts")).fetch(state.runId, { server, runsDir });
    using ledger = new LedgerReader(runPaths(dirname(copy)).database);
    using staging = mkdtempDisposableSync(`${copy}-`);
    writeFolder(staging.path, fromTree(problem.trees.notes, ledger.readBlob));
    renameSync(staging.path, copy);
  }
  // The path is from the ledger, which may be another machine's.
  if (!problem.notes.some(({ path }) => existsSync(join(folder, path))))
    throw new InputError(`this run's notes are not at ${folder}. Say where they are with --notes.`);
  refuseSecond(folder, state, node);
  const { design, index, isNew } = (await import("../../kinds/explore/notes/promote.ts")).promote(
    folder,
    promotion,
  );
  say(
    `${isNew ? "wrote" : "the design is already in"} ${displayPath(join(folder, design))}, listed in ${index}`,
  );
}

/** An approval that was cut short after its write has left a design, though the ledger has no promotion. */
function refuseSecond(folder: string, state: Run, node: Node): void {
  const ids = state.settled
    .filter((other) => other !== node && other.verdict?.kind === "evaluated")
    .map((other) => buildPromotion(state, other).id);
  const written = listFolder(folder).find((entry) => {
    const bytes = entry.kind === "note" ? readEntry(folder, entry) : undefined;
    return ids.some((id) => bytes?.includes(`:ID:       ${id}`) || bytes?.includes(`id: ${id}`));
  });
  if (written)
    throw new InputError(
      `an earlier approval wrote ${displayPath(join(folder, written.stored))} from this run. Remove it and its line in the index, and approve again.`,
    );
}
