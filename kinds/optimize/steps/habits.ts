/** One launch may not have shown all that the evaluator does by itself, so more are made before a candidate is blamed. */
import type { Habits, Outcome } from "../schemas/records.ts";
import { calibrate, FEW_LAUNCHES, SURVEY_LAUNCHES } from "./calibrate.ts";
import { type Contender, loadContender, type Trial } from "./trial.ts";

type Recipe = (trial: Trial, node: Contender) => Promise<Outcome>;

export function allowingForHabits(recipe: Recipe): Recipe {
  return async (trial, node) => {
    const outcome = await recipe(trial, node);
    const { habits, hasSurveyed } = trial;
    if (hasSurveyed || !habits || !mayBeHabit(outcome)) return outcome;
    // Losing a champion costs more than holding a challenger does.
    const launches = outcome.kind === "refuted" ? SURVEY_LAUNCHES : FEW_LAUNCHES;
    const surveyed = await calibrate(trial, await loadContender(trial, trial.baseline), launches);
    if (surveyed.kind === "failed" && surveyed.cause === "lost-case")
      return { ...surveyed, isBaseline: true };
    const wider = surveyed.kind === "calibrated" && widen(habits, surveyed.habits);
    if (!wider) return outcome;
    trial.habits = wider;
    const again = await recipe(trial, node);
    return again.kind === "dueled" ? { ...again, habits: wider } : again;
  };
}

function mayBeHabit(outcome: Outcome): boolean {
  const lapse = outcome.kind === "refuted" ? outcome.failure : outcome;
  return (
    lapse.kind === "suspect" ||
    (lapse.kind === "failed" && ["tampering", "lost-case"].includes(lapse.cause))
  );
}

/** Undefined if the later launches showed nothing new. Their signs include the known ones. */
function widen(known: Habits, { signs, scoreCount }: Habits): Habits | undefined {
  const hasSameCount = known.scoreCount === undefined || scoreCount === known.scoreCount;
  if (signs.length === known.signs.length && hasSameCount) return undefined;
  return { ...known, signs, scoreCount: hasSameCount ? known.scoreCount : undefined };
}
