/** Proves that the check and the benchmark run the candidate, by breaking its files. */
import { type Files, filterFiles, textFile } from "../../../shared/base/files.ts";
import { limits } from "../../../shared/base/limits.ts";
import { isCode } from "../../../shared/base/source-files.ts";
import { keepEnd } from "../../../shared/base/text.ts";
import { isSealed } from "../schemas/problem.ts";
import type { Outcome } from "../schemas/records.ts";
import { advantage } from "../statistics/evidence.ts";
import { checkSeed } from "./check.ts";
import { measure } from "./measure.ts";
import { build } from "./prepare.ts";
import type { Contender, Reading, Trial } from "./trial.ts";

type Blind = (Outcome & { kind: "probed" })["blind"];

/** No language parses this. A shell fails at its first word, and the C preprocessor at its second line. */
const BROKEN = textFile(
  ")( Pawl broke this file, to see whether that is noticed }{\n#error broken\n",
);

/** A score this many spreads from the baseline's is another score. */
const APART = 4;

/** The first command that does not notice, if there is one. */
export async function findBlindCommand(trial: Trial, baseline: Contender): Promise<Blind> {
  const { problem, launcher } = trial;
  const broken = await breakCandidate(trial, baseline);
  const [seed] = problem.seeds;
  // A script that is only rehearsed may go without a check.
  const isWaived = trial.isRehearsal && problem.entrypoints.correctness?.join() === "true";
  if (problem.entrypoints.correctness && seed !== undefined && !isWaived) {
    const checked = await checkSeed(trial, broken, seed, "");
    if (checked.kind === "passed") {
      const output = `${checked.ran.stdout}\n${checked.ran.stderr}`.trim();
      return { stage: "correctness", output: keepEnd(output, limits.feedbackChars / 4) };
    }
  }
  if (problem.remote?.benchmark) return undefined;
  const measured = await measure(trial, broken, launcher.seed());
  if (measured.kind !== "reading" || isAnotherScore(trial, measured)) return undefined;
  return { stage: isSealed(problem) ? "solve" : "benchmark", output: "" };
}

/** A build that fails has noticed, but the commands after it may still be running some other copy. */
async function breakCandidate(trial: Trial, baseline: Contender): Promise<Contender> {
  const code = filterFiles(baseline.files, isCode);
  const files = new Map([...baseline.files, ...spoil(code.size > 0 ? code : baseline.files)]);
  const broken = { ...baseline, files, built: new Map(), hasOneTry: true };
  if (!trial.problem.entrypoints.build) return broken;
  const made = await build(trial, broken);
  if (made.kind === "made") return { ...broken, built: made.files };
  const products = filterFiles(baseline.built, (_, { mode }) => mode !== "link");
  return { ...broken, built: spoil(products) };
}

/**
 * Code that cannot load a library often falls back on another way, and would seem not to use it. An ELF
 * library that is cut short is accepted, and crashes the program.
 */
function spoil(files: Files): Files {
  return new Map(
    [...files].map(([path, { mode, bytes }]) => {
      const isLibrary = /\.(so|node)$/.test(path) && bytes.toString("latin1", 0, 4) === "\x7fELF";
      return [path, { mode, bytes: isLibrary ? bytes.subarray(0, 4_096) : BROKEN.bytes }];
    }),
  );
}

/**
 * A benchmark may notice without failing: by a penalty, or because the score is the files' own size.
 * A baseline that scores zero already has the usual penalty, so nothing can be told from it.
 */
function isAnotherScore({ problem, baseline, noise }: Trial, { score }: Reading): boolean {
  const usual = baseline?.figures?.score ?? 0;
  const gain = advantage(score, usual, problem.score.direction);
  // Time is saved by work that crashed unseen, and one launch in which some is lost may be a stall.
  if (problem.sandbox.timing && !baseline?.figures?.isExact)
    return problem.score.source !== "clock" && gain <= -2;
  return usual === 0 || Math.abs(gain) > APART * noise.spread;
}
