/** What each step does. Every launch starts from the archived bytes in a fresh sandbox. */
import type { Launcher } from "../../../shared/run/launch.ts";
import { isSealed } from "../schemas/problem.ts";
import type { Outcome, Step, StepResult } from "../schemas/records.ts";
import { calibrate } from "./calibrate.ts";
import { certify } from "./certify.ts";
import { challenge } from "./challenge.ts";
import { check } from "./check.ts";
import { isBaselineFailure } from "./confirm.ts";
import { generate } from "./measure.ts";
import { build, setUp } from "./prepare.ts";
import { probe } from "./probe.ts";
import { consult } from "./remote.ts";
import type { StepInput } from "./step-input.ts";
import {
  type Contender,
  forCoders,
  INPUT,
  launch,
  loadContender,
  openTrial,
  succeeded,
  type Trial,
} from "./trial.ts";

const PROFILE_CHARS = 2_000;

const recipes: Record<Step["name"], (trial: Trial, node: Contender) => Promise<Outcome>> = {
  setup: setUp,
  async build(trial, node) {
    const made = await build(trial, node);
    if (made.kind === "failed") return made;
    return { kind: "built", tree: trial.launcher.store(made.files), products: made.products };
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

/** A profile is only advice, so one that fails costs the champion nothing. */
async function profile(trial: Trial, contender: Contender): Promise<Outcome> {
  const { problem, launcher } = trial;
  const seed = launcher.seed();
  const generated = await generate(trial, seed);
  const extra = new Map(generated.kind === "input" ? [[INPUT, generated.input]] : []);
  const ran = await launch(trial, problem.entrypoints.profile, {
    contender,
    seed,
    extra,
    seesHidden: !isSealed(problem),
  });
  // Profilers put the hottest lines first.
  const text = (succeeded(ran) ? ran.stdout || ran.stderr : "").trim().slice(0, PROFILE_CHARS);
  return {
    kind: "profiled",
    text: forCoders(trial, contender, text),
    ...(!succeeded(ran) && { error: ran.stderr.trim().slice(-PROFILE_CHARS) }),
  };
}
