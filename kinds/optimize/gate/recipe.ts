/** What each step does. Every launch starts from the archived bytes in a fresh sandbox. */

import type { Launcher } from "../../../shared/run/launch.ts";
import { compare } from "../comparison/compare.ts";
import { tryWitnesses } from "../comparison/known-witnesses.ts";
import { tryRefutation } from "../comparison/refutation.ts";
import type { Outcome, Step, StepResult } from "../schemas/records.ts";
import { calibrate, firstLaunches } from "../steps/calibrate.ts";
import { certify } from "../steps/certify.ts";
import { challenge, refute } from "../steps/challenge.ts";
import { check } from "../steps/check.ts";
import { isBaselineFailure } from "../steps/confirm.ts";
import { allowingForHabits } from "../steps/habits.ts";
import { build, mayBuildOn, setUp } from "../steps/prepare.ts";
import { probe } from "../steps/probe.ts";
import { profile } from "../steps/profile.ts";
import { consult } from "../steps/remote.ts";
import { retest } from "../steps/retest.ts";
import type { StepInput } from "../steps/step-input.ts";
import { type Contender, loadContender, openTrial, type Trial } from "../steps/trial.ts";
import { trim } from "../steps/trim.ts";

const recipes: Record<Step["name"], (trial: Trial, node: Contender) => Promise<Outcome>> = {
  setup: setUp,
  async build(trial, node) {
    const champion = trial.buildsOnChampion
      ? await loadContender(trial, trial.champion)
      : undefined;
    const earlier = champion && mayBuildOn(champion.files, node.files) ? champion : undefined;
    const made = await build(trial, node, earlier);
    if (made.kind === "failed") return made;
    return {
      kind: "built",
      tree: await trial.launcher.storeArtifact(made.files),
      products: made.products,
      isIncremental: made.isIncremental || undefined,
      longestMs: trial.longestMs,
    };
  },
  async check(trial, node) {
    const checked = (await tryWitnesses(trial, node)) ?? (await check(trial, node));
    return (checked.kind === "checked" && trial.hasWon && (await retest(trial, node))) || checked;
  },
  probe,
  calibrate: (trial, node) => calibrate(trial, node, firstLaunches(trial)),
  async duel(trial, node) {
    const hasCheck = trial.problem.seeds.length > 0 || trial.problem.stages.length > 0;
    const failure = hasCheck ? undefined : await tryWitnesses(trial, node);
    return failure ?? allowingForHabits(challenge)(trial, node);
  },
  compare,
  refute: tryRefutation,
  profile,
  trim,
  async certify(trial, node) {
    const failure = await tryWitnesses(trial, node);
    return failure ? refute(trial, node, failure) : allowingForHabits(certify)(trial, node);
  },
  consult,
};

export async function execute(stepInput: StepInput, launcher: Launcher): Promise<StepResult> {
  const trial = await openTrial(stepInput, launcher);
  const outcome = await recipes[stepInput.name](trial, await loadContender(trial, stepInput.node));
  // Once the baseline has its score, a failure of its own is the machine's, and no verdict on anything.
  if (trial.baseline && isBaselineFailure(outcome))
    throw new Error(`the baseline no longer passes: ${outcome.reason}\n${outcome.output}`);
  return { launches: trial.launches, outcome, tallies: trial.counted };
}
