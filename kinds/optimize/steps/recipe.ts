/** What each step does. Every launch starts from the archived bytes in a fresh sandbox. */

import type { Launcher } from "../../../shared/run/launch.ts";
import type { Outcome, Step, StepResult } from "../schemas/records.ts";
import { calibrate } from "./calibrate.ts";
import { certify } from "./certify.ts";
import { challenge } from "./challenge.ts";
import { check } from "./check.ts";
import { isBaselineFailure } from "./confirm.ts";
import { build, setUp } from "./prepare.ts";
import { probe } from "./probe.ts";
import { profile } from "./profile.ts";
import { consult } from "./remote.ts";
import type { StepInput } from "./step-input.ts";
import { type Contender, loadContender, openTrial, type Trial } from "./trial.ts";

const recipes: Record<Step["name"], (trial: Trial, node: Contender) => Promise<Outcome>> = {
  setup: setUp,
  async build(trial, node) {
    const made = await build(trial, node);
    if (made.kind === "failed") return made;
    const tree = trial.launcher.store(made.files);
    return { kind: "built", tree, products: made.products, longestMs: trial.longestMs };
  },
  check,
  probe,
  calibrate,
  duel: challenge,
  profile,
  certify,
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
