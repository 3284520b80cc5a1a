/** `go test -bench`, whose standard output is Go's format for benchmark data. */
import { quote } from "shlex";
import { anyOf, type Framework, type Timing, unlessGiven, withFlags } from "./framework.ts";

export const go: Framework = {
  appends: true,

  isRunBy: ({ command }) => /\bgo test\b.* --?bench[ =]| -test\.bench[ =]/.test(command),

  // `go test` takes these flags too, and a test program that was compiled beforehand takes no others.
  prepare(line, picked) {
    const isDirect = /\bgo test\b| -test\.bench[ =]/.test(line);
    if (!isDirect) return { line, env: { GOFLAGS: "$GOFLAGS -benchtime=100ms" } };
    // Go matches each part of a name apart, so it can be given only the first parts.
    const firstParts = picked.map((name) => /^Benchmark[^/]*/.exec(name)?.[0] ?? "");
    const isNarrowed = picked.length > 0 && firstParts.every(Boolean);
    const flags = unlessGiven(line, [
      [/[-.]benchtime\b/, "-test.benchtime=100ms"],
      [/[-.]run\b/, "-test.run=NONE"],
    ]);
    const filter = isNarrowed ? [`-test.bench=${quote(anyOf(firstParts))}`] : [];
    return { line: withFlags(line, [...flags, ...filter]) };
  },

  read({ stdout }) {
    const found: { pkg: string; name: string; time: number }[] = [];
    let [pkg, name] = ["", ""];
    // A benchmark that prints puts its own lines between its name and its result.
    for (const line of stdout.split("\n")) {
      pkg = /^pkg: (\S+)/.exec(line)?.[1] ?? pkg;
      name = /^Benchmark\S*/.exec(line)?.[0] ?? name;
      const [, time] = /\d\s+([\d.]+) ns\/op/.exec(line) ?? [];
      if (time) found.push({ pkg, name, time: Number(time) });
    }
    const hasSeveralPackages = new Set(found.map((each) => each.pkg)).size > 1;
    // Every name ends with the number of cores, unless that is one.
    const [cores] = /-\d+$/.exec(name) ?? [];
    const suffix = cores && found.every((each) => each.name.endsWith(cores)) ? cores : "";
    return found.map((each): Timing => {
      const short = each.name.slice(0, each.name.length - suffix.length);
      return [hasSeveralPackages ? `${each.pkg}.${short}` : short, each.time];
    });
  },
};
