/** The promotion gate's one write. It is made where `approve` is typed, since that is where the notes are. */

import { existsSync, mkdtempDisposableSync, renameSync } from "node:fs";
import { join, resolve } from "node:path";
import { explore } from "../../kinds/explore/index.ts";
import { buildPromotion, identify } from "../../kinds/explore/promotion/change.ts";
import { previewChange, toDiff } from "../../kinds/explore/promotion/preview.ts";
import { findWritten, planPromotion, promote } from "../../kinds/explore/promotion/promote.ts";
import type { Run } from "../../kinds/explore/state/state.ts";
import { InputError } from "../../shared/base/errors.ts";
import { writeFolder } from "../../shared/base/folder.ts";
import { plural } from "../../shared/base/text.ts";
import { fromTree } from "../../shared/base/trees.ts";
import { displayPath } from "../../shared/base/user-files.ts";
import { runPaths } from "../../shared/ledger/directory.ts";
import { LedgerReader } from "../../shared/ledger/ledger.ts";
import { isOfKind, type RunState } from "../../shared/run/kind.ts";
import { must } from "../../shared/run/state.ts";
import type { Result } from "../io/output.ts";
import type { RunHandle } from "../io/run-handle.ts";
import type { Where } from "../run/open.ts";

type Options = Where & { notes?: string };

export interface Written {
  /** What the operator is told. */
  message: string;
  undo(): void;
}

/** Does nothing in a run that promotes nothing, and writes nothing twice. */
export async function promoteInto(
  run: RunHandle,
  state: RunState,
  nodeId: string,
  options: Options,
): Promise<Written | undefined> {
  if (!isOfKind(state, explore)) return undefined;
  const { folder, isMissingCopy } = locate(run, state, options);
  const { server, runsDir } = options;
  if (isMissingCopy && server)
    await (await import("./inspect.ts")).fetch(state.runId, { server, runsDir });
  using files = await run.files();
  using ledger = new LedgerReader(runPaths(files.dir).database);
  if (isMissingCopy) {
    using staging = mkdtempDisposableSync(`${folder}-`);
    writeFolder(staging.path, fromTree(state.problem.trees.notes, ledger.readBlob));
    if (!existsSync(folder)) renameSync(staging.path, folder);
  }
  refuseElsewhere(folder, state);
  const node = must(state.nodes, nodeId);
  // An approval that was cut short after its write has left a design, though the ledger has no promotion.
  const others = state.settled
    .filter((other) => other !== node && other.verdict?.kind === "evaluated")
    .map((other) => identify(state, other));
  const earlier = findWritten(folder, others);
  if (earlier)
    throw new InputError(
      `an earlier approval wrote ${displayPath(join(folder, earlier))} from this run. Remove it and any line for it in the index, and approve again.`,
    );
  const { design, index, isNew, after, undo } = promote(
    folder,
    buildPromotion(state, node, ledger.readBlob),
  );
  const workCount = [...after.keys()].filter((path) => path !== design && path !== index).length;
  const message = [
    `${isNew ? "wrote" : "the design is already in"} ${displayPath(join(folder, design))}`,
    workCount > 0 && `with ${plural(workCount, "file")} of its own`,
    index && `listed in ${index}`,
  ];
  return { message: message.filter(Boolean).join(", "), undo };
}

/** The diff that an approval would make, against the notes as they are now. */
export async function showPromotion(
  run: RunHandle,
  state: RunState,
  nodeId: string,
  options: Options,
): Promise<Result> {
  if (!isOfKind(state, explore))
    throw new InputError(
      "--dry-run shows what an explore run would write. This run's report.html shows what it asks about.",
    );
  const { folder, isMissingCopy } = locate(run, state, options);
  if (!isMissingCopy) refuseElsewhere(folder, state);
  using files = await run.files();
  using ledger = new LedgerReader(runPaths(files.dir).database);
  const node = must(state.nodes, nodeId);
  const change = isMissingCopy
    ? previewChange(state, node, ledger.readBlob)
    : planPromotion(folder, buildPromotion(state, node, ledger.readBlob));
  const diff = toDiff(change);
  return {
    json: { notes: folder, paths: [...change.after.keys()], diff },
    lines: diff.split("\n").slice(0, -1),
  };
}

/** The path of this design's note, if an approval has written it to notes that are within reach. */
export function findLeftover(
  run: RunHandle,
  state: RunState,
  nodeId: string,
  options: Options,
): string | undefined {
  if (!isOfKind(state, explore)) return undefined;
  const { folder } = locate(run, state, options);
  const written =
    holdsNotes(folder, state) && findWritten(folder, [identify(state, must(state.nodes, nodeId))]);
  return written ? displayPath(join(folder, written)) : undefined;
}

function locate(
  run: RunHandle,
  { problem, runId }: Run,
  { notes, server, runsDir }: Options,
): { folder: string; isMissingCopy: boolean } {
  const { notesDir, isCopy } = problem.destination;
  const copy = join(server ? resolve(runsDir, runId) : run.dir, "notes");
  const folder = notes ? resolve(notes) : isCopy ? copy : notesDir;
  return { folder, isMissingCopy: folder === copy && !existsSync(copy) };
}

/** The path is from the ledger, which may be another machine's. */
function holdsNotes(folder: string, { problem }: Run): boolean {
  return problem.notes.some(({ path }) => existsSync(join(folder, path)));
}

function refuseElsewhere(folder: string, state: Run): void {
  if (!holdsNotes(folder, state))
    throw new InputError(`this run's notes are not at ${folder}. Say where they are with --notes.`);
}
