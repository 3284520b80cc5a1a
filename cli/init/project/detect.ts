/** Finds a project's tests and benchmarks. Pure: it reads files, and runs none. */
import { cmake } from "./cmake.ts";
import { go } from "./go.ts";
import { java } from "./java.ts";
import { make } from "./make.ts";
import { node } from "./node.ts";
import type { Project } from "./project.ts";
import { python } from "./python.ts";
import { rust } from "./rust.ts";
import { NOTHING, type Tooling } from "./tooling.ts";

const languages: [RegExp, (project: Project, candidate: string[]) => Tooling][] = [
  [/\.pyx?$/, python],
  [/\.[cm]?[jt]sx?$/, node],
  [/\.rs$/, rust],
  [/\.go$/, go],
  [/\.(java|kt)$/, java],
  [/\.(c|cc|cpp|cxx|h|hpp|cu|f90)$/, native],
];

/** The tools of the candidate's own languages come first, and then make. */
export function detect(project: Project, candidate: string[]): Tooling {
  const own = languages
    .filter(([pattern]) => candidate.some((path) => pattern.test(path)))
    .map(([, find]) => find(project, candidate));
  const made = make(project, candidate);
  const all = [...own, made];
  const benchmarks = new Map(own.flatMap((each) => each.benchmarks).map((it) => [it.command, it]));
  return {
    check: all.find(({ check }) => check)?.check,
    benchmarks: benchmarks.size > 0 ? [...benchmarks.values()] : made.benchmarks,
    setup: all.find(({ setup }) => setup)?.setup,
    build: all.find(({ build }) => build)?.build,
    env: Object.assign({}, ...all.map(({ env }) => env)),
    files: Object.assign({}, ...all.map(({ files }) => files)),
  };
}

/** C may be a Python package's extension. A Makefile with tests of its own comes before CMake. */
function native(project: Project, candidate: string[]): Tooling {
  const extension = python(project, candidate);
  if (extension.build) return extension;
  return make(project, candidate).check ? NOTHING : cmake(project);
}
