import { posix } from "node:path";
import { z } from "zod";
import { literalValue } from "../../../shared/base/environment.ts";
import {
  anyOf,
  type Framework,
  type ProjectTexts,
  RESULTS_FILE,
  RESULTS_NAME,
  readJson,
  toNanoseconds,
  withFlags,
} from "./framework.ts";

const Report = z.object({
  benchmarks: z.array(
    z.object({
      run_name: z.string(),
      aggregate_name: z.string().optional(),
      real_time: z.number().optional(),
      time_unit: z.string().optional(),
      error_occurred: z.boolean().optional(),
      skipped: z.boolean().optional(),
    }),
  ),
});

export const googleBenchmark: Framework = {
  isRunBy({ command, project }) {
    if (/--benchmark_\w+/.test(command)) return true;
    const words = new Set(command.split(/[\s'"]+/).map((word) => posix.basename(word)));
    return findGoogleBenchmarks(project).some((program) => words.has(program));
  },

  // Each of its flags is a variable too, which reaches it through any script and loses to a flag.
  prepare: (line, picked) => ({
    line: withFlags(
      line,
      /--benchmark_out\b/.test(line)
        ? [`--benchmark_out=${RESULTS_FILE} --benchmark_out_format=json`]
        : [],
    ),
    env: {
      BENCHMARK_OUT: `$PAWL_RESULTS/${RESULTS_NAME}`,
      BENCHMARK_OUT_FORMAT: "json",
      BENCHMARK_MIN_TIME: "0.1",
      ...(picked.length > 0 && { BENCHMARK_FILTER: literalValue(anyOf(picked)) }),
    },
  }),

  read: (results) =>
    readJson(results, Report)
      .benchmarks.filter(({ error_occurred, skipped }) => !error_occurred && !skipped)
      .filter(({ aggregate_name = "median" }) => aggregate_name === "median")
      .map(({ run_name, real_time = 0, time_unit = "" }) => [
        run_name,
        toNanoseconds(real_time, time_unit),
      ]),
};

/** The programs that CMake links with it, or else those named as a source file that includes it. */
export function findGoogleBenchmarks({ paths, read }: ProjectTexts): string[] {
  const lists = paths.filter((path) => posix.basename(path) === "CMakeLists.txt").map(read);
  const linked = lists
    .join("\n")
    .matchAll(/target_link_libraries\s*\(\s*([\w.-]+)\s[^)]*?(?<![\w-])benchmark(_main)?[\s)]/gi)
    .map(([, target = ""]) => target)
    .toArray();
  const sources = (): string[] =>
    paths
      .filter(
        (path) => /\.(cc|cpp|cxx)$/.test(path) && read(path).includes("benchmark/benchmark.h"),
      )
      .map((path) => posix.parse(path).name);
  return [...new Set(linked.length > 0 ? linked : sources())];
}
