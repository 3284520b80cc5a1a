/** `optimize`: the run that `init` would set up, with its files kept only in the ledger. */

import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { TO_INCLUDE } from "../../kinds/optimize/load/problem-folder/files.ts";
import { loadRunFile } from "../../kinds/optimize/load/run-file.ts";
import { InputError } from "../../shared/base/errors.ts";
import type { LoadedRun } from "../../shared/config/loaded-run.ts";
import { buildEvaluator } from "../init/entrypoints.ts";
import type { Flags } from "../init/flags.ts";
import { readProject } from "../init/project.ts";
import { chooseAgents } from "../init/scaffold.ts";
import { survey } from "../init/survey.ts";
import { optimizeRun, projectProblem, RUN_FILE, type Scaffold } from "../init/templates.ts";
import { writeScaffold } from "../init/write.ts";
import { type Result, say } from "../io/output.ts";
import { runLoaded } from "./run.ts";

/** There is no file to point at when an entrypoint fails, so its flag is named. */
const FLAGS: Record<string, string> = {
  setup: "--setup",
  build: "--build",
  correctness: "--check",
  stages: "--check",
  benchmark: "--time",
};

/** This command reads no problem.yaml, not even one that `init` has written. */
const TO_INCLUDE_BY_INIT =
  'If a check needs such a file, give these arguments to "pawl init", list the file under "include" in pawl/problem.yaml, and use "pawl run pawl/run.yaml".';

export async function optimize(files: string[], flags: Flags): Promise<Result> {
  const root = process.cwd();
  const staffing = chooseAgents(flags, "optimize");
  const project = readProject(root);
  const { candidate, check = "", time = "", ...found } = await survey(project, files, flags, false);
  const evaluator = buildEvaluator(project, candidate, { ...found, check, time });
  say(`coders: ${staffing.models.join(", ")}, for at most $${staffing.budgetUsd}`);
  const loaded = load({
    ...optimizeRun(staffing),
    ...projectProblem(project.name, root, candidate, evaluator, flags.install ?? true),
  });
  for (const notice of loaded.notices) say(`note: ${notice}`);
  const places = Object.keys(loaded.places).map((name) => [name, FLAGS[name] ?? "--model"]);
  return runLoaded({ ...loaded, problemDir: root, places: Object.fromEntries(places) }, flags);
}

function load(scaffold: Scaffold): LoadedRun {
  using scratch = mkdtempDisposableSync(join(tmpdir(), "pawl-optimize-"));
  const unplaced = (text: string): string =>
    text
      .replace(/^.*pawl-optimize-\w+\/\w+\.yaml:\d+: /gm, "")
      .replaceAll(TO_INCLUDE, TO_INCLUDE_BY_INIT);
  writeScaffold(scratch.path, scaffold);
  try {
    const loaded = loadRunFile(join(scratch.path, RUN_FILE));
    return { ...loaded, notices: loaded.notices.map(unplaced) };
  } catch (error) {
    throw error instanceof InputError ? new InputError(unplaced(error.message)) : error;
  }
}
