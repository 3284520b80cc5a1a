/** One measurement of one contender: a benchmark launch, or generate, solve and judge. */
import { type File, type Files, textFile } from "../../../files.ts";
import { limits } from "../../../limits.ts";
import type { Launch, Sign } from "../../kind.ts";
import { median } from "../evidence.ts";
import { isSealed } from "../problem.ts";
import type { Failure, Figures, Suspect } from "../schemas.ts";
import { measureRemotely } from "./remote.ts";
import { readExtras, readScore, type ScoreLine } from "./score.ts";
import { extraScores, guarded, scoreCounter, suspectOf } from "./suspicion.ts";
import {
  type Contender,
  fail,
  failureOf,
  forCoders,
  INPUT,
  launch,
  OUTPUT,
  type Trial,
} from "./trial.ts";

export interface Reading extends ScoreLine {
  kind: "reading";
  /** The launch by an outside clock. */
  runMs: number;
  costMs: number;
  signs: Sign[];
  scoreCount: number;
  output?: File;
}

export type Measurement = Reading | Failure | Suspect;

const EMPTY = textFile("");
const SCRATCH: Files = new Map([[".pawl", { ...EMPTY, mode: "folder" }]]);

export async function measure(
  trial: Trial,
  contender: Contender,
  seed: string,
): Promise<Measurement> {
  const measured = await (isSealed(trial.problem) ? solve : benchmark)(trial, contender, seed);
  if (measured.kind !== "reading") return measured;
  const absent = trial.problem.score.constraints.find(
    ({ metric }) => !measured.metrics.some(([name]) => name === metric),
  );
  if (!absent) return measured;
  const reason = `the score's line has no number for "${absent.metric}", which score.constraints limits`;
  return fail(trial, contender, undefined, {
    stage: scoringStage(trial),
    cause: "no-score",
    reason,
  });
}

/** Both in a random order, on one fresh input. The clock gives each launch an input of its own. */
export async function measurePair(
  trial: Trial,
  challenger: Contender,
  champion: Contender,
): Promise<{ challenger: Measurement; champion: Measurement }> {
  const { rig, problem } = trial;
  const seed = rig.seed();
  const of = (contender: Contender): Promise<Measurement> =>
    measure(trial, contender, problem.score.source === "clock" ? rig.seed() : seed);
  if (Number(rig.seed()) % 2 === 0)
    return { challenger: await of(challenger), champion: await of(champion) };
  return { champion: await of(champion), challenger: await of(challenger) };
}

async function benchmark(trial: Trial, contender: Contender, seed: string): Promise<Measurement> {
  const { entrypoints, score, remote } = trial.problem;
  const stage = "benchmark";
  const scores = scoreCounter();
  trial.launches += 1;
  if (remote?.benchmark) {
    const read = await measureRemotely(trial, contender, remote.benchmark, seed);
    if (read.kind === "failed") return read;
    const { ran, ...line } = read;
    return {
      ...line,
      kind: "reading",
      signs: [],
      costMs: ran.costMs,
      runMs: ran.durationMs,
      scoreCount: 1,
    };
  }
  const onStdout = (chunk: Buffer): void => scores.see(chunk);
  const ran = await guarded(trial, entrypoints.benchmark, contender, {
    seed,
    isTimed: true,
    onStdout,
  });
  const failure = failureOf(trial, contender, ran, { stage, what: "the benchmark" });
  if (failure) return failure;
  const isClock = score.source === "clock";
  // Under the clock nothing that the launch prints is read, so there is no score to forge.
  const line = isClock
    ? { score: ran.durationMs / (score.unitMs ?? 1), metrics: [], feedback: "" }
    : readScore(ran.stdout, score.metric);
  if (typeof line === "string") {
    return fail(trial, contender, ran, {
      stage,
      cause: "no-score",
      reason: `the benchmark ${line}`,
    });
  }
  const { signs, costMs } = ran;
  const reading = {
    ...line,
    signs,
    costMs,
    runMs: ran.durationMs,
    scoreCount: scores.count,
  };
  const suspect = suspectOf(trial, contender, stage, [
    ...signs,
    ...(isClock ? [] : extraScores(trial, scores.count, ran.stdout)),
  ]);
  return suspect ?? { kind: "reading", ...reading };
}

function keep(path: string): Launch["keep"] {
  return { paths: (found) => found === path, limit: limits.exchange };
}

export async function generate(
  trial: Trial,
  seed: string,
): Promise<{ kind: "input"; input: File; costMs: number } | Failure> {
  const words = trial.problem.entrypoints.generate;
  if (!words) return { kind: "input", input: EMPTY, costMs: 0 };
  const stage = "generate";
  const ran = await launch(trial, words, {
    seed,
    seesHidden: true,
    extra: SCRATCH,
    keep: keep(INPUT),
  });
  const input = ran.kept.get(INPUT);
  if (input) return { kind: "input", input, costMs: ran.costMs };
  const failure =
    failureOf(trial, undefined, ran, { stage, what: stage }) ??
    fail(trial, undefined, ran, {
      stage,
      cause: "no-output",
      reason: "generate wrote nothing to {input}",
    });
  // Once the baseline has passed, this is no verdict on any candidate.
  if (trial.baseline) throw new Error(`${failure.reason} on seed ${seed}: ${failure.output}`);
  return failure;
}

/** Three sandboxes. Only the input's bytes reach `solve`, and only the output's bytes leave it. */
async function solve(trial: Trial, contender: Contender, seed: string): Promise<Measurement> {
  const { entrypoints } = trial.problem;
  const generated = await generate(trial, seed);
  if (generated.kind === "failed") return generated;
  const { input, costMs } = generated;

  trial.launches += 1;
  const extra = new Map([[INPUT, input]]);
  const ran = await launch(trial, entrypoints.solve, {
    contender,
    seesHidden: false,
    extra,
    isTimed: true,
    keep: keep(OUTPUT),
  });
  const failure = failureOf(trial, contender, ran, { stage: "solve", what: "solve" });
  if (failure) return failure;
  const output = ran.kept.get(OUTPUT);
  if (!output || output.mode === "link") {
    const reason = "solve left no regular file at its output path";
    return fail(trial, contender, ran, { stage: "solve", cause: "no-output", reason });
  }
  const judged = await judge(trial, contender, { input, output, solveMs: ran.durationMs });
  return judged.kind === "reading"
    ? { ...judged, costMs: costMs + ran.costMs + judged.costMs }
    : judged;
}

export async function judge(
  trial: Trial,
  contender: Contender,
  { input = EMPTY, output, solveMs = 0 }: { input?: File; output: File; solveMs?: number },
): Promise<Reading | Failure> {
  const { entrypoints, score } = trial.problem;
  const plain: File = { mode: "file", bytes: output.bytes };
  const extra = new Map([
    [INPUT, input],
    [OUTPUT, plain],
  ]);
  const ran = await launch(trial, entrypoints.judge, { seesHidden: true, extra });
  const failure = failureOf(trial, contender, ran, { stage: "judge", what: "the judge's check" });
  if (failure) return failure;
  const line =
    score.source === "clock"
      ? { ...readExtras(ran.stdout), score: solveMs / (score.unitMs ?? 1) }
      : readScore(ran.stdout, score.metric);
  if (typeof line === "string") {
    return fail(trial, contender, ran, {
      stage: "judge",
      cause: "no-score",
      reason: `the judge ${line}`,
    });
  }
  return {
    kind: "reading",
    ...line,
    runMs: solveMs,
    costMs: ran.costMs,
    signs: [],
    scoreCount: 1,
    output: plain,
  };
}

export function scoringStage({ problem }: Trial): "judge" | "benchmark" {
  return isSealed(problem) ? "judge" : "benchmark";
}

export function figuresOf(readings: readonly Reading[], isExact: boolean): Figures {
  const metrics = Map.groupBy(
    readings.flatMap((reading) => reading.metrics),
    ([name]) => name,
  );
  return {
    score: median(readings.map(({ score }) => score)),
    metrics: [...metrics].map(([name, entries]) => [
      name,
      median(entries.map(([, value]) => value)),
    ]),
    isExact,
    costMs: Math.ceil(median(readings.map(({ costMs }) => costMs))),
  };
}

/** Stores the judged output with the figures, for problems where it is itself the result. */
export function keptFigures({ rig }: Trial, reading: Reading): Figures {
  const output = reading.output && rig.store(new Map([[OUTPUT, reading.output]]));
  return { ...figuresOf([reading], true), output };
}

/** The evaluator's own words and secondary metrics, for coders. */
export function feedbackOf(
  trial: Trial,
  contender: Contender,
  reading: Reading | undefined,
): string {
  const metrics = reading?.metrics.map(([name, value]) => `${name}: ${value}`).join(", ");
  const parts = [reading?.feedback.slice(0, limits.feedbackChars - 500), metrics];
  return forCoders(trial, contender, parts.filter(Boolean).join("\n"));
}
