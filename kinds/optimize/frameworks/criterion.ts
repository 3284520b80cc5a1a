import { quote } from "shlex";
import { z } from "zod";
import { anyOf, type Framework, readJson, type Use, unlessGiven, withFlags } from "./framework.ts";

const Benchmark = z.object({ full_id: z.string() });
const Estimates = z.object({ median: z.object({ point_estimate: z.number() }) });

export const criterion: Framework = {
  appends: true,

  isRunBy: (use) => /\bcriterion\b/.test(readCargoBenches(use)),

  prepare(given, picked) {
    // The library's own test harness would otherwise get these flags too, and refuse them.
    const line = given.replace(/\bcargo( \+\S+)? bench\b(?!.* --bench )/, "$& --bench '*'");
    const flags = unlessGiven(line, [
      [/--(noplot|plotting-backend)/, "--noplot"],
      [/--(warm-up-time|quick)/, "--warm-up-time 0.05"],
      [/--(measurement-time|quick)/, "--measurement-time 0.15"],
      [/--(sample-size|quick)/, "--sample-size 10"],
      [/--nresamples/, "--nresamples 1001"],
    ]);
    const hasFilter = /( --| --bench) +[^-\s]\S*$/.test(
      line.replace(/cargo(?: \+\S+)? bench.*?( -- |$)/, "$1"),
    );
    const filter = picked.length > 0 && !hasFilter ? [quote(anyOf(picked))] : [];
    return {
      line: withFlags(line, [...flags, ...filter]),
      env: { CRITERION_HOME: "$PAWL_RESULTS" },
    };
  },

  read: (results) =>
    [...results.files.keys()]
      .filter((path) => path.endsWith("/new/benchmark.json"))
      .map((path) => [
        readJson(results, Benchmark, path).full_id,
        readJson(results, Estimates, path.replace(/benchmark\.json$/, "estimates.json")).median
          .point_estimate,
      ]),
};

/** The source of the benchmarks that a `cargo bench` runs. */
export function readCargoBenches({ command, project: { paths, read } }: Use): string {
  if (!/\bcargo( \+\S+)? bench\b/.test(command)) return "";
  const all = paths.filter((path) => /(^|\/)benches\/.*\.rs$/.test(path));
  const names = [...command.matchAll(/--bench[ =]([\w-]+)/g)].map(([, name]) => name);
  const named = all.filter((path) => names.some((name) => path.split(/[/.]/).includes(name ?? "")));
  return (named.length > 0 ? named : all).map(read).join("\n");
}
