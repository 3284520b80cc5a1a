/** The project as the gate would have it, set up and built, for looking at before any run exists. */

import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { kinds } from "../../kinds/index.ts";
import { optimize } from "../../kinds/optimize/index.ts";
import type { Failure } from "../../kinds/optimize/schemas/records.ts";
import { build, setUp } from "../../kinds/optimize/steps/prepare.ts";
import { buildStepInput } from "../../kinds/optimize/steps/step-input.ts";
import {
  type Contender,
  loadContender,
  openTrial,
  type Trial,
  withBuild,
} from "../../kinds/optimize/steps/trial.ts";
import { createLauncher } from "../../services/evaluator/main.ts";
import { ownRun } from "../../services/scheduler/main.ts";
import { InputError } from "../../shared/base/errors.ts";
import type { Files } from "../../shared/base/files.ts";
import { blobReader, openTree, treeHash } from "../../shared/base/trees.ts";
import { isOfKind } from "../../shared/run/kind.ts";
import { say } from "../io/output.ts";
import { start } from "../run/start.ts";
import type { Survey } from "./entrypoints.ts";
import { buildEvaluator } from "./entrypoints.ts";
import type { Flags } from "./flags.ts";
import { loadScaffold } from "./load-scaffold.ts";
import type { Project } from "./project/project.ts";
import { chooseAgents } from "./staffing.ts";
import { optimizeRun, projectProblem } from "./templates.ts";

export interface BuiltProject {
  trial: Trial;
  baseline: Contender;
}

export async function buildProject(
  project: Project,
  found: Survey,
  flags: Flags,
): Promise<BuiltProject> {
  const { candidate, check = "true", time = "true" } = found;
  const evaluator = buildEvaluator(project, candidate, { ...found, check, time });
  const loaded = loadScaffold({
    ...optimizeRun(chooseAgents(flags, "optimize")),
    ...projectProblem(project.name, process.cwd(), candidate, evaluator, flags),
  });
  using scratch = mkdtempDisposableSync(join(tmpdir(), "pawl-look-"));
  const { dir, ready } = await start(
    { ...loaded, problemDir: process.cwd() },
    { ...flags, runsDir: scratch.path },
  );
  using owned = await ownRun(kinds, dir);
  const { state } = owned;
  if (!isOfKind(state, optimize)) throw new Error("a project is an optimize problem");

  const read = blobReader(loaded.blobs);
  const made = new Map<string, Files>();
  const launcher = createLauncher({
    sandboxes: ready.sandboxes,
    attemptId: "look",
    signal: new AbortController().signal,
    note: say,
    files: async (tree) => made.get(tree) ?? openTree(tree, read),
    async storeArtifact(files) {
      const tree = treeHash(files);
      made.set(tree, files);
      return tree;
    },
  });
  const { entrypoints, trees } = state.problem;
  const input = buildStepInput(state, { name: "setup", nodeId: trees.baseline }, undefined);
  const bare = await openTrial(input, launcher);
  const baseline = await loadContender(bare, input.node);
  const setup = entrypoints.setup && (await setUp(bare, baseline));
  if (setup?.kind === "failed") throw refusal(setup);
  const trial = setup?.kind === "prepared" ? await openTrial({ ...input, setup }, launcher) : bare;
  const built = entrypoints.build && (await build(trial, baseline));
  if (built?.kind === "failed") throw refusal(built);
  return { trial, baseline: built ? withBuild(baseline, built.files) : baseline };
}

function refusal({ stage, reason, output }: Failure): InputError {
  return new InputError(
    `--${stage}: ${reason}\n${output}\nGive a command that works, or --${stage} "" for none.`,
  );
}
