/** The problem's files as a launch needs them. All of this is worked out once, and not for each candidate. */

import { type Files, filterFiles } from "../../../shared/base/files.ts";
import { LAYER_DATES, type Layer } from "../../../shared/base/layers.ts";
import type { EvaluatorPaths, Launcher } from "../../../shared/run/launch.ts";
import type { StepInput } from "./step-input.ts";

/** What a launch has beside the candidate. */
export interface Surroundings {
  layers: Layer[];
  paths: EvaluatorPaths;
}

type Trees = Record<"setup" | "visibleSetup" | "evaluator" | "visible" | "baseline", Files>;

export interface ProblemFiles extends Trees {
  hidden: Files;
  withHidden: Surroundings;
  withoutHidden: Surroundings;
}

const NONE: Files = new Map();
const known = new WeakMap<Files, ProblemFiles>();

export async function openProblemFiles(
  { problem, setup }: Pick<StepInput, "problem" | "setup">,
  launcher: Pick<Launcher, "files">,
): Promise<ProblemFiles> {
  const trees: Trees = {
    setup: setup ? await launcher.files(setup.tree) : NONE,
    visibleSetup: setup ? await launcher.files(setup.visible) : NONE,
    evaluator: await launcher.files(problem.trees.evaluator),
    visible: await launcher.files(problem.trees.visible),
    baseline: await launcher.files(problem.trees.baseline),
  };
  const earlier = known.get(trees.evaluator);
  const names = Object.keys(trees) as (keyof Trees)[];
  if (earlier && names.every((name) => earlier[name] === trees[name])) return earlier;

  const hidden = filterFiles(trees.evaluator, (path) => !trees.visible.has(path));
  const madeHidden = filterFiles(trees.setup, (path) => !trees.visibleSetup.has(path));
  const layer = (files: Files, hash = "none"): Layer => ({
    ...{ files, hash },
    ...{ mtimeMs: LAYER_DATES.problem, isLasting: true },
  });
  const files = {
    ...trees,
    hidden,
    withHidden: {
      layers: [layer(trees.setup, setup?.tree), layer(trees.evaluator, problem.trees.evaluator)],
      paths: listPaths(trees.visible, [...filePaths(hidden), ...filePaths(madeHidden)]),
    },
    withoutHidden: {
      layers: [
        layer(trees.visibleSetup, setup?.visible),
        layer(trees.visible, problem.trees.visible),
      ],
      paths: listPaths(trees.visible, []),
    },
  };
  known.set(trees.evaluator, files);
  return files;
}

function listPaths(visible: Files, hidden: string[]): EvaluatorPaths {
  const all = new Set([...filePaths(visible), ...hidden]);
  return { all, hidden, hasPython: all.values().some((path) => path.endsWith(".py")) };
}

export function filePaths(files: Files): string[] {
  return [...filterFiles(files, (_, { mode }) => mode !== "folder").keys()];
}
