/** `optimize`: the run that `init` would set up, with its files kept only in the ledger. */

import { listed } from "../../shared/base/text.ts";
import { buildEvaluator } from "../init/entrypoints.ts";
import type { Flags } from "../init/flags.ts";
import { namedByFlags } from "../init/flags.ts";
import { loadScaffold } from "../init/load-scaffold.ts";
import { readProject } from "../init/project/project.ts";
import { chooseAgents } from "../init/staffing.ts";
import { survey } from "../init/survey.ts";
import { optimizeRun, projectProblem } from "../init/templates.ts";
import { BaselineError } from "../io/blame.ts";
import { isFitToTake } from "../io/ignored-files.ts";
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

/** How often a run is started again with ignored files that its baseline turned out to need. */
const MOST_RESTARTS = 4;

export async function optimize(files: string[], flags: Flags): Promise<Result> {
  const root = process.cwd();
  const staffing = chooseAgents(flags, "optimize");
  const project = readProject(root, namedByFlags(flags));
  const { candidate, check = "", time = "", ...found } = await survey(project, files, flags, false);
  const evaluator = buildEvaluator(project, candidate, { ...found, check, time });
  say(`coders: ${staffing.models.join(", ")}, for at most $${staffing.budgetUsd}`);

  const { ignored } = evaluator;
  for (let restarts = 0; ; restarts++) {
    const loaded = loadScaffold({
      ...optimizeRun(staffing),
      ...projectProblem(project.name, root, candidate, evaluator, flags.install ?? true),
    });
    for (const notice of loaded.notices) say(`note: ${notice}`);
    const places = Object.keys(loaded.places).map((name) => [name, FLAGS[name] ?? "--model"]);
    try {
      return await runLoaded(
        { ...loaded, problemDir: root, places: Object.fromEntries(places) },
        flags,
      );
    } catch (error) {
      const missed = error instanceof BaselineError ? error.missed : [];
      const more = missed.filter((path) => !ignored.includes(path) && isFitToTake(root, path));
      if (more.length === 0 || restarts === MOST_RESTARTS) throw error;
      say(
        `the baseline needs ${listed(more)}, which git ignores. Starting again with that, hidden from coders.`,
      );
      ignored.push(...more);
    }
  }
}
