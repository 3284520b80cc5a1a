/** The parts that coders' and reviewers' contexts have in common. */
import { join } from "shlex";
import type { ReadBlob } from "../../../shared/base/files.ts";
import { limits } from "../../../shared/base/limits.ts";
import { fenced, keepStart, listed, oneLine } from "../../../shared/base/text.ts";
import { parse } from "../../../shared/config/yaml.ts";
import type { Context } from "../../../shared/run/context.ts";
import { must } from "../../../shared/run/state.ts";
import { found } from "../../../shared/run/work.ts";
import { statementModule } from "../checks/lean.ts";
import {
  linesOf,
  macrosUsed,
  readTexts,
  type Texts,
  wholeOf,
  withContext,
} from "../claims/source-text.ts";
import type { Check, Claim, ProgramCheck, Span } from "../schemas/records.ts";
import type { Entry, Run } from "../state/state.ts";
import { surveyClaims } from "../state/survey.ts";

export type Exhibits = NonNullable<Context["exhibits"]>;

const EXCERPT_CHARS = 4_000;

/** The run's source, and those that were mirrored for these claims. */
export function sourceExhibits({ problem }: Run, entries: Entry[]): Exhibits["trees"] {
  const references = entries
    .flatMap(({ requests }) => requests)
    .flatMap((node): Exhibits["trees"] => {
      const mirrored = found(node, "mirrored");
      return mirrored ? [[`references/${node.number}`, mirrored.tree]] : [];
    });
  return [["source", problem.trees.source], ...references];
}

/** A claim as a claims file would have it. Workers are never shown its controls. */
export function toClaimEntry(claim: Claim, hasControls: boolean): object {
  const { quote, symbols, check, references: _, ...rest } = claim;
  return {
    ...rest,
    quote: quote?.text,
    line: quote?.from,
    symbols: Object.fromEntries(symbols),
    ...(check && toCheckEntry(check, hasControls)),
  };
}

function toCheckEntry(check: Check, hasControls: boolean): object {
  if ("command" in check) return { check: toProgramEntry(check, hasControls) };
  if ("lean" in check) return { lean: check.lean };
  const { claim, variables, given, definitions, units } = check.formal;
  return {
    formal: {
      ...{ claim, for: toMapping(variables), given: given.length > 0 ? given : undefined },
      ...{ where: toMapping(definitions), units: toMapping(units) },
    },
  };
}

function toProgramEntry(check: ProgramCheck, hasControls: boolean): object {
  return {
    run: check.command.map((word) => (/^[\w{}./=-]+$/.test(word) ? word : join([word]))).join(" "),
    gives: check.evidence,
    tolerance: check.tolerance,
    data: exact(check.data),
    ...(hasControls && {
      positive: exact(check.positive),
      negatives: check.negatives.map(exact),
      positive_evidence: toMapping(check.specimen),
    }),
  };
}

function toMapping(pairs: [string, string][]): object | undefined {
  return pairs.length > 0 ? Object.fromEntries(pairs) : undefined;
}

/** What an agent needs beside a check's programs, to run it for itself. */
export function checkTexts({ check }: Claim, folder: string): Exhibits["texts"] {
  if (!check || "formal" in check) return [];
  return "lean" in check
    ? [[`${folder}/Statement.lean`, statementModule(check)]]
    : [[`${folder}/data.json`, check.data]];
}

function exact(json: string): unknown {
  return parse(json, { intAsBigInt: true });
}

function numbered(texts: Texts, span: Span): string {
  const lines = linesOf(texts, span).map((line, index) => `${span.from + index}| ${line}`);
  return [`--- ${span.file}`, ...lines].join("\n");
}

/** These lines, or with none the whole source, with line numbers. */
export function numberedText({ problem }: Run, picked: Span[], read: ReadBlob): string {
  const texts = readTexts(problem, read);
  const spans = picked.length > 0 ? picked : wholeOf(texts);
  const places = listed(spans.map(({ file, from, to }) => `${file}:${from}-${to}`));
  const text = spans.map((span) => numbered(texts, span)).join("\n");
  return fenced(keepStart(`${places}\n${text}`, limits.contextSourceChars));
}

export function describeMacros(
  { problem }: Run,
  spans: Span[],
  read: ReadBlob,
): string | undefined {
  const texts = readTexts(problem, read);
  const used = macrosUsed(problem.macros, spans.flatMap((span) => linesOf(texts, span)).join("\n"));
  return used.length > 0 ? fenced(keepStart(used.join("\n"), EXCERPT_CHARS)) : undefined;
}

export function readExcerpt(run: Run, { quote }: Claim, read: ReadBlob): string | undefined {
  if (!quote) return undefined;
  const around = numbered(readTexts(run.problem, read), withContext(quote));
  const macros = describeMacros(run, [quote], read);
  return `The source around it:\n${fenced(keepStart(around, EXCERPT_CHARS))}${macros ? `\nThe source's own commands in it:\n${macros}` : ""}`;
}

export function describeNeeds({ kindState }: Run, { needs }: Claim): string | undefined {
  if (needs.length === 0) return undefined;
  const { marks } = surveyClaims(kindState);
  const lines = needs.map(
    (id) =>
      `${id} (${must(marks, id).label}): ${oneLine(must(kindState.entries, id).claim.statement, 500)}`,
  );
  return `It may rest on these, once they are settled, and on nothing else that is unproved:\n${fenced(keepStart(lines.join("\n"), EXCERPT_CHARS))}`;
}
