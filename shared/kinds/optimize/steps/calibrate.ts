/** Launches the baseline against itself, to learn its score, the noise and the evaluator's habits. */
import { advantage } from "../evidence.ts";
import { keepsOutput, type Problem } from "../problem.ts";
import type { Outcome } from "../schemas.ts";
import { feedbackOf, figuresOf, keptFigures, measure, type Reading } from "./measure.ts";
import type { Contender, Trial } from "./trial.ts";

const LAUNCHES = 10;

/** How many equal readings show that a score is exact. A coarse timer repeats by chance. */
export function repeatsToTrust(problem: Problem): number {
  return problem.sandbox.timing ? 6 : 2;
}

export async function calibrate(trial: Trial, baseline: Contender): Promise<Outcome> {
  const { problem, rig } = trial;
  const readings: Reading[] = [];
  const isExact = (): boolean => readings.every(({ score }) => score === readings[0]?.score);
  const isEnough = (): boolean =>
    readings.length >=
    (keepsOutput(problem) ? 1 : isExact() ? repeatsToTrust(problem) + 2 : LAUNCHES);
  while (!isEnough()) {
    const reading = await measure(trial, baseline, rig.seed());
    if (reading.kind !== "reading") return reading;
    readings.push(reading);
  }

  const [first] = readings;
  const { direction } = problem.score;
  const jitter = readings
    .slice(1)
    .map(({ score }, index) => advantage(score, readings[index]?.score ?? 0, direction));
  const signs = readings.flatMap((reading) => reading.signs.map(({ key }) => key));
  const isCountSteady = readings.every(({ scoreCount }) => scoreCount === first?.scoreCount);
  return {
    kind: "calibrated",
    figures:
      first && keepsOutput(problem) ? keptFigures(trial, first) : figuresOf(readings, isExact()),
    jitter: isExact() ? [] : jitter,
    habits: {
      signs: [...new Set([...(trial.habits?.signs ?? []), ...signs])],
      closingWord: trial.habits?.closingWord,
      scoreCount: isCountSteady ? first?.scoreCount : undefined,
    },
    feedback: feedbackOf(trial, baseline, first),
  };
}
