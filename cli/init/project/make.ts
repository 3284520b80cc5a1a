/** Projects that are built with make, or with nothing but a compiler. */

import { posix } from "node:path";
import type { Project } from "./project.ts";
import type { Benchmark, Tooling } from "./tooling.ts";
import { findBenchmarkFiles, PLAIN_NAME, SELF_TIMED, TIMED } from "./tooling.ts";

const C_SOURCE = /\.(c|cc|cpp|cxx)$/;

export function make(project: Project, candidate: string[]): Tooling {
  const { read } = project;
  const text = read("GNUmakefile") || read("Makefile") || read("makefile");
  const targets = new Set([...text.matchAll(/^([\w-]+) *:(?!=)/gm)].map(([, name]) => name));
  const isCompiled = candidate.some((path) => /\.(c|cc|cpp|cxx|h|hpp|f90)$/.test(path));
  const rules = ["bench", "benchmark", "perf"]
    .filter((name) => targets.has(name))
    .map((name) => findMakeRule(isCompiled ? text : "", name));
  const needed = rules.flatMap(({ needs }) => needs).join(" ");
  const build = needed ? `make && make ${needed}` : "make";
  return {
    check: ["test", "check"].filter((name) => targets.has(name)).map((name) => `make ${name}`)[0],
    benchmarks:
      rules.length > 0
        ? rules.map(({ command }) => ({ command, isSelfTimed: false }))
        : findLooseBenchmarks(project, candidate),
    build: text && isCompiled ? build : undefined,
  };
}

/** A rule that only starts a program is taken apart, or the compiler would be timed with it. */
function findMakeRule(makefile: string, target: string): { needs: string[]; command: string } {
  const rule = new RegExp(
    `^${target} *: *(\\w[\\w ./-]*)\\n\\t@?(\\./[\\w ./=-]+)$(?!(\\n *(#.*)?)*\\n\\t)`,
    "m",
  );
  const [, needs, recipe] = rule.exec(makefile) ?? [];
  // An export or a second line for the target, such as its own flags, is part of what the rule means.
  const lines = makefile.match(new RegExp(`^(export\\b|${target} *:)`, "gm"));
  if (!needs || !recipe || lines?.length !== 1) return { needs: [], command: `make ${target}` };
  return { needs: needs.trim().split(/ +/), command: recipe.trim() };
}

/** A small C library often has a `bench.c` that no rule builds. It is compiled with the sources beside it. */
function findLooseBenchmarks(project: Project, candidate: string[]): Benchmark[] {
  const { paths, read } = project;
  const isProgram = (path: string): boolean => /\bmain\s*\(/.test(read(path));
  const folders = new Set(candidate.filter((path) => /\.[ch]/.test(path)).map(posix.dirname));
  const library = paths.filter(
    (path) =>
      C_SOURCE.test(path) &&
      PLAIN_NAME.test(path) &&
      folders.has(posix.dirname(path)) &&
      !isProgram(path),
  );
  if (folders.size === 0 || paths.includes("CMakeLists.txt")) return [];
  const includes = [...folders].filter((name) => PLAIN_NAME.test(name)).map((name) => `-I${name}`);
  return findBenchmarkFiles(project, C_SOURCE)
    .filter((path) => isProgram(path) && !SELF_TIMED.test(read(path)))
    .map((path) => {
      const sources = [path, ...library];
      const compiler = sources.every((each) => each.endsWith(".c")) ? "cc" : "c++";
      const program = `${TIMED}-${posix.parse(path).name}`;
      return {
        command: `./${program}`,
        isSelfTimed: false,
        build: [compiler, "-O2 -g", ...includes, "-o", program, ...sources, "-lm"].join(" "),
      };
    });
}
