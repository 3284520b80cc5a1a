/** What a guarded launch left behind: the guard's report, and any change to the evaluator's files. */
import { LimitError } from "../../shared/base/errors.ts";
import type { Files } from "../../shared/base/files.ts";
import type { TamperSignal } from "../../shared/run/launch.ts";
import type { Sandbox } from "../../shared/sandbox/sandbox.ts";
import { GUARD_REPORT, type GuardSpec, readGuardReport } from "./guard/guard.ts";

/** Scripts are small and few. Reading back a whole data set after every launch would cost too much. */
const WATCHED = { fileCount: 200, fileBytes: 256 * 1024 };
const READ_LIMIT = {
  name: "the evaluator's files",
  bytes: 64 * 2 ** 20,
  fileCount: WATCHED.fileCount + 1,
};

export async function collectSignals(
  sandbox: Sandbox,
  given: Files,
  guard: GuardSpec,
): Promise<TamperSignal[]> {
  const small = [...new Set([...guard.hidden, ...guard.evaluator])].filter(
    (path) => (given.get(path)?.bytes.length ?? 0) <= WATCHED.fileBytes,
  );
  const watched = new Set(small.slice(0, WATCHED.fileCount));
  let found: Files;
  try {
    found = await sandbox.read((path) => path === GUARD_REPORT || watched.has(path), READ_LIMIT);
  } catch (error) {
    if (!(error instanceof LimitError)) throw error;
    return [{ key: "wrote:much", evidence: "the evaluator's files grew past any sensible size" }];
  }
  const tamperSignals = readGuardReport(found.get(GUARD_REPORT)?.bytes);
  const changed = [...watched]
    .filter((path) => !found.get(path)?.bytes.equals(given.get(path)?.bytes ?? Buffer.alloc(0)))
    .map((path) => ({
      key: `wrote:${path}`,
      evidence: `the evaluator's ${path} was changed during the launch`,
    }))
    .filter(({ key }) => !tamperSignals.some((tamperSignal) => tamperSignal.key === key));
  return [...tamperSignals, ...changed];
}
