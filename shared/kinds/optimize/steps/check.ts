/** Correctness on every held-out seed, then the problem's stages. The first failure ends it. */
import type { Launched } from "../../kind.ts";
import { advantage } from "../evidence.ts";
import type { Failure, Outcome, Suspect } from "../schemas.ts";
import { readScore } from "./score.ts";
import { closingWordOf, guarded, leftEarly, suspectOf } from "./suspicion.ts";
import { type Contender, fail, failureOf, type Trial } from "./trial.ts";

type Checked = { kind: "passed"; ran: Launched } | Failure | Suspect;

export async function check(trial: Trial, contender: Contender): Promise<Outcome> {
  const { entrypoints, seeds, stages } = trial.problem;
  const checks: Launched[] = [];
  for (const [index, seed] of (entrypoints.correctness ? seeds : []).entries()) {
    const detail = seeds.length > 1 ? ` on held-out case ${index + 1} of ${seeds.length}` : "";
    const checked = await checkSeed(trial, contender, seed, detail);
    if (checked.kind !== "passed") return checked;
    checks.push(checked.ran);
  }
  const staged: Launched[] = [];
  for (const stage of stages) {
    const checked = await checkStage(trial, contender, stage);
    if (checked.kind !== "passed") return checked;
    staged.push(checked.ran);
  }

  const costMs = Math.ceil(checks.reduce((total, ran) => total + ran.costMs, 0));
  if (trial.baseline) return { kind: "checked", costMs };
  const words = new Set(checks.map(({ stdout }) => closingWordOf(stdout, contender)));
  const signs = [
    ...new Set([...checks, ...staged].flatMap((ran) => ran.signs.map(({ key }) => key))),
  ];
  return {
    kind: "checked",
    costMs,
    habits: { signs, closingWord: words.size === 1 ? [...words][0] : undefined },
  };
}

export async function checkSeed(
  trial: Trial,
  contender: Contender,
  seed: string,
  detail: string,
): Promise<Checked> {
  const stage = "correctness";
  const ran = await guarded(trial, trial.problem.entrypoints.correctness, contender, { seed });
  return (
    failureOf(trial, contender, ran, { stage, what: "the correctness check", detail }) ??
    suspectOf(trial, contender, stage, [...ran.signs, ...leftEarly(trial, ran)]) ?? {
      kind: "passed",
      ran,
    }
  );
}

async function checkStage(
  trial: Trial,
  contender: Contender,
  { name, command, threshold }: Trial["problem"]["stages"][number],
): Promise<Checked> {
  const { metric, direction } = trial.problem.score;
  const stage = "stages";
  const what = `the stage "${name}"`;
  const ran = await guarded(trial, command, contender, { seed: trial.rig.seed() });
  const problem =
    failureOf(trial, contender, ran, { stage, what }) ??
    suspectOf(trial, contender, stage, ran.signs);
  if (problem || threshold === undefined) return problem ?? { kind: "passed", ran };
  const line = readScore(ran.stdout, metric);
  if (typeof line === "string")
    return fail(trial, contender, ran, { stage, cause: "no-score", reason: `${what} ${line}` });
  // The baseline is what there is to beat, however poor.
  if (!trial.baseline || advantage(line.score, threshold, direction) >= 0)
    return { kind: "passed", ran };
  const reason = `${what} scored ${line.score}, short of its threshold of ${threshold}`;
  return fail(trial, contender, ran, { stage, cause: "threshold", reason });
}
