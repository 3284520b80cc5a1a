/** A winner's mean may hide one case that it has made much worse. */
import type { Failure, Suspect } from "../schemas/records.ts";
import {
  CASE_PAIRS,
  type Case,
  casesPastMargin,
  lossByCase,
  medianByName,
} from "../statistics/cases.ts";
import { measurePair, type Paired } from "./measure.ts";
import { scoringStage } from "./readings.ts";
import { type Contender, fail, loadContender, type Trial } from "./trial.ts";

/**
 * The duel's pairs only raise the question. It is settled on fresh pairs against the baseline, so that
 * a run of champions cannot creep past the limit.
 */
export async function findSlowerCase(
  trial: Trial,
  winner: Contender,
  duel: readonly Paired[],
): Promise<Failure | Suspect | undefined> {
  const { caseMargin, direction } = trial.problem.score;
  if (caseMargin === undefined) return undefined;
  const losses = ({ challenger, champion }: Paired): Case[] =>
    lossByCase(challenger.cases ?? [], champion.cases ?? [], direction);
  const [own = [], original = []] = [trial.champion, trial.baseline].map(
    (it) => it?.figures?.cases,
  );
  const inherited = new Map(lossByCase(own, original, direction));
  const suspects = new Set(
    medianByName(duel.flatMap(losses))
      .filter(([name, loss]) => loss + (inherited.get(name) ?? 0) > caseMargin)
      .map(([name]) => name),
  );
  if (suspects.size === 0) return undefined;

  const baseline = await loadContender(trial, trial.baseline);
  const pairs: Case[][] = [];
  while (pairs.length < CASE_PAIRS.count) {
    const pair = await measurePair(trial, winner, baseline);
    if (pair.kind !== "paired") {
      const { side: _, ...lapse } = pair;
      return lapse;
    }
    pairs.push(losses(pair).filter(([name]) => suspects.has(name)));
    if (casesPastMargin(pairs, caseMargin).length === 0) return undefined;
  }
  const times = (loss: number): string => `${Math.exp(loss).toPrecision(3)}x`;
  const lines = casesPastMargin(pairs, caseMargin).map(
    ([name, loss]) => `${name}: ${times(loss)} worse than the baseline`,
  );
  const reason = `it is better on the whole, but no case may be over ${times(caseMargin)} worse than the baseline's, and ${lines.length} ${lines.length > 1 ? "are" : "is"}`;
  const failure = { stage: scoringStage(trial), cause: "slower-case", reason } as const;
  return fail(trial, winner, undefined, { ...failure, detail: lines.join("\n") });
}
