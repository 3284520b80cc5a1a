/** How the files of an `optimize` run are read. */
import type { Loader } from "../../../shared/run/kind.ts";
import { validationReport } from "../presenter/result.ts";
import type { Types } from "../state/state.ts";
import { ProblemFile } from "./problem-folder/schema.ts";
import { loadRunFile } from "./run-file.ts";
import { RunFile } from "./schema.ts";

export const loader: Loader<Types> = {
  load: (source) => loadRunFile(source.path, source),
  files: {
    optimize: { title: "An optimize run file", schema: RunFile },
    problem: { title: "problem.yaml", schema: ProblemFile },
  },
  describe: ({ name, score }) => `${name}: ${score.direction} ${score.metric}`,
  validationReport,
};
