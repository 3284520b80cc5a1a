/** From a claims file to a list that may go to the gate. The same rules hold for users and agents. */
import { split } from "shlex";
import { errorMessage } from "../../../shared/base/errors.ts";
import {
  confine,
  type Files,
  parentFolders,
  sha256,
  textFile,
} from "../../../shared/base/files.ts";
import { placeholdersIn } from "../../../shared/base/template.ts";
import { didYouMean, listed } from "../../../shared/base/text.ts";
import type { Fault } from "../../../shared/config/schemas/explain.ts";
import type { ClaimEntry, ClaimsFile } from "../schemas/claims-file.ts";
import { type EvidenceType, isNumerical, settledBy } from "../schemas/evidence-types.ts";
import type { Check, Claim, Content, List, Span } from "../schemas/records.ts";
import { sortClaims } from "./graph.ts";
import { findQuote, findSpans, isPicked, type Texts } from "./source-text.ts";

type Complain = (key: PropertyKey[], text: string) => undefined;

export interface Context {
  texts: Texts;
  focus: Span[];
  /** The claims that the run has already. */
  known: ReadonlyMap<string, Claim>;
}

/** Written by the gate into each node, so that its hash covers what it proposes. */
export const SUBMISSION_FILE = "submission.json";
const PLACEHOLDERS = ["python", "data", "evidence", "tolerance"];

export function withSubmission(files: Files, content: Content, more: object = {}): Files {
  const said = content.kind === "list" ? { list: sha256(JSON.stringify(content)) } : content;
  return new Map([...files, [SUBMISSION_FILE, textFile(JSON.stringify({ ...said, ...more }))]]);
}

export function compile(file: ClaimsFile, context: Context): { list: List; faults: Fault[] } {
  const faults: Fault[] = [];
  const under =
    (...parent: PropertyKey[]): Complain =>
    (key, text) =>
      void faults.push({ key: [...parent, ...key], text });
  const claims = file.claims.map((entry, index) =>
    compileClaim(entry, context, under("claims", index)),
  );
  checkGraph(claims, context.known, under("claims"));
  const skips = (file.skip ?? []).flatMap(({ lines, why }, index) => {
    const spans = findSpans(lines, context.texts);
    if (spans.length === 0)
      under("skip", index)(["lines"], "names nothing in the source. Write 10-25, or FILE:10-25.");
    return spans.map((span) => ({ ...span, why }));
  });
  return { list: { kind: "list", claims, skips }, faults };
}

function compileClaim(entry: ClaimEntry, context: Context, complain: Complain): Claim {
  const { id, statement, units, regime, supersedes } = entry;
  const evidence =
    entry.evidence ??
    (entry.kind === "assumption"
      ? "unchecked_external_step"
      : complain(["evidence"], "missing. Name the type that it needs, such as exact_proof."));
  const isAssumed = evidence !== undefined && settledBy[evidence].length === 0;
  const kind = isAssumed ? "assumption" : (entry.kind ?? "claim");
  if (kind === "assumption" && !isAssumed)
    complain(
      ["evidence"],
      "is for a claim with a check. Say why it is assumed, as literature_grounding does.",
    );
  if (kind === "assumption" && entry.check)
    complain(
      ["check"],
      `cannot settle ${evidence}, which is only ever assumed. Remove one or the other.`,
    );
  if (kind !== "assumption" && !entry.check)
    complain(
      ["check"],
      "missing. Add one, or split the claim into parts that a program can check.",
    );
  if (kind === "claim" && !entry.quote && !supersedes)
    complain(["quote"], 'missing. Copy the words from the source, or use "kind: obligation".');
  if (evidence === "controlled_approximation" && !regime)
    complain(
      ["regime"],
      "missing. Name the small parameter, its range and the order of the remainder.",
    );
  if (evidence === "dimensional_consistency" && !units)
    complain(["units"], "missing. Give the units of each symbol.");
  const quote = entry.quote
    ? compileQuote(entry.quote, entry.line, context.texts, complain)
    : undefined;
  if (quote && kind === "claim" && !isPicked(context.focus, quote))
    complain(["quote"], "is outside the part that the run picked. Leave it out, or assume it.");
  return {
    ...{ id, kind, statement, quote, units, regime, supersedes },
    needs: [...new Set(entry.needs)],
    evidence: evidence ?? "conjecture",
    symbols: Object.entries(entry.symbols ?? {}),
    check:
      entry.check && evidence && !isAssumed
        ? compileCheck(entry.check, evidence, (key, text) => complain(["check", ...key], text))
        : undefined,
  };
}

function compileQuote(
  text: string,
  line: number | undefined,
  texts: Texts,
  complain: Complain,
): Claim["quote"] {
  const found = findQuote(text, texts);
  const [place, other] = found.filter(({ from }) => found.length === 1 || (line ?? from) === from);
  if (found.length === 0)
    return complain(
      ["quote"],
      "is not in the source. Copy it letter for letter, misprints and markup too.",
    );
  if (place && !other) return { ...place, text };
  const lines = listed(found.map(({ file, from }) => `${file}:${from}`));
  return complain(
    ["quote"],
    `stands at ${lines}. Quote more of it, or add the "line" that it starts on.`,
  );
}

function compileCheck(
  entry: NonNullable<ClaimEntry["check"]>,
  needed: EvidenceType,
  complain: Complain,
): Check {
  const { gives: evidence = needed, data, positive, negatives, tolerance } = entry;
  if (!settledBy[needed].includes(evidence))
    complain(
      ["gives"],
      `${evidence} cannot settle a claim that needs ${needed}. Only ${listed(settledBy[needed])} can.`,
    );
  if (isNumerical(evidence) && tolerance === undefined)
    complain(["tolerance"], `missing. A check that gives ${evidence} must state one.`);
  if (!isNumerical(evidence) && tolerance !== undefined)
    complain(
      ["tolerance"],
      `makes it numerical, and that is never ${evidence}. Remove it, or change the evidence type.`,
    );
  if (new Set([data, positive, ...negatives]).size < negatives.length + 2)
    complain(
      [],
      "data, positive and negatives must all differ. The controls are instances whose truth is known.",
    );
  const specimen = Object.entries(entry.positive_evidence ?? {});
  for (const [path] of specimen.filter(([each]) => confine(each) !== each || each === "."))
    complain(["positive_evidence", path], "must be a plain relative path.");
  const paths = new Set(specimen.map(([path]) => path));
  for (const path of paths
    .values()
    .filter((each) => parentFolders(each).some((up) => paths.has(up))))
    complain(["positive_evidence", path], "is inside another, which is a file. Rename one.");
  const command = compileCommand(entry.run, complain);
  return { command, evidence, data, positive, negatives, specimen, tolerance };
}

function compileCommand(line: string, complain: Complain): string[] {
  let words: string[] = [];
  try {
    words = split(line.replaceAll("\u00a0", " "));
  } catch (error) {
    complain(["run"], `${errorMessage(error)}. Close the quote, or escape it.`);
    return words;
  }
  if (line.includes("\0"))
    complain(["run"], "has a NUL character, which no command can. Remove it.");
  const names = words.flatMap(placeholdersIn);
  const unknown = names.find((name) => !PLACEHOLDERS.includes(name));
  if (unknown !== undefined)
    complain(
      ["run"],
      `{${unknown}} is not one of {${PLACEHOLDERS.join("}, {")}}. Write {{ and }} for literal braces.`,
    );
  if (!names.includes("data"))
    complain(["run"], "must be given {data}, or it cannot tell the claim from its controls.");
  return words;
}

function checkGraph(claims: Claim[], known: Context["known"], complain: Complain): void {
  const all = new Map(known);
  const seen = new Set<string>();
  for (const [index, claim] of claims.entries()) {
    if (seen.has(claim.id))
      complain([index, "id"], `"${claim.id}" is used twice. Give each its own.`);
    seen.add(claim.id);
    all.set(claim.id, claim);
  }
  const unknown = claims.flatMap(({ needs }, index) =>
    needs.filter((need) => !all.has(need)).map((need) => ({ need, index })),
  );
  for (const { need, index } of unknown.slice(0, 20))
    complain([index, "needs"], `there is no claim "${need}".${didYouMean(need, all.keys())}`);
  const { tangled } = sortClaims([...all.values()]);
  if (unknown.length === 0 && tangled.length > 0)
    complain(
      [],
      `these need one another in a cycle, or rest on one: ${listed(tangled.map(({ id }) => id))}. Remove a need.`,
    );
}
