/**
 * The tamper guards for shared-process problems, where the user's script loads the candidate into
 * its own process. They enter through the environment, only watch, and append tamper signals to a report.
 * They live in the candidate's process, so they raise the cost of cheating and prove nothing.
 */

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { File, Files } from "../../../shared/base/files.ts";
import type { EvaluatorPaths, TamperSignal } from "../../../shared/run/launch.ts";

/** Linters and formatters pass over a folder of this name, so a check that runs one does not fail on the guard. */
const HOME = ".pawl/node_modules";
const limits = { reportBytes: 1 << 20, signCount: 100, keyLength: 200, evidenceLength: 400 };

/** Holds one line for each tamper signal: `signal<TAB>key<TAB>evidence`. */
export const GUARD_REPORT = `${HOME}/report`;

const programs = readdirSync(import.meta.dirname, { recursive: true, encoding: "utf8" })
  .filter((path) => /\.(py|cjs)$/.test(path))
  .map((path): [string, File] => [
    `${HOME}/${path}`,
    { mode: "file", bytes: readFileSync(join(import.meta.dirname, path)) },
  ]);

/** Leaves the Python guard's bytecode beside its source. A Python of another version passes it over. */
export const compilation = {
  files: new Map(programs),
  argv: ["python3", "-m", "compileall", "-q", "--invalidation-mode=unchecked-hash", HOME],
};

/** The guard's programs, and the lists of the evaluator's files. The same for every candidate. */
export function guardFiles({ all, hidden }: EvaluatorPaths): Files {
  return new Map([...programs, listing("evaluator", all), listing("hidden", hidden)]);
}

export function candidateListing(paths: readonly string[]): Files {
  return new Map([listing("candidate", paths)]);
}

/** The paths are in the order of their bytes, each between two null bytes, so that the guard can find one without parsing the list. */
function listing(role: string, paths: Iterable<string>): [string, File] {
  const asBytes = [...paths].map((path) => Buffer.from(path).toString("latin1"));
  const bytes = Buffer.from(["", ...asBytes.sort(), ""].join("\0"), "latin1");
  return [`${HOME}/${role}-paths`, { mode: "file", bytes }];
}

/** `workspace` is the absolute path as the command sees it. */
export function guardEnv(workspace: string): Record<string, string> {
  const preload = join(workspace, HOME, "node/preload.cjs").replace(/["\\]/g, "\\$&");
  return { PYTHONPATH: join(workspace, HOME, "python"), NODE_OPTIONS: `--require "${preload}"` };
}

/** The candidate can write to the report, so any bytes must be safe to read and to show. */
export function readGuardReport(bytes: Buffer | undefined): TamperSignal[] {
  const tamperSignals = new Map<string, TamperSignal>();

  const add = (key: string, evidence: string): void => {
    if (!tamperSignals.has(key) && tamperSignals.size < limits.signCount)
      tamperSignals.set(key, { key, evidence });
  };
  if (bytes && bytes.length > limits.reportBytes) {
    // Otherwise padding would push the real tamper signals out of sight.
    add(`wrote:${GUARD_REPORT}`, "The guard's report is far longer than the guard makes it.");
  }
  for (const line of bytes?.toString("utf8", 0, limits.reportBytes).split("\n") ?? []) {
    const [type, first, second] = line.split("\t", 3);
    if (type === "signal" && first && second) {
      add(printable(first, limits.keyLength), printable(second, limits.evidenceLength));
    }
  }
  return [...tamperSignals.values()];
}

function printable(text: string, length: number): string {
  return text.slice(0, length).replace(/[\p{C}\p{Zl}\p{Zp}]/gu, "?");
}
