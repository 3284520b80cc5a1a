/** What is found out about a project in one language, and the search for its benchmark scripts. */
import type { Environment } from "../../../shared/base/environment.ts";
import type { Project } from "./project.ts";

export interface Benchmark {
  command: string;
  /** It repeats its work for a set time, so only its own results show a gain. */
  isSelfTimed: boolean;
  /** What must be added to the build for this one. */
  build?: string;
}

export interface Tooling {
  check?: string | undefined;
  benchmarks: Benchmark[];
  setup?: string | undefined;
  build?: string | undefined;
  env?: Environment | undefined;
  /** Scripts that those commands start, by name. */
  files?: Record<string, string>;
}

export const NOTHING: Tooling = { benchmarks: [] };

/** The program that a build leaves to be timed. */
export const TIMED = "pawl-timed";

export const PLAIN_NAME = /^[\w./-]+$/;

export const SELF_TIMED =
  /\b(criterion|divan|Bencher|pyperf|pytest_benchmark|autorange|tinybench|mitata|vitest bench)\b|['"]benchmark['"]\s*\)|from ['"]benchmark['"]|benchmark\/benchmark\.h/;

/** Found beside benchmarks, or named after them, but there to prepare them or to show their results. */
export const CHORE =
  /(^|[/_.:-])((pre|post)bench\w*|install|setup|build|compile|download|fetch|prepare|generate|gen|update|clean|publish|upload|plot|chart|report|results?|compare|utils?|helpers?|common|config|fixtures?|data|watch)([_.:-]|$)/i;

const BENCHMARK = /(^|\/)(bench(es|marks?)?\/[^/]+|bench[^/]*|[^/]*[_.-]bench(mark)?\.\w+)$/;

export function findBenchmarkFiles({ paths }: Project, suffix: RegExp): string[] {
  return paths
    .filter((path) => suffix.test(path) && BENCHMARK.test(path) && PLAIN_NAME.test(path))
    .filter((path) => !/(^|\/)(_|conftest|test_)/.test(path) && !CHORE.test(path));
}

export function findScripts(project: Project, suffix: RegExp, program: string): Benchmark[] {
  return findBenchmarkFiles(project, suffix).map((path) => ({
    command: `${program} ${path}`,
    isSelfTimed: SELF_TIMED.test(project.read(path)),
  }));
}

/** Shell commands, each run if the one before it has succeeded. */
export function inTurn(...lines: (string | false | undefined)[]): string | undefined {
  return lines.filter(Boolean).join(" && ") || undefined;
}
