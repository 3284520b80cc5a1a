/** Loads a run whose files exist only in memory. */

import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { TO_INCLUDE } from "../../kinds/optimize/load/problem-folder/files.ts";
import { loadRunFile } from "../../kinds/optimize/load/run-file.ts";
import { InputError } from "../../shared/base/errors.ts";
import type { LoadedRun } from "../../shared/config/loaded-run.ts";
import type { Scaffold } from "./templates.ts";
import { RUN_FILE } from "./templates.ts";
import { writeScaffold } from "./write.ts";

/** This command reads no problem.yaml, not even one that `init` has written. */
const TO_INCLUDE_BY_INIT =
  'If a check needs such a file, give these arguments to "pawl init", list the file under "include" in pawl/problem.yaml, and use "pawl run pawl/run.yaml".';

export function loadScaffold(
  scaffold: Scaffold,
  options: { hasNoCoders?: boolean } = {},
): LoadedRun {
  using scratch = mkdtempDisposableSync(join(tmpdir(), "pawl-optimize-"));
  const unplaced = (text: string): string =>
    text
      .replace(/^.*pawl-optimize-\w+\/\w+\.yaml:\d+: /gm, "")
      .replaceAll(TO_INCLUDE, TO_INCLUDE_BY_INIT);
  writeScaffold(scratch.path, scaffold);
  try {
    const loaded = loadRunFile(join(scratch.path, RUN_FILE), undefined, options);
    return { ...loaded, notices: loaded.notices.map(unplaced) };
  } catch (error) {
    throw error instanceof InputError ? new InputError(unplaced(error.message)) : error;
  }
}
