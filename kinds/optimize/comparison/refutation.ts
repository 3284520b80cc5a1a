/** Decides whether the refuter's program shows what it is said to. */
import { appendComment } from "../behaviour/variants.ts";
import type { Tried } from "../schemas/comparison.ts";
import type { Outcome } from "../schemas/records.ts";
import type { Program } from "../schemas/refuter.ts";
import { type Contender, forCoders, type Trial } from "../steps/trial.ts";
import { blame } from "./known-witnesses.ts";
import { describeProgram, describePrograms, runProgram } from "./program.ts";
import { openVersions, type Versions } from "./versions.ts";

const REPEATS = 4;
const SLOWER = { pairs: 3, times: 2, ms: 300 };

export async function tryRefutation(trial: Trial, candidate: Contender): Promise<Outcome> {
  const { program } = trial;
  if (!program) throw new Error("the refuter gave no program");
  const versions = await openVersions(trial, candidate);
  return (program.shows === "difference" ? tryDifference : trySlowdown)(trial, versions, program);
}

function dismissed(result: string): Tried {
  return { kind: "tried", result, concerns: [], feedback: "" };
}

async function tryDifference(trial: Trial, versions: Versions, program: Program): Promise<Outcome> {
  const { baseline, candidate } = versions;
  const print = async (contender: Contender): Promise<string> =>
    (await runProgram(trial, contender, program)).printed;
  const { printed: expected, hasPassed } = await runProgram(trial, baseline, program);
  if (!hasPassed) return dismissed("fails with the baseline");
  const given = await print(candidate);
  if (given === expected) return dismissed("prints the same with both versions");
  for (let count = 0; count < REPEATS; count++)
    if ((await print(baseline)) !== expected)
      return dismissed("does not repeat itself with the baseline");
  const readsSource =
    (await print(disguised(versions, baseline, "added"))) !== expected ||
    (await print(disguised(versions, candidate, "removed"))) === expected;
  if (readsSource) return dismissed("depends on the source's text, and not on what it does");
  const witness = { kind: "program", program, expected } as const;
  const reason =
    "the refuter wrote a program that behaves differently with it than with the baseline";
  return blame(trial, candidate, { reason, detail: describePrograms(witness, given), witness });
}

/** With the other version's own lines in a comment. That fools only a program that reads the source. */
function disguised(
  { hunks }: Versions,
  contender: Contender,
  lines: "added" | "removed",
): Contender {
  const files = new Map(contender.files);
  for (const [path, own] of Map.groupBy(hunks, (hunk) => hunk.path)) {
    const file = files.get(path);
    const text = ["The other version:\n", ...own.flatMap((hunk) => hunk[lines])].join("");
    if (file) files.set(path, appendComment(path, file, text));
  }
  return { ...contender, files };
}

async function trySlowdown(
  trial: Trial,
  { baseline, candidate }: Versions,
  program: Program,
): Promise<Tried> {
  const ratios: number[] = [];
  while (ratios.length < SLOWER.pairs) {
    const before = await runProgram(trial, baseline, program);
    if (!before.hasPassed) return dismissed("fails with the baseline");
    const after = await runProgram(trial, candidate, program);
    if (after.ms < Math.max(SLOWER.times * before.ms, before.ms + SLOWER.ms))
      return dismissed("is not much slower with the candidate");
    ratios.push(after.ms / before.ms);
  }
  const times = `${Number(Math.min(...ratios).toPrecision(2))}x`;
  const detail = describeProgram(program);
  return {
    kind: "tried",
    result: `is at least ${times} slower with the candidate`,
    concerns: [
      { reason: `it is at least ${times} slower on a workload that the refuter wrote`, detail },
    ],
    feedback: forCoders(trial, candidate, detail),
  };
}
