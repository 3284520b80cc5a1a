import { z } from "zod";
import {
  type Framework,
  RESULTS_FILE,
  readJson,
  toNanoseconds,
  unlessGiven,
  withFlags,
} from "./framework.ts";

const Metadata = z.object({ name: z.string().optional() }).prefault({});

/** What all the benchmarks have in common is kept once, at the top. A run that calibrates has no values. */
const Suite = z.object({
  metadata: Metadata,
  benchmarks: z.array(
    z.object({
      metadata: Metadata,
      runs: z.array(z.object({ values: z.array(z.number()).default([]) })),
    }),
  ),
});

const SUBCOMMAND = /\bpyperf (timeit|command)\b/g;

export const pyperf: Framework = {
  appends: true,

  isRunBy: ({ command, named }) =>
    command.search(SUBCOMMAND) >= 0 || (/\bpyperf\b/.test(named) && /\bRunner\(/.test(named)),

  prepare(line) {
    const flags = [
      // Its workers would otherwise lose the problem's variables, and with them the candidate.
      `--copy-env --append ${RESULTS_FILE}`,
      ...unlessGiven(line, [
        [/ (-p|--processes|--fast|--rigorous)\b/, "--processes 1"],
        [/ --min-time\b/, "--min-time 0.03"],
      ]),
    ];
    const inserted = line.replace(SUBCOMMAND, (start) => `${start} ${flags.join(" ")}`);
    return { line: inserted === line ? withFlags(line, flags) : inserted };
  },

  read(results) {
    const suite = readJson(results, Suite);
    return suite.benchmarks.flatMap(({ metadata, runs }) => {
      const name = metadata.name ?? suite.metadata.name ?? "pyperf";
      return runs
        .flatMap(({ values }) => values)
        .map((seconds): [string, number] => [name, toNanoseconds(seconds, "s")]);
    });
  },
};
