/** What Pawl knows of one benchmark framework: how to spot it, how to run it, and how to read it. */
import type { z } from "zod";
import type { Environment } from "../../../shared/base/environment.ts";
import type { Files } from "../../../shared/base/files.ts";

export interface Framework {
  isRunBy(use: Use): boolean;
  /**
   * Makes a shell command write its results under `$PAWL_RESULTS`. Pawl repeats launches itself, so
   * it also asks for a short run, wherever the user has not asked for another.
   */
  prepare(line: string, picked: string[]): { line: string; env?: Environment };
  /** Several runs in one command add to the results, and do not replace them. */
  appends?: boolean;
  /** May throw on results that are malformed. */
  read(results: Results): Timing[];
}

export interface Use {
  /** The command, followed by the lines of the npm scripts, make rules and shell scripts that it starts. */
  command: string;
  /** The text of the files that those name. */
  named: string;
  project: ProjectTexts;
}

export interface ProjectTexts {
  paths: string[];
  /** Empty for a file that is absent. */
  read(path: string): string;
}

export interface Results {
  stdout: string;
  /** Those under `$PAWL_RESULTS`, by their paths there. */
  files: Files;
}

/** One case, and the time that one operation of it takes. */
export type Timing = [name: string, nanoseconds: number];

export const RESULTS_NAME = "results.json";
/** As one word for a shell. */
export const RESULTS_FILE = `"$PAWL_RESULTS/${RESULTS_NAME}"`;

const NANOSECONDS: Record<string, number> = { ns: 1, us: 1e3, ms: 1e6, s: 1e9, min: 6e10 };

export function toNanoseconds(value: number, unit: string): number {
  return value * (NANOSECONDS[unit] ?? Number.NaN);
}

export function readJson<T>({ files }: Results, schema: z.ZodType<T>, path = RESULTS_NAME): T {
  return schema.parse(JSON.parse(String(files.get(path)?.bytes)));
}

/**
 * Adds flags to the last command of a line, before any pipe. make and Maven would take them for their
 * own, and npm and cargo pass on only those after `--`.
 */
export function withFlags(line: string, flags: string[]): string {
  // Quoted text is blanked, so that nothing in it is taken for the shell's own syntax.
  const bare = line.replace(/'[^']*'|"[^"]*"/g, (quoted) => "_".repeat(quoted.length));
  const start = bare.match(/^.*(&&|;)/s)?.[0].length ?? 0;
  const [command = ""] = bare.slice(start).split(/ +\|(?!\|)/);
  const last = command.trim().replace(/^(env +)?(\w+=\S* +)*/, "");
  if (/^(make|mvn)\b/.test(last) || flags.length === 0) return line;
  const needsDashes =
    /^(npm (run|test)|cargo( \+\S+)? (bench|run))\b/.test(last) && !/ --( |$)/.test(last);
  const end = start + command.length;
  return [line.slice(0, end), ...(needsDashes ? ["--"] : []), ...flags].join(" ") + line.slice(end);
}

/** Each flag, unless the command has one that its pattern matches. */
export function unlessGiven(line: string, defaults: [given: RegExp, flag: string][]): string[] {
  return defaults.flatMap(([given, flag]) => (given.test(line) ? [] : flag));
}

/** A regular expression, in any dialect, for a name that holds one of these texts. */
export function anyOf(picked: string[]): string {
  return picked.map((text) => text.replace(/[\\.+*?()|[\]{}^$]/g, "\\$&")).join("|");
}
