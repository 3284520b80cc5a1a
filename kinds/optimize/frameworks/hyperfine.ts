import { z } from "zod";
import {
  type Framework,
  RESULTS_FILE,
  readJson,
  toNanoseconds,
  unlessGiven,
  withFlags,
} from "./framework.ts";

const Report = z.object({
  results: z.array(z.object({ command: z.string(), median: z.number() })),
});

export const hyperfine: Framework = {
  isRunBy: ({ command }) => /(^|[\s/;&'])hyperfine\s/.test(command),

  // It refuses a flag that is given twice, so the user's own export gives way.
  prepare(given) {
    const line = given.replace(/ --export-json[ =]\S+/, "");
    const flags = [
      `--export-json ${RESULTS_FILE}`,
      ...unlessGiven(line, [[/ (-[rmM] ?\d|--(min-|max-)?runs\b)/, "--runs 3"]]),
    ];
    const inserted = line.replace(/\bhyperfine(?= )/, (name) => `${name} ${flags.join(" ")}`);
    return { line: inserted === line ? withFlags(line, flags) : inserted };
  },

  read: (results) =>
    readJson(results, Report).results.map(({ command, median }) => [
      command,
      toNanoseconds(median, "s"),
    ]),
};
