import { quote } from "shlex";
import { z } from "zod";
import {
  anyOf,
  type Framework,
  RESULTS_FILE,
  readJson,
  type Timing,
  toNanoseconds,
  withFlags,
} from "./framework.ts";

const name = z.string();

/** Up to version 4, benchmarks have a report of their own. */
const BenchmarkReport = z.object({
  files: z.array(
    z.object({
      groups: z.array(
        z.object({
          fullName: name,
          benchmarks: z.array(z.object({ name, mean: z.number().optional() })),
        }),
      ),
    }),
  ),
});

const Task = z.object({ name, latency: z.object({ mean: z.number() }) });

/** From version 5, they are part of the tests' report. */
const TestReport = z.object({
  testResults: z.array(
    z.object({
      assertionResults: z.array(
        z.object({ fullName: name, benchmarks: z.array(z.object({ tasks: z.array(Task) })) }),
      ),
    }),
  ),
});

const IS_OLD = `node -e 'process.exit(+(parseInt(require("vitest/package.json").version) > 4))'`;
const OUTPUT_FLAG = `$(${IS_OLD} && echo --outputJson || echo --reporter=json --outputFile)`;

export const vitest: Framework = {
  isRunBy: ({ command }) => /\bvitest(\.mjs)?\b.* bench(\s|$)/.test(command),

  prepare(line, picked) {
    // Its filter sees a case's own name and its groups', and not its file's.
    const isByName = picked.length > 0 && picked.every((text) => !/[./>]/.test(text));
    const filter = isByName ? [`--testNamePattern=${quote(anyOf(picked))}`] : [];
    return { line: withFlags(line, [`--run ${OUTPUT_FLAG}=${RESULTS_FILE}`, ...filter]) };
  },

  read(results) {
    const report = readJson(results, z.union([BenchmarkReport, TestReport]));
    const timing = (group: string, own: string, ms = 0): Timing => [
      `${group} > ${own}`,
      toNanoseconds(ms, "ms"),
    ];
    if ("files" in report)
      return report.files
        .flatMap(({ groups }) => groups)
        .flatMap(({ fullName, benchmarks }) =>
          benchmarks.map((each) => timing(fullName, each.name, each.mean)),
        );
    return report.testResults
      .flatMap(({ assertionResults }) => assertionResults)
      .flatMap(({ fullName, benchmarks }) =>
        benchmarks
          .flatMap(({ tasks }) => tasks)
          .map((task) => timing(fullName, task.name, task.latency.mean)),
      );
  },
};
