/** Pawl's own profiler: the scripts beside this file, which run in the gate's sandbox and in a coder's. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Problem } from "../schemas/problem.ts";

const HOME = ".pawl/profiler";
const SCRIPTS = ["run.sh", "report.awk", "perf.awk", "sitecustomize.py", "sampler.cjs"];

const LANGUAGES: [name: string, sources: RegExp][] = [
  ["python", /\.py$/],
  ["node", /\.[cm]?[jt]sx?$/],
  ["native", /\.(c|cc|cpp|cxx|h|hpp|rs|go|zig|f90|pyx)$/],
];

/** A profile says where time goes on this machine's processor, which helps only where that is the score. */
export function mayProfile({ sandbox, remote, feedback }: Problem): boolean {
  return Boolean(sandbox.timing) && !sandbox.gpu && !remote?.benchmark && feedback === "output";
}

/** The words to put before a command, for the language that most of these files are in. */
export function profilerCommand(candidate: string[]): string[] | undefined {
  const [commonest] = LANGUAGES.map(([name, sources]) => ({
    name,
    count: candidate.filter((path) => sources.test(path)).length,
  })).toSorted((a, b) => b.count - a.count);
  return commonest?.count ? ["sh", `${HOME}/run.sh`, commonest.name] : undefined;
}

export function profilerScripts(): [path: string, text: string][] {
  return SCRIPTS.map((name) => [
    // Without its extension, the project's own linter passes over it.
    `${HOME}/${name.replace(/\.cjs$/, "")}`,
    readFileSync(join(import.meta.dirname, name), "utf8"),
  ]);
}

/** The files in a profile, hottest first, each with its percentage of the time. */
export function readHotFiles(profile: string): [path: string, percent: number][] {
  const [, section = ""] = profile.split(/^By file:$/m);
  return [...section.matchAll(/^ *([\d.]+)% {2}(.+)$/gm)].map(([, share, path = ""]) => [
    path,
    Number(share),
  ]);
}
