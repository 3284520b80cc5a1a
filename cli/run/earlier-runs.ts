/** `learn_from`: what earlier runs leave to a new one. Their scores stay behind, and are measured anew. */
import { existsSync } from "node:fs";
import type { LoadedRun } from "../../shared/config/load.ts";
import { InputError } from "../../shared/base/errors.ts";
import {
  blobReader,
  changesBetween,
  type Files,
  fromTree,
  type ReadBlob,
  toTree,
} from "../../shared/base/files.ts";
import { kinds } from "../../kinds/index.ts";
import { refuse } from "../../kinds/optimize/gate/refuse.ts";
import type { EarlierRun } from "../../shared/events/events.ts";
import { LedgerReader } from "../../shared/ledger/ledger.ts";
import { findRun, runPaths } from "../../shared/ledger/directory.ts";
import { type RunState, seedNode } from "../../shared/run/state.ts";
import { say } from "../io/output.ts";
import { readState } from "../io/summary.ts";

const MOST_LESSONS = 200;

export function loadEarlierRuns(
  loaded: LoadedRun,
  runsDir: string,
): { legacies: EarlierRun[]; blobs: Buffer[] } {
  const legacies: EarlierRun[] = [];
  const blobs: Buffer[] = [];
  for (const { where, run, besideFile } of loaded.learnFrom) {
    const dir = find(where, existsSync(besideFile) ? besideFile : run, runsDir);
    const earlier = readState(dir);
    using ledger = new LedgerReader(runPaths(dir).database);
    const files = inherit(loaded, earlier, ledger.readBlob);
    if (typeof files === "string")
      say(`note: ${where}: only its findings are taken, since ${files}`);
    const tree = typeof files === "string" ? undefined : toTree(files);
    for (const blob of tree?.blobs ?? []) blobs.push(blob);
    legacies.push({ runId: earlier.runId, nodeId: tree?.hash, lessons: collectLessons(earlier) });
  }
  return { legacies, blobs };
}

function find(where: string, run: string, runsDir: string): string {
  try {
    return findRun(run, runsDir);
  } catch (error) {
    throw error instanceof InputError ? new InputError(`${where}: ${error.message}`) : error;
  }
}

/** The files that the earlier run changed, over this run's own. A string says why there are none. */
function inherit({ problem, blobs }: LoadedRun, earlier: RunState, read: ReadBlob): Files | string {
  const { search } = kinds[earlier.kind];
  if (!search || !("scope" in problem)) return "it is another kind of run";
  const result = search.select(earlier);
  if (!result?.author) return "it did not improve on its baseline";
  const seed = fromTree(problem.trees.baseline, blobReader(blobs));
  const { before, after } = changesBetween(seedNode(earlier).id, result.id, read);
  const files = new Map([...[...seed].filter(([path]) => !before.has(path)), ...after]);
  if (toTree(files).hash === problem.trees.baseline) return "its champion is this run's baseline";
  const refusal = refuse(problem, files, seed);
  return refusal ? `its champion does not fit this problem: ${refusal}` : files;
}

/** Oldest first, since a context shows the last few. */
function collectLessons(earlier: RunState): string[] {
  const { active: kindState, notes } = earlier.knowledge;
  return [
    ...(earlier.legacies ?? []).flatMap(({ lessons }) => lessons),
    ...notes.map(({ text }) => `Note: ${text}`),
    ...kindState.values().map(({ approach, summary }) => `Dead end: ${approach}: ${summary}`),
  ].slice(-MOST_LESSONS);
}
