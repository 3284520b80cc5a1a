/** Launches the baseline against itself, to learn its score, the noise and the evaluator's habits. */
import { placeholdersIn } from "../../../template.ts";
import { advantage } from "../evidence.ts";
import { keepsOutput, type Problem } from "../problem.ts";
import type { Outcome } from "../schemas.ts";
import { feedbackOf, figuresOf, judge, keptFigures, measure, type Reading } from "./measure.ts";
import { type Contender, fail, type Trial } from "./trial.ts";

const LAUNCHES = 10;

/** Enough to notice a judge that does not give one output one score. */
const JUDGINGS = 4;

export async function calibrate(trial: Trial, baseline: Contender): Promise<Outcome> {
  const { problem, rig } = trial;
  const readings: Reading[] = [];
  // A duel's pair shares its input, so the noise is measured on shared inputs too.
  const sharesSeeds = problem.score.source === "judge" && takesSeed(problem);
  for (let seed = ""; readings.length < (keepsOutput(problem) ? JUDGINGS : LAUNCHES); ) {
    if (!sharesSeeds || readings.length % 2 === 0) seed = rig.seed();
    const output = keepsOutput(problem) ? readings[0]?.output : undefined;
    const reading = await (output
      ? judge(trial, baseline, { output })
      : measure(trial, baseline, seed));
    if (reading.kind !== "reading") return reading;
    readings.push(reading);
  }

  const [first] = readings;
  const isExact = readings.every(({ score }) => score === first?.score);
  if (keepsOutput(problem) && !isExact) {
    const reason =
      'the judge gave one output several scores. Make it repeat, or add "generate" so that scores are compared in pairs';
    return fail(trial, baseline, undefined, { stage: "judge", cause: "no-score", reason });
  }
  const jitter = readings
    .slice(1)
    .map(({ score }, index) =>
      advantage(score, readings[index]?.score ?? 0, problem.score.direction),
    )
    .filter((_, index) => !sharesSeeds || index % 2 === 0);
  const signs = readings.flatMap((reading) => reading.signs.map(({ key }) => key));
  const isCountSteady = readings.every(({ scoreCount }) => scoreCount === first?.scoreCount);
  return {
    kind: "calibrated",
    figures:
      first && keepsOutput(problem) ? keptFigures(trial, first) : figuresOf(readings, isExact),
    jitter: isExact ? [] : jitter,
    habits: {
      signs: [...new Set([...(trial.habits?.signs ?? []), ...signs])],
      closingWord: trial.habits?.closingWord,
      scoreCount: isCountSteady ? first?.scoreCount : undefined,
    },
    feedback: feedbackOf(trial, baseline, first),
  };
}

function takesSeed({ entrypoints: { generate, benchmark } }: Problem): boolean {
  return (generate ?? benchmark ?? []).flatMap(placeholdersIn).includes("seed");
}
