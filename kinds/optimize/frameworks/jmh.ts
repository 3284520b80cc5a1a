import { quote } from "shlex";
import { z } from "zod";
import {
  anyOf,
  type Framework,
  RESULTS_FILE,
  readJson,
  toNanoseconds,
  unlessGiven,
  withFlags,
} from "./framework.ts";

const Report = z.array(
  z.object({
    benchmark: z.string(),
    params: z.record(z.string(), z.string()).default({}),
    primaryMetric: z.object({ score: z.number(), scoreUnit: z.string() }),
  }),
);

export const jmh: Framework = {
  isRunBy: ({ command }) =>
    /\borg\.openjdk\.jmh\.Main\b|\bjava\b.* -jar \S*(benchmarks|jmh)\S*\.jar/.test(command),

  prepare(given, picked) {
    const line = given.replace(/ -rff? \S+/g, "");
    const flags = unlessGiven(line, [
      [/ -f /, "-f 1"],
      [/ -wi /, "-wi 3"],
      [/ -w /, "-w 300ms"],
      [/ -i /, "-i 3"],
      [/ -r /, "-r 200ms"],
      // It would otherwise pass over a benchmark that throws, and exit 0.
      [/ -foe /, "-foe true"],
    ]);
    const isByName = picked.length > 0 && picked.every((name) => /^[\w.]+$/.test(name));
    const filter = isByName ? [quote(anyOf(picked))] : [];
    return { line: withFlags(line, [`-rf json -rff ${RESULTS_FILE}`, ...flags, ...filter]) };
  },

  read: (results) =>
    readJson(results, Report).map(({ benchmark, params, primaryMetric: { score, scoreUnit } }) => {
      const [above = "", below = ""] = scoreUnit.split("/");
      const name = [benchmark, ...Object.entries(params).map((pair) => pair.join("="))].join(" ");
      return [
        name,
        above === "ops" ? toNanoseconds(1 / score, below) : toNanoseconds(score, above),
      ];
    }),
};
