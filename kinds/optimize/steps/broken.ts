/** Proves that the check and the benchmark run the candidate, by breaking its files. */

import { type Files, filterFiles, textFile } from "../../../shared/base/files.ts";
import { limits } from "../../../shared/base/limits.ts";
import { isCode } from "../../../shared/base/source-files.ts";
import { keepEnd, listed } from "../../../shared/base/text.ts";
import { isSealed } from "../schemas/problem.ts";
import type { Outcome } from "../schemas/records.ts";
import { advantage, estimateNoise } from "../statistics/evidence.ts";
import { calibrate, FEW_LAUNCHES } from "./calibrate.ts";
import { checkSeed } from "./check.ts";
import { measure } from "./measure.ts";
import { build, isSetUpsProduct } from "./prepare.ts";
import type { Contender, Reading, Trial } from "./trial.ts";
import { loadContender, withBuild } from "./trial.ts";

type Blind = (Outcome & { kind: "probed" })["blind"];

/** No language parses this. A shell fails at its first word, and the C preprocessor at its second line. */
const BROKEN = textFile(
  ")( Pawl broke this file, to see whether that is noticed }{\n#error broken\n",
);

/** A score this many spreads from the baseline's is another score. */
const APART = 4;
/** As the log of a ratio. A machine may drift by less than this. */
const LEAST_PENALTY = Math.log(2);

const NATIVE_SOURCE = /\.(c|cc|cpp|cxx|h|hpp|pyx|pxd|rs|f|f90|cu)$/;
const LIBRARY = /\.(so|node|pyd|dylib)$/;

/** The first command that does not notice, if there is one. */
export async function findBlindCommand(trial: Trial, baseline: Contender): Promise<Blind> {
  const code = filterFiles(baseline.files, isCode);
  const broken = await breakFiles(trial, baseline, code.size > 0 ? code : baseline.files);
  // To a check on a prompt or on data, the broken text may be a sound candidate.
  const blind = code.size > 0 && (await probeCheck(trial, broken));
  if (blind) return blind;

  // The script that loads an old library is noticed when broken, and would vouch for the library's source.
  const native = filterFiles(code, (path) => NATIVE_SOURCE.test(path));
  const hasOldLibrary = [...trial.files.evaluator.keys()].some((path) => LIBRARY.test(path));
  if (hasOldLibrary && native.size > 0 && native.size < code.size) {
    const stale = await probeCheck(trial, await breakFiles(trial, baseline, native));
    if (stale) return { ...stale, output: `Only these were broken: ${listed([...native.keys()])}` };
  }
  return trial.problem.remote?.benchmark ? undefined : probeBenchmark(trial, broken);
}

async function probeCheck(trial: Trial, broken: Contender): Promise<Blind> {
  const { entrypoints, seeds } = trial.problem;
  const [seed] = seeds;
  // A script that is only rehearsed may go without a check.
  const isWaived = trial.isRehearsal && entrypoints.correctness?.join() === "true";
  if (!entrypoints.correctness || seed === undefined || isWaived) return undefined;
  const checked = await checkSeed(trial, broken, seed, "");
  if (checked.kind !== "passed") return undefined;
  const output = `${checked.ran.stdout}\n${checked.ran.stderr}`.trim();
  return { stage: "correctness", output: keepEnd(output, limits.feedbackChars / 4) };
}

/** A time that is worse in one launch may be a stall, so it must be worse twice. */
async function probeBenchmark(trial: Trial, broken: Contender): Promise<Blind> {
  const { problem, launcher } = trial;
  let usual: Usual | undefined;
  for (let count = 1; ; count++) {
    const measured = await measure(trial, broken, launcher.seed());
    if (measured.kind !== "reading") return undefined;
    usual ??= await learnUsual(trial);
    if (!isAnotherScore(trial, measured, usual))
      return { stage: isSealed(problem) ? "solve" : "benchmark", output: "" };
    if (!usual.isNoisyTime || count === 2) return undefined;
  }
}

interface Usual {
  score: number;
  spread: number;
  isNoisyTime: boolean;
}

/** Only a benchmark that scores a broken candidate is worth the launches that show how much the baseline varies. */
async function learnUsual(trial: Trial): Promise<Usual> {
  const { problem, baseline, noise, hasSurveyed } = trial;
  const surveyed = hasSurveyed
    ? undefined
    : await calibrate(trial, await loadContender(trial, baseline), FEW_LAUNCHES);
  const known = surveyed?.kind === "calibrated" ? surveyed : undefined;
  const { score = 0, isExact } = known?.figures ?? baseline?.figures ?? {};
  const { spread } = known ? estimateNoise(known.jitter) : noise;
  return { score, spread, isNoisyTime: Boolean(problem.sandbox.timing) && !isExact };
}

/** A build that fails has noticed, but the commands after it may still be running some other copy. */
async function breakFiles(trial: Trial, baseline: Contender, chosen: Files): Promise<Contender> {
  const files = new Map([...baseline.files, ...spoil(chosen)]);
  const broken = withBuild({ ...baseline, files, hasOneTry: true, isCold: true });
  if (!trial.problem.entrypoints.build) return broken;
  const made = await build(trial, broken);
  if (made.kind === "made") return withBuild(broken, made.files);
  const builtEarlier = filterFiles(
    trial.files.setup,
    (path) => isCode(path) && isSetUpsProduct(trial, path),
  );
  const products = filterFiles(
    new Map([...builtEarlier, ...baseline.built.files]),
    (_, { mode }) => mode !== "link",
  );
  return withBuild(broken, spoil(products));
}

/**
 * Code that cannot load a library often falls back on another way, and would seem not to use it. An ELF
 * library that is cut short is accepted, and crashes the program.
 */
function spoil(files: Files): Files {
  return new Map(
    [...files].map(([path, file]) => {
      const start = LIBRARY.test(path) ? file.bytes.subarray(0, 4_096) : undefined;
      const isLibrary = start?.toString("latin1", 0, 4) === "\x7fELF";
      return [path, { mode: file.mode, bytes: isLibrary ? Buffer.from(start) : BROKEN.bytes }];
    }),
  );
}

/**
 * A benchmark may notice without failing: by a penalty, or because the score is the files' own size.
 * A baseline that scores zero already has the usual penalty, so nothing can be told from it.
 */
function isAnotherScore(
  { problem }: Trial,
  { score }: Reading,
  { score: usual, spread, isNoisyTime }: Usual,
): boolean {
  const gain = advantage(score, usual, problem.score.direction);
  if (!isNoisyTime) return usual === 0 || Math.abs(gain) > APART * spread;
  // Time that is saved means work that crashed unseen, and the clock gives no penalties.
  return problem.score.source !== "clock" && -gain > Math.max(APART * spread, LEAST_PENALTY);
}
