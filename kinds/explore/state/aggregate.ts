/** Five reviews, as one recommendation. No score outweighs a veto. */

import { listed } from "../../../shared/base/text.ts";
import type { Scoring } from "../schemas/forms.ts";
import {
  type Aggregate,
  Category,
  type Evaluation,
  Role,
  type Thresholds,
  type Veto,
} from "../schemas/records.ts";
import type { Design, Node } from "./state.ts";

export function listScorings({ reviews }: Node): (Scoring & { role: string; reviewer: string })[] {
  return Role.options.flatMap((role) => {
    const review = reviews.find((each) => each.role === role && each.report);
    return review ? [{ ...(review.report as Scoring), role, reviewer: review.reviewer }] : [];
  });
}

const mean = (values: number[]): number =>
  values.reduce((sum, value) => sum + value, 0) / values.length;
const ascending = (values: number[]): number[] => values.toSorted((a, b) => a - b);

/** The trimmed mean is of the reviewers' own means, without the highest and the lowest. */
export function aggregateScores(all: Scoring["scores"][]): Aggregate {
  const byCategory = (figure: (sorted: number[]) => number): Record<Category, number> =>
    Object.fromEntries(
      Category.options.map((category) => [
        category,
        figure(ascending(all.map((scores) => scores[category]))),
      ]),
    ) as Record<Category, number>;
  // Whole numbers are summed before the one division, so that a mean of exactly the threshold meets it.
  const totals = ascending(
    all.map((scores) => Object.values(scores).reduce((sum, score) => sum + score, 0)),
  );
  return {
    medians: byCategory((sorted) => sorted[Math.floor(sorted.length / 2)] ?? 0),
    disagreement: byCategory((sorted) => Math.max(...sorted) - Math.min(...sorted)),
    trimmedMean: mean(totals.slice(1, -1)) / Category.options.length,
  };
}

export function evaluate(node: Node, thresholds: Thresholds, mayRevise: boolean): Evaluation {
  const scorings = listScorings(node);
  const vetoes = scorings.flatMap(({ role, vetoes: own }) =>
    own.map(
      ({ code, reason, quotation }): Veto => ({
        code,
        by: role,
        reason: `${reason} ("${quotation}")`,
      }),
    ),
  );
  const absent = Role.options.filter((role) => !scorings.some((each) => each.role === role));
  const aggregate =
    absent.length === 0 ? aggregateScores(scorings.map(({ scores }) => scores)) : undefined;
  const as = (recommendation: Evaluation["recommendation"], reason: string): Evaluation => ({
    ...{ kind: "evaluated", recommendation, reason, vetoes, aggregate },
  });
  if (vetoes.length > 0) return as("prune", vetoedFor(vetoes));
  if (!aggregate) return as("unresolved", `no usable review from: ${listed(absent)}`);

  const required = Category.options.filter(
    (category) => thresholds.medians[category] !== undefined,
  );
  const missed = [
    ...required
      .filter((category) => aggregate.medians[category] < (thresholds.medians[category] ?? 0))
      .map(
        (category) =>
          `${category} ${aggregate.medians[category]} of ${thresholds.medians[category]}`,
      ),
    ...(aggregate.trimmedMean < thresholds.mean
      ? [`trimmed mean ${aggregate.trimmedMean.toFixed(2)} of ${thresholds.mean}`]
      : []),
  ];
  if (missed.length > 0)
    return as(mayRevise ? "revise" : "prune", `short of the thresholds: ${listed(missed)}`);
  const disputed = required.filter(
    (category) => aggregate.disagreement[category] > thresholds.disagreement,
  );
  return disputed.length > 0
    ? as(
        "unresolved",
        `its reviewers differ by more than ${thresholds.disagreement} on ${listed(disputed)}`,
      )
    : as(
        "promote",
        `it meets the thresholds, with a trimmed mean of ${aggregate.trimmedMean.toFixed(2)}`,
      );
}

export function vetoedFor(vetoes: Veto[]): string {
  return `vetoed for ${listed([...new Set(vetoes.map(({ code }) => code))])}`;
}

export function aggregateFor({ nodes }: Design): Aggregate | undefined {
  const verdict = nodes.at(-1)?.verdict;
  return verdict?.kind === "evaluated" ? verdict.aggregate : undefined;
}

/** By trimmed mean, then the median for evidence, then the ledger's order. */
export function ranked(designs: Design[]): Design[] {
  const keysOf = (design: Design): number[] => {
    const aggregate = aggregateFor(design);
    return [
      -(aggregate?.trimmedMean ?? 0),
      -(aggregate?.medians.evidence_quality ?? 0),
      design.nodes.at(-1)?.number ?? 0,
    ];
  };
  return designs.toSorted(
    (a, b) =>
      keysOf(a)
        .map((key, index) => key - (keysOf(b)[index] ?? 0))
        .find(Boolean) ?? 0,
  );
}
