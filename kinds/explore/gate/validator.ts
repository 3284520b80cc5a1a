/** The twelve checks that a design meets before any model reads it, and the vetoes that code can decide. */
import type { Files, ReadBlob } from "../../../shared/base/files.ts";
import { comparisonKey, listed } from "../../../shared/base/text.ts";
import { DESIGN_FILE } from "../schemas/design-file.ts";
import type { Evidence, Finding, Proposal, Veto, VetoCode } from "../schemas/records.ts";
import { findNote, listEvidence, whyUnresolved } from "../state/citations.ts";
import { overlap } from "../state/planners.ts";
import {
  type Design,
  designState,
  findDesign,
  findSnapshot,
  isStale,
  type Run,
} from "../state/state.ts";

export interface Subject {
  run: Run;
  design: Design;
  proposal: Proposal;
  /** All that the branch handed in. */
  files: Files;
  read: ReadBlob;
}

type Check = (subject: Subject) => string | undefined | false;

/** Hypotheses that share this much of their words are one. */
const SAME_WORDS = 0.8;

export const checks = {
  required_fields({ proposal }) {
    const missing = (["title", "problem", "hypothesis", "prediction", "sketch"] as const).filter(
      (key) => !proposal[key],
    );
    return missing.length > 0 && `it lacks: ${listed(missing)}`;
  },
  legal_transition({ run, design }) {
    const state = designState(run, design);
    return (
      state !== "EXPLORING" &&
      state !== "PROPOSING" &&
      `${design.id} is ${state}, and takes no proposal`
    );
  },
  valid_parents({ run, design: { parents } }) {
    const stale = parents.find((parent) => isStale(run, parent));
    return stale
      ? `its parent ${findDesign(run, stale)?.id} is stale`
      : parents.length > 2 && "it has more than two parents";
  },
  citations_resolve({ run, proposal, read }) {
    const links = [...proposal.conflicts, ...proposal.supersedes].filter(
      (id) => !findNote(run.problem, id),
    );
    return [
      ...listEvidence(proposal).flatMap((evidence) => whyUnresolved(run, evidence, read) ?? []),
      ...links.map((id) => `${id} is no note's id`),
    ].join("; ");
  },
  claims_have_evidence: ({ proposal }) =>
    !proposal.support.some(({ source }) => source) &&
    "nothing that is cited supports its hypothesis",
  inferences_labelled({ proposal }) {
    const bare = listEvidence(proposal).find(({ source, isInference }) => !source && !isInference);
    return bare && `this has no source, and is not marked "inference: true": ${bare.claim}`;
  },
  criteria_measurable({ proposal: { criteria } }) {
    const vague = criteria.find(({ measure }) => !/\d|`.+`/.test(measure));
    return vague
      ? `its measure holds no number and no \`command\`: ${vague.criterion}`
      : criteria.length === 0 && "it has no acceptance criteria";
  },
  contrary_evidence: ({ proposal }) =>
    proposal.against.length === 0 && "it gives no evidence against itself",
  falsifier_present: ({ proposal }) => !proposal.falsifier && "it has no falsifier",
  /** A sibling that was itself invalid does not count, since this may be the same idea mended. */
  not_duplicate({ run, design, proposal }) {
    const own = evidenceKeys(listEvidence(proposal));
    const twin = run.kindState.designs.values().find(({ id, nodes }) => {
      const other = findSnapshot(nodes.at(-1))?.proposal;
      const counts = other && id !== design.id && nodes.at(-1)?.verdict?.kind !== "invalid";
      return (
        counts && isRepeat(other, proposal) && own.isSubsetOf(evidenceKeys(listEvidence(other)))
      );
    });
    return twin && `it repeats the hypothesis of ${twin.id}, with no new evidence`;
  },
  no_canonical_writes({ files }) {
    const outside = [...files.keys()].filter(
      (path) => path !== DESIGN_FILE && !path.startsWith("work/"),
    );
    return outside.length > 0 && `it writes outside its workspace: ${listed(outside, 3)}`;
  },
  within_scope_and_budget({ run, design, proposal }) {
    if (design.depth > run.problem.method.maxDepth) return "it is deeper than the run allows";
    return proposal.cost.hours === undefined && "its estimated_cost.hours sets no bound";
  },
} satisfies Record<string, Check>;

const vetoByCheck: Partial<Record<string, VetoCode>> = {
  citations_resolve: "invented_citation",
  claims_have_evidence: "unsupported_claim",
  no_canonical_writes: "canonical_write",
  within_scope_and_budget: "unbounded",
};

export function validate(subject: Subject): { findings: Finding[]; vetoes: Veto[] } {
  const { run, proposal } = subject;
  const findings = Object.entries<Check>(checks).flatMap(([check, test]) => {
    const fault = test(subject);
    return fault ? [{ check, fault }] : [];
  });
  const superseded = proposal.supersedes.map((id) => findNote(run.problem, id));
  const defied = proposal.conflicts.filter((id) => {
    const note = findNote(run.problem, id);
    return note?.isDecision && !superseded.includes(note);
  });
  const raised: [VetoCode | undefined, string | false][] = [
    ...findings.map(({ check, fault }): [VetoCode | undefined, string] => [
      vetoByCheck[check],
      fault,
    ]),
    [
      "decision_conflict",
      defied.length > 0 &&
        `it conflicts with ${listed(defied)}, and does not propose to supersede that`,
    ],
    [
      "second_active_design",
      proposal.alongside.length > 0 && `it needs ${listed(proposal.alongside)} to be active too`,
    ],
  ];
  return {
    findings,
    vetoes: raised.flatMap(([code, reason]) =>
      code && reason ? [{ code, by: "validator", reason }] : [],
    ),
  };
}

export function isRepeat(a: { hypothesis: string }, b: { hypothesis: string }): boolean {
  const wordsOf = (text: string): Set<string> => new Set(comparisonKey(text).split(" "));
  return overlap(wordsOf(a.hypothesis), wordsOf(b.hypothesis)) >= SAME_WORDS;
}

/** An inference is no new evidence. */
function evidenceKeys(evidence: Evidence[]): Set<string> {
  return new Set(
    evidence.flatMap(({ source, quote = "" }) => (source ? comparisonKey(quote) : [])),
  );
}
