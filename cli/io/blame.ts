/** A run that ended because one of the user's commands failed on the user's own files, as bad input. */
import { join } from "node:path";
import { InputError } from "../../shared/base/errors.ts";
import { listed } from "../../shared/base/text.ts";
import type { RunState } from "../../shared/run/kind.ts";
import { findMissedFiles } from "./ignored-files.ts";

export class BaselineError extends InputError {
  /** Files that git ignores, and that the command seems to have missed. */
  readonly missed: string[];

  constructor(message: string, missed: string[]) {
    super(message);
    this.missed = missed;
  }
}

/** The first that matches the command's output is given. */
const LIKELY_FIXES: [RegExp, string][] = [
  [
    /No module named|unrecognized arguments: --benchmark|fixture 'benchmark' not found/,
    "Python lacks a package. Install it in the project's environment, activate one that has it, or use --sandbox docker, which installs what the project declares.",
  ],
  [
    /ENOTFOUND|EAI_AGAIN|resolve host|name resolution|Network is unreachable|offline mode/i,
    "Only the set-up has a network. Fetch what is needed there, with --setup or entrypoints.setup.",
  ],
  [
    /Cannot find (module|package)|ERR_MODULE_NOT_FOUND/,
    "A module is missing. If it is installed or compiled, give that command as the set-up or the build.",
  ],
  [
    /(command )?not found$|\(exit code 127\)/m,
    "A program is missing. Install it and put it on PATH, or have the set-up or the build make it.",
  ],
  [
    /not a git repository/,
    "The sandbox has the project's files and not its .git. Leave out the step that asks git.",
  ],
  [/timed out after/, "Give it less work, or raise timeout_seconds in problem.yaml."],
];

export function blameInput({ ending, origin, problem }: RunState): void {
  if (!ending?.blame) return;
  const { repository } = problem;
  const missed = repository
    ? findMissedFiles(join(repository.root, repository.prefix), ending.reason)
    : [];
  const likely =
    missed.length > 0
      ? `Git ignores ${listed(missed)}, so the sandbox lacks it. List it under "include" in problem.yaml, or under "data" if it is large. "pawl init" writes that file.`
      : LIKELY_FIXES.find(([pattern]) => pattern.test(ending.reason))?.[1];
  const fix =
    likely ?? "Mend the command or the files that it was given; pawl validate checks them again.";
  throw new BaselineError(`${origin.places[ending.blame]}: ${ending.reason}\n${fix}`, missed);
}
