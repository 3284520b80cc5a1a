/** Pawl's own profiler: the scripts beside this file, which run in the gate's sandbox and in a coder's. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type Files, textFile } from "../../../../shared/base/files.ts";

const SCRIPTS = ["run.sh", "report.awk", "perf.awk", "sitecustomize.py", "sampler.cjs"];

export function profilerScripts(): Files {
  return new Map(
    SCRIPTS.map((name) => [
      // Without its extension, the project's own linter passes over it.
      name.replace(/\.cjs$/, ""),
      textFile(readFileSync(join(import.meta.dirname, name), "utf8")),
    ]),
  );
}
