/** Runs a program that the refuter wrote. It sees no hidden file, since what it prints goes to coders. */
import { textFile } from "../../../shared/base/files.ts";
import { keepStart } from "../../../shared/base/text.ts";
import { withoutRounding } from "../behaviour/printed.ts";
import type { Program } from "../schemas/refuter.ts";
import { type Contender, launch, succeeded, type Trial } from "../steps/trial.ts";

const LEAST_LIMIT_MS = 60_000;
const SHOWN_CHARS = 700;

export async function runProgram(
  trial: Trial,
  contender: Contender,
  { command, files, shows }: Program,
): Promise<{ printed: string; hasPassed: boolean; ms: number }> {
  const ran = await launch(trial, [], {
    contender,
    seesHidden: false,
    argv: ["sh", "-c", command],
    extra: new Map(files.map(({ path, content }) => [path, textFile(content)])),
    isTimed: shows === "slowdown",
    timeoutMs: Math.max(LEAST_LIMIT_MS, trial.timeoutsMs.check),
  });
  const hasPassed = succeeded(ran);
  const ending = hasPassed
    ? ""
    : `\n(it ${ran.ending.kind === "exited" ? "failed" : "did not finish"})`;
  return { printed: withoutRounding(ran.stdout) + ending, hasPassed, ms: ran.durationMs };
}

export function describeProgram({ command, files }: Program): string {
  const sources = files.map(({ path, content }) => `${path}:\n${content.trimEnd()}\n`);
  return keepStart([...sources, `$ ${command}`].join("\n"), 2 * SHOWN_CHARS);
}

/** With the first line on which the two part. */
export function describePrograms(
  { program, expected }: { program: Program; expected: string },
  given: string,
): string {
  const [before, after] = [expected.split("\n"), given.split("\n")];
  const at = [...before, undefined].findIndex((line, index) => line !== after[index]);
  const show = (lines: string[]): string =>
    keepStart(lines.slice(at).find(Boolean) ?? "(nothing more)", SHOWN_CHARS / 3);
  return `${describeProgram(program)}\nWith the baseline: ${show(before)}\nWith the candidate: ${show(after)}`;
}
