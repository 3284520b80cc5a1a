/** OpenEvolve's and ShinkaEvolve's problem folders, read as the problem.yaml that they would have. */
import { readdirSync, readFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { quote } from "shlex";
import { hasCode, InputError } from "../../../../shared/base/errors.ts";
import { type Files, textFile } from "../../../../shared/base/files.ts";
import { displayPath } from "../../../../shared/base/user-files.ts";
import { chooseConfig, type Format } from "./format.ts";
import { openEvolve } from "./openevolve.ts";
import { shinkaEvolve } from "./shinka.ts";

export interface PeerProblem {
  problem: Record<string, unknown>;
  /** The runner and its stand-ins, to be added to the problem's hidden files. */
  files: Files;
  notices: string[];
}

const FORMATS = [openEvolve, shinkaEvolve];
const HOME = ".pawl/peer";

export function isPeerProblem(folder: string): boolean {
  return detectFormat(namesIn(folder)) !== undefined;
}

export function loadPeerProblem(
  folder: string,
  options: { config?: string; metric?: string },
): PeerProblem {
  const names = namesIn(folder);
  const format = detectFormat(names);
  if (!format) {
    const pairs = FORMATS.map((f) => `${f.evaluator} and ${f.seed}.<ext> for ${f.name}`);
    throw new InputError(`${displayPath(folder)}: add a problem.yaml, or ${pairs.join(", or ")}.`);
  }
  const candidate = chooseCandidate(folder, format, names);
  const config = chooseConfig(folder, format, names, options.config);
  const { description, timeoutSeconds, flags, notices } = format.read(folder, config.path);
  const metric = options.metric ?? "combined_score";
  const words = [`--metric=${metric}`, ...flags].map(literal).join(" ");
  const reading = `${displayPath(folder)}: read as a problem of ${format.name}'s, ${config.choice}`;
  return {
    problem: {
      name: basename(resolve(folder)),
      ...(description?.trim() && { description: description.trim() }),
      candidate,
      entrypoints: { benchmark: `{python} ${HOME}/${format.runner} {candidate} ${words}` },
      score: { metric, direction: "maximize" },
      timeout_seconds: timeoutSeconds,
    },
    files: runnerFiles(format),
    notices: [reading, ...notices],
  };
}

function namesIn(folder: string): string[] {
  try {
    const entries = readdirSync(folder, { withFileTypes: true });
    return entries.flatMap((entry) => (entry.isDirectory() ? [] : [entry.name])).toSorted();
  } catch (error) {
    if (hasCode(error, "ENOENT", "ENOTDIR", "EACCES")) return [];
    throw error;
  }
}

function detectFormat(names: string[]): Format | undefined {
  return FORMATS.find((f) => names.includes(f.evaluator) && findSeedPrograms(f, names).length > 0);
}

function findSeedPrograms(format: Format, names: string[]): string[] {
  return names.filter((name) => name.match(/^(\w+)\.\w+$/)?.[1] === format.seed);
}

function chooseCandidate(folder: string, format: Format, names: string[]): string {
  const seeds = findSeedPrograms(format, names);
  const seed = seeds.length === 1 ? seeds[0] : seeds.find((name) => name.endsWith(".py"));
  if (seed) return seed;
  const fault = `${seeds.join(" and ")} could each be the program to improve`;
  throw new InputError(`${displayPath(folder)}: ${fault}. Keep one, and rename the rest.`);
}

/** A word that an entrypoint passes on as it is. */
export function literal(word: string): string {
  return quote(word.replace(/[{}]/g, "$&$&"));
}

function runnerFiles({ runner, standIns }: Format): Files {
  const read = (path: string): string =>
    readFileSync(join(import.meta.dirname, "python", path), "utf8");
  const paths = [runner, "pawl_launch.py", ...standIns];
  return new Map(paths.map((path) => [`${HOME}/${path}`, textFile(read(path))]));
}
