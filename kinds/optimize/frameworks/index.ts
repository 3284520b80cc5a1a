/** The benchmark frameworks whose own results Pawl reads. */
import type { Environment } from "../../../shared/base/environment.ts";
import type { FrameworkName } from "../schemas/problem.ts";
import { criterion } from "./criterion.ts";
import type { Framework, ProjectTexts } from "./framework.ts";
import { go } from "./go.ts";
import { googleBenchmark } from "./google-benchmark.ts";
import { hyperfine } from "./hyperfine.ts";
import { jmh } from "./jmh.ts";
import { libtest } from "./libtest.ts";
import { pyperf } from "./pyperf.ts";
import { pytestBenchmark } from "./pytest-benchmark.ts";
import { describeUse } from "./use.ts";
import { vitest } from "./vitest.ts";

/** hyperfine is tried first, since the command that it times may be any other's. */
export const frameworks: Record<FrameworkName, Framework> = {
  hyperfine,
  "pytest-benchmark": pytestBenchmark,
  pyperf,
  criterion,
  libtest,
  go,
  vitest,
  jmh,
  "google-benchmark": googleBenchmark,
};

export const RESULTS_FOLDER = ".pawl/results";

export function recognize(line: string, project: ProjectTexts): FrameworkName | undefined {
  const use = describeUse(line, project);
  const names = Object.keys(frameworks) as FrameworkName[];
  return names.find((name) => frameworks[name].isRunBy(use));
}

/** The shell command as it is run, so that its results are left in RESULTS_FOLDER. */
export function withResults(
  name: FrameworkName,
  given: string,
  picked: string[],
): { line: string; env: Environment } {
  const { line, env } = frameworks[name].prepare(given, picked);
  return {
    line: `rm -rf "$PAWL_RESULTS" && mkdir -p "$PAWL_RESULTS" && ${line}`,
    env: { PAWL_RESULTS: `$PWD/${RESULTS_FOLDER}`, ...env },
  };
}
