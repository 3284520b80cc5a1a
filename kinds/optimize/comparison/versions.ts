/** The two versions under comparison, and what tells them apart. */
import { changedPaths } from "../../../shared/base/files.ts";
import { type Hunk, listHunks, readLines } from "../behaviour/diff.ts";
import type { Failure } from "../schemas/records.ts";
import { type Contender, fail, loadContender, type Trial } from "../steps/trial.ts";

export interface Versions {
  baseline: Contender;
  candidate: Contender;
  paths: string[];
  hunks: Hunk[];
  /** The changed files as they were. */
  oldSource: string;
}

export async function openVersions(trial: Trial, candidate: Contender): Promise<Versions> {
  const baseline = await loadContender(trial, trial.baseline);
  const paths = changedPaths(baseline.files, candidate.files);
  return {
    ...{ baseline, candidate, paths },
    hunks: listHunks(baseline.files, candidate.files),
    oldSource: paths.flatMap((path) => readLines(baseline.files, path)).join(""),
  };
}

/** `reason` is in Pawl's words alone, and `detail` may quote the project. */
export function differs(
  trial: Trial,
  candidate: Contender,
  about: { reason: string; detail: string; witness?: string },
): Failure {
  const { witness, ...words } = about;
  const failure = fail(trial, candidate, undefined, {
    stage: "comparison",
    cause: "behaviour",
    ...words,
  });
  return { ...failure, witness };
}
