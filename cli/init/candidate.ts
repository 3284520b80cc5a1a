/** Which files coders may change. They are listed one by one, so none can be added beside a test. */

import { InputError } from "../../shared/base/errors.ts";
import { confine, matcher } from "../../shared/base/files.ts";
import { isHarness } from "../../shared/base/source-files.ts";
import { didYouMean } from "../../shared/base/text.ts";
import { hasSecretName } from "../../shared/secrets/names.ts";
import { readPackage } from "./project/node.ts";
import type { Project } from "./project/project.ts";

const SOURCE = /\.(pyx?|[cm]?[jt]sx?|rs|go|c|cc|cpp|cxx|h|hpp|cu|f90|java|kt|rb|zig|swift|lua)$/;

const isIncidental = matcher([
  "**/{doc,docs,example,examples,scripts,vendor,node_modules,dist,build,target,.*}",
  "**/{setup.py,noxfile.py,tasks.py,build.rs,*.d.ts}",
]);

const RUNNER = /(^|\/)(python[\d.]*|pytest|node|tsx|mocha|sh|bash|ruby|lua)$/;

/** The source files that are no part of the tests, the benchmark or the tooling, and hold no secret. */
export function findSourceFiles(project: Project, commands: string[] = []): string[] {
  const isJudge = isJudging(project, commands);
  return project.paths.filter(
    (path) =>
      SOURCE.test(path) && !isJudge(path) && !isIncidental(path) && project.isShareable(path),
  );
}

/** Whether a path is a part of the tests or the benchmark, or says how they are run. */
export function isJudging(project: Project, commands: string[]): (path: string) => boolean {
  const scripts = findEvaluatorScripts(project, commands);
  return (path) => isHarness(path) || scripts.has(path);
}

/** `named` holds files and folders, relative to the project. */
export function chooseCandidateFiles(
  project: Project,
  named: string[],
  commands: string[],
): string[] {
  const isJudge = isJudging(project, commands);
  const files = named.flatMap((given) => {
    const path = confine(given);
    if (path === undefined)
      throw new InputError(`${given} is outside this folder. Run this from the project's root.`);
    if (hasSecretName(path))
      throw new InputError(
        `${path} may hold a secret, so coders may not see it. Name the code that reads it.`,
      );
    if (project.paths.includes(path)) {
      if (!isJudge(path)) return [path];
      throw new InputError(
        `${path} is part of the tests or the benchmark, so coders may not change it. Name the code that it calls.`,
      );
    }
    const inside = project.paths.filter(matcher([path]));
    if (inside.length === 0)
      throw new InputError(
        `the project has no ${given}, or git ignores it.${didYouMean(path, project.paths)}`,
      );
    const sources = inside.filter(
      (each) =>
        SOURCE.test(each) &&
        !isJudge(each) &&
        (isIncidental(path) || !isIncidental(each)) &&
        project.isShareable(each),
    );
    if (sources.length > 0) return sources;
    throw new InputError(
      `${given} holds no source but tests, benchmarks and files with a secret. Name the files.`,
    );
  });
  return [...new Set(files)];
}

/** The files that these commands start, directly or through package.json. */
function findEvaluatorScripts(project: Project, commands: string[]): Set<string> {
  const declared = Object.entries(readPackage(project).scripts ?? {})
    .filter(([name]) =>
      commands.some((line) => /^(npm|pnpm|yarn) /.test(line) && line.split(" ").includes(name)),
    )
    .map(([, line]) => String(line));
  const started = [...commands, ...declared]
    .flatMap((line) => line.split(/[;&|]/))
    .flatMap((line) => {
      const words = line.split(/[\s'"]+/).filter(Boolean);
      const after = (flag: RegExp): string[] =>
        words.filter((_, index) => flag.test(words[index - 1] ?? ""));
      const operands = words.filter((word) => !word.startsWith("-"));
      const isMain = /^cargo run(?!.* --example)/.test(words.join(" "));
      return [
        ...operands.filter((_, index) => index === 0 || RUNNER.test(operands[index - 1] ?? "")),
        ...after(/^-m$/)
          .map((module) => module.replaceAll(".", "/"))
          .flatMap((stem) => [stem, `src/${stem}`])
          .flatMap((stem) => [`${stem}.py`, `${stem}/__main__.py`]),
        ...after(/^--bin$/).map((name) => `src/bin/${name}.rs`),
        ...(isMain ? ["src/main.rs"] : []),
      ];
    });
  return new Set(started.flatMap((path) => confine(path) ?? []));
}
