/** What a guarded launch left behind: the guard's report, and any change to the evaluator's files. */
import { LimitError } from "../../shared/base/errors.ts";
import { type File, fileSize, isSameFile } from "../../shared/base/files.ts";
import { findFile, type Layer } from "../../shared/base/layers.ts";
import type { EvaluatorPaths, TamperSignal } from "../../shared/run/launch.ts";
import type { Sandbox } from "../../shared/sandbox/sandbox.ts";
import { GUARD_REPORT, readGuardReport } from "./guard/guard.ts";

/** Scripts are small and few. Reading back a whole data set after a launch would cost too much. */
const WATCHED = { fileCount: 200, fileBytes: 256 * 1024 };
const READ_LIMIT = {
  name: "the evaluator's files",
  bytes: 128 * 2 ** 20,
  fileCount: 2 * WATCHED.fileCount + 1,
};

const firstChoices = new WeakMap<EvaluatorPaths, string[]>();

export async function collectSignals(
  sandbox: Sandbox,
  given: readonly Layer[],
  evaluator: EvaluatorPaths,
): Promise<TamperSignal[]> {
  const within = firstChoices.get(evaluator) ?? chooseFirst(evaluator, given);
  firstChoices.set(evaluator, within);
  const watched = new Set(within);
  const watch = (path: string): boolean => {
    const hasRoom = watched.size < within.length + WATCHED.fileCount;
    if (hasRoom && evaluator.all.has(path) && isSmall(findFile(given, path))) watched.add(path);
    return watched.has(path);
  };
  const changes = await sandbox
    .changes({ keep: watch, within, limit: READ_LIMIT })
    .catch((error: unknown) => {
      if (!(error instanceof LimitError)) throw error;
    });
  if (!changes)
    return [{ key: "wrote:much", evidence: "the evaluator's files grew past any sensible size" }];
  const reported = readGuardReport(changes.files.get(GUARD_REPORT)?.bytes);
  const changed = [...changes.touched]
    .filter(
      (path) =>
        path !== GUARD_REPORT &&
        watch(path) &&
        !isSameFile(changes.files.get(path), findFile(given, path)),
    )
    .map((path) => ({
      key: `wrote:${path}`,
      evidence: `the evaluator's ${path} was changed during the launch`,
    }))
    .filter(({ key }) => !reported.some((tamperSignal) => tamperSignal.key === key));
  return [...reported, ...changed];
}

/** These are always compared. Where a sandbox shows every change, so are as many again of the others. */
function chooseFirst({ all, hidden }: EvaluatorPaths, given: readonly Layer[]): string[] {
  const small = new Set([...hidden, ...all])
    .values()
    .filter((path) => isSmall(findFile(given, path)));
  return [GUARD_REPORT, ...small.take(WATCHED.fileCount)];
}

function isSmall(file: File | undefined): boolean {
  return file !== undefined && fileSize(file) <= WATCHED.fileBytes;
}
