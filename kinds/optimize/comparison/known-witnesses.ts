/** Tries a candidate on the witnesses that the run has found so far. */
import { agrees } from "../behaviour/agree.ts";
import type { Failure, Outcome } from "../schemas/records.ts";
import { refute } from "../steps/challenge.ts";
import { type Contender, loadContender, type Trial } from "../steps/trial.ts";
import { answersOf, describeDifference } from "./narrow.ts";
import { describePrograms, runProgram } from "./program.ts";
import { differs } from "./versions.ts";
import { type Departure, loadWitness, storeWitness, type Witness } from "./witness.ts";

export async function tryWitnesses(
  trial: Trial,
  contender: Contender,
): Promise<Failure | undefined> {
  for (const tree of trial.witnesses) {
    const witness = await loadWitness(trial, tree);
    const detail = await findDeparture(trial, contender, witness);
    // A fault of the machine would show with the baseline too.
    if (
      !detail ||
      (await findDeparture(trial, await loadContender(trial, trial.baseline), witness))
    )
      continue;
    const reason =
      "it does not behave as the baseline does, in a way that this run has seen before";
    return differs(trial, contender, { reason, detail });
  }
  return undefined;
}

/** A candidate may have its fault from the champion, which then must go first. */
export async function blame(
  trial: Trial,
  candidate: Contender,
  departure: Departure,
): Promise<Outcome> {
  const stored = { ...departure, witness: storeWitness(trial, departure.witness) };
  const champion = await loadContender(trial, trial.champion);
  const isBaseline = champion.nodeId === trial.problem.trees.baseline;
  const detail = isBaseline ? undefined : await findDeparture(trial, champion, departure.witness);
  return detail
    ? refute(trial, champion, differs(trial, champion, { ...stored, detail }))
    : differs(trial, candidate, stored);
}

async function findDeparture(
  trial: Trial,
  contender: Contender,
  witness: Witness,
): Promise<string | undefined> {
  if (witness.kind === "program") {
    const { printed } = await runProgram(trial, contender, witness.program);
    return printed === witness.expected ? undefined : describePrograms(witness, printed);
  }
  const { runtime, calls, expected } = witness;
  const [call, given] = [calls.at(-1), (await answersOf(trial, contender, runtime, calls)).at(-1)];
  if (!call || !given || agrees(call, expected, given)) return undefined;
  return describeDifference({ calls, expected, given });
}
