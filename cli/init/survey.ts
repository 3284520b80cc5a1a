/** Settles what to change and how to judge it: from flags, else by detection, else by asking. */
import { isAbsolute, relative } from "node:path";
import { InputError } from "../../shared/base/errors.ts";
import { limits } from "../../shared/base/limits.ts";
import { listed } from "../../shared/base/text.ts";
import { say, table } from "../io/output.ts";
import { ask } from "./ask.ts";
import { chooseCandidateFiles, findSourceFiles } from "./candidate.ts";
import { type Benchmark, detect } from "./detect.ts";
import { type Commands, compiledFirst } from "./entrypoints.ts";
import type { Flags } from "./flags.ts";
import type { Project } from "./project.ts";

export interface Survey extends Omit<Commands, "check" | "time"> {
  candidate: string[];
  /** These two are absent only where a model is to draft the evaluator. */
  check: string | undefined;
  time: string | undefined;
}

/** With more source files than this, which of them matter is the user's to say. */
const MOST_UNASKED_FILES = 12;

export async function survey(
  project: Project,
  files: string[],
  flags: Flags,
  mayDraft: boolean,
): Promise<Survey> {
  const sources = findSourceFiles(project);
  const isClear = sources.length > 0 && sources.length <= MOST_UNASKED_FILES;
  const typed =
    files.length > 0 || isClear
      ? files
      : (await ask("Which files or folders may coders change?", "FILES, as arguments")).split(/ +/);
  const named = typed.map((path) => (isAbsolute(path) ? relative(".", path) || "." : path));
  const changeable = (commands: string[]): string[] =>
    named.length > 0
      ? chooseCandidateFiles(project, named, commands)
      : findSourceFiles(project, commands);

  const found = detect(project, changeable([]));
  const time = flags.time ?? (await chooseBenchmark(found.benchmarks, mayDraft));
  const check =
    flags.check ??
    found.check ??
    (time && (await ask("No tests were found. Which command tests the code?", "--check COMMAND")));
  const candidate = changeable([check, time].flatMap((command) => command ?? []));
  if (candidate.length === 0)
    throw new InputError("the project has no source but its tests and benchmark. Name the files.");
  if (time && /^(cargo|go|make) /.test(compiledFirst(time).time))
    say(`note: whatever "${time}" compiles is timed too. --build can do that beforehand.`);

  const settled = { setup: flags.setup ?? found.setup, build: flags.build ?? found.build };
  const rows = Object.entries({ files: listed(candidate), ...settled, check, time });
  for (const line of table(rows.flatMap(([name, value]) => (value ? [[name, value]] : []))))
    say(line);
  return { candidate, ...settled, check, time };
}

async function chooseBenchmark(found: Benchmark[], mayDraft: boolean): Promise<string | undefined> {
  for (const { command } of found.filter(({ isSelfTimed }) => isSelfTimed))
    say(`note: "${command}" repeats its work for a set time, so its duration shows no gain.`);
  const usable = found.filter(({ isSelfTimed }) => !isSelfTimed).map(({ command }) => command);
  if (usable.length === 1 || (usable.length === 0 && mayDraft)) return usable[0];
  if (usable.length > 1) return ask("Which command should be timed?", "--time COMMAND", usable);
  return ask(
    "No benchmark to time was found. Which command does a fixed piece of the work to speed up?",
    '--time COMMAND, or have one drafted: pawl init --goal "what you want"',
  );
}

/** An empty `--setup` or `--build` turns off the one that was found. */
export function checkFlags(flags: Flags): void {
  for (const name of ["check", "time", "goal", "image"] as const)
    if (flags[name]?.trim() === "") throw new InputError(`--${name} is empty.`);
  if ((flags.goal?.length ?? 0) > limits.steeringChars)
    throw new InputError(`--goal may have at most ${limits.steeringChars} characters. Shorten it.`);
}
