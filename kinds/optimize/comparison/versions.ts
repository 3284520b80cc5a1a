/** The two versions under comparison, and what tells them apart. */
import { changedPaths, type Files } from "../../../shared/base/files.ts";
import { type Hunk, listHunks, readLines } from "../behaviour/diff.ts";
import type { Failure } from "../schemas/records.ts";
import { type Contender, fail, forCoders, loadContender, type Trial } from "../steps/trial.ts";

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
  return { ...failure, feedback: showCoders(trial, candidate, words.detail), witness };
}

const WORD = /[\p{L}\p{N}_-]{6,}/gu;

/** An input may come from a hidden file, so a long word or number that only such a file has is left out. */
export function showCoders(trial: Trial, candidate: Contender, detail: string): string {
  const { hidden, visible } = trial.files;
  const within = (files: Files, words: string[]): Set<string> => {
    const texts = words.length > 0 ? files.values().map(({ bytes }) => bytes) : [];
    return new Set(
      Iterator.from(texts).flatMap((bytes) => words.filter((word) => bytes.includes(word))),
    );
  };
  const said = detail.replace(/^The (baseline|candidate) \w+|^(only with|With) the \w+/gm, "");
  const suspects = [...within(hidden, [...new Set(said.match(WORD))])];
  const known = within(candidate.files, suspects).union(within(visible, suspects));
  const masked = detail.replace(WORD, (word) =>
    suspects.includes(word) && !known.has(word) ? "[hidden]" : word,
  );
  return forCoders(trial, candidate, masked);
}
