import { z } from "zod";
import { matcher } from "../../../shared/base/files.ts";
import {
  type Framework,
  RESULTS_FILE,
  RESULTS_NAME,
  readJson,
  toNanoseconds,
  withFlags,
} from "./framework.ts";

const Report = z.object({
  benchmarks: z.array(z.object({ fullname: z.string(), stats: z.object({ median: z.number() }) })),
});

/** A test that takes the plugin's fixture. */
export const BENCHMARK_TEST = /\bdef test\w*\([^)]*\bbenchmark\b/;

const OWN_FIXTURE = /\bfixture\b.*\r?\ndef benchmark\(/;

export const pytestBenchmark: Framework = {
  isRunBy({ command, project: { paths, read } }) {
    if (!/\bpy\.?test\b/.test(command) || /--benchmark-(disable|skip)(\s|$)/.test(command))
      return false;
    if (command.includes("--benchmark-")) return true;
    // A project may have a fixture of its own by that name.
    if (paths.some((path) => path.endsWith(".py") && OWN_FIXTURE.test(read(path)))) return false;
    const words = command.split(/[\s'"]+|::/).map((word) => word.replace(/^\.\/|\/$/g, ""));
    const modules = paths.filter((path) => path.endsWith(".py"));
    const named = modules.filter(matcher(words.filter(Boolean)));
    return (named.length > 0 ? named : modules).some((path) => BENCHMARK_TEST.test(read(path)));
  },

  // pytest reads this variable before its command line, so the user's own flags win.
  prepare(line, picked) {
    const isKeyword = picked.length > 0 && picked.every((name) => /^\w+$/.test(name));
    const options = [
      "--benchmark-only --benchmark-enable --benchmark-max-time=0.1 --benchmark-min-rounds=3",
      `--benchmark-json='$PAWL_RESULTS/${RESULTS_NAME}'`,
      isKeyword ? `-k '${picked.join(" or ")}'` : "",
    ];
    const flags = line.includes("--benchmark-json") ? [`--benchmark-json=${RESULTS_FILE}`] : [];
    return {
      line: withFlags(line, flags),
      env: { PYTEST_ADDOPTS: `$PYTEST_ADDOPTS ${options.join(" ")}` },
    };
  },

  read: (results) =>
    readJson(results, Report).benchmarks.map(({ fullname, stats }) => [
      fullname,
      toNanoseconds(stats.median, "s"),
    ]),
};
