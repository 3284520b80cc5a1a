/** `design.yaml`, as a branch writes it. What may be absent here is the validator's to miss. */
import { z } from "zod";
import { mapping } from "../../../shared/config/schemas/explain.ts";
import {
  flag,
  list,
  number,
  optional,
  section,
  word,
} from "../../../shared/config/schemas/fields.ts";
import { parse, stringify } from "../../../shared/config/yaml.ts";
import { readAs } from "../../../shared/run/received.ts";
import type { Evidence, Proposal } from "./records.ts";

export const DESIGN_FILE = "design.yaml";
const MOST_CHARS = 30_000;

const some = <T>(item: z.ZodType<T>, most: number): z.ZodType<T[]> =>
  optional(list(item))
    .transform((items) => items ?? [])
    .refine((items) => items.length <= most, `may have at most ${most}.`);

const EvidenceEntry = mapping({
  claim: word,
  source: optional(word),
  quote: optional(word),
  inference: optional(flag),
});

const DesignFile = mapping({
  title: optional(word.pipe(z.string().max(100))),
  problem: optional(word),
  hypothesis: optional(word),
  prediction: optional(word),
  falsifier: optional(word),
  falsifier_command: optional(word),
  evidence_for: some(EvidenceEntry, 20),
  evidence_against: some(EvidenceEntry, 20),
  sketch: optional(word),
  acceptance_criteria: some(mapping({ criterion: word, measure: optional(word) }), 20),
  estimated_cost: section(
    mapping({ hours: optional(number(z.number().positive())), other: optional(word) }),
  ),
  tests: some(word, 5),
  dependencies: some(word, 20),
  conflicts_with: some(word, 20),
  supersedes: some(word, 20),
  needs_active: some(word, 20),
  sections: optional(z.record(z.string(), word)),
});

/** A string says why the text is no design at all. */
export function readDesign(text: string): Proposal | string {
  if (text.length > MOST_CHARS) return `${DESIGN_FILE} may have at most ${MOST_CHARS} characters`;
  if (text.includes("\0")) return `${DESIGN_FILE} is not text`;
  const file = readAs(DESIGN_FILE, DesignFile, () =>
    parse(text, { maxAliasCount: 0, logLevel: "error" }),
  );
  if (typeof file === "string") return file;
  const evidenceOf = ({ inference = false, ...rest }: z.infer<typeof EvidenceEntry>): Evidence => ({
    ...rest,
    isInference: inference,
  });
  const {
    title = "",
    problem = "",
    hypothesis = "",
    prediction = "",
    falsifier = "",
    sketch = "",
  } = file;
  return {
    ...{ title, problem, hypothesis, prediction, falsifier, sketch },
    falsifierCommand: file.falsifier_command,
    support: file.evidence_for.map(evidenceOf),
    against: file.evidence_against.map(evidenceOf),
    criteria: file.acceptance_criteria.map(({ criterion, measure = "" }) => ({
      criterion,
      measure,
    })),
    cost: file.estimated_cost,
    tests: file.tests,
    dependencies: file.dependencies,
    conflicts: file.conflicts_with,
    supersedes: file.supersedes,
    alongside: file.needs_active,
    sections: file.sections,
  };
}

export function writeDesign(proposal: Proposal): string {
  const entries = (all: Evidence[]): object[] =>
    all.map(({ isInference, ...rest }) => ({ ...rest, inference: isInference || undefined }));
  const {
    title,
    problem,
    hypothesis,
    prediction,
    falsifier,
    sketch,
    tests,
    dependencies,
    supersedes,
  } = proposal;
  const file = {
    ...{ title, problem, hypothesis, prediction, falsifier },
    falsifier_command: proposal.falsifierCommand,
    evidence_for: entries(proposal.support),
    evidence_against: entries(proposal.against),
    sketch,
    acceptance_criteria: proposal.criteria,
    estimated_cost: proposal.cost,
    ...{
      tests,
      dependencies,
      conflicts_with: proposal.conflicts,
      supersedes,
      needs_active: proposal.alongside,
      sections: proposal.sections,
    },
  };
  return stringify(file, (_, value) => (value?.length === 0 ? undefined : value), { lineWidth: 0 });
}
