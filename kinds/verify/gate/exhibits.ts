/** The parts that coders' and reviewers' contexts have in common. */
import { join } from "shlex";
import type { ReadBlob } from "../../../shared/base/files.ts";
import { limits } from "../../../shared/base/limits.ts";
import { fenced, keepStart, listed, oneLine } from "../../../shared/base/text.ts";
import { parse } from "../../../shared/config/yaml.ts";
import type { Context } from "../../../shared/run/context.ts";
import { must } from "../../../shared/run/state.ts";
import { found } from "../../../shared/run/work.ts";
import { readTexts, type Texts } from "../claims/source-text.ts";
import type { Claim, Span } from "../schemas/records.ts";
import type { Entry, Run } from "../state/state.ts";
import { surveyClaims } from "../state/survey.ts";

export type Exhibits = NonNullable<Context["exhibits"]>;

const CONTEXT_LINES = 10;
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
  const { quote, symbols, check, ...rest } = claim;
  const controls = hasControls &&
    check && {
      positive: exact(check.positive),
      negatives: check.negatives.map(exact),
      positive_evidence: check.specimen.length > 0 ? Object.fromEntries(check.specimen) : undefined,
    };
  return {
    ...rest,
    quote: quote?.text,
    line: quote?.from,
    symbols: Object.fromEntries(symbols),
    check: check && {
      run: check.command
        .map((word) => (/^[\w{}./=-]+$/.test(word) ? word : join([word])))
        .join(" "),
      gives: check.evidence,
      tolerance: check.tolerance,
      data: exact(check.data),
      ...controls,
    },
  };
}

function exact(json: string): unknown {
  return parse(json, { intAsBigInt: true });
}

function numbered(texts: Texts, { file, from, to }: Span): string {
  const first = Math.max(1, from);
  const lines = must(texts, file).lines.slice(first - 1, to);
  return [`--- ${file}`, ...lines.map((line, index) => `${first + index}| ${line}`)].join("\n");
}

/** What the user picked, or else the whole source, with line numbers. */
export function pickedText({ problem }: Run, read: ReadBlob): string {
  const texts = readTexts(problem, read);
  const whole = [...texts].map(([file, { lines }]) => ({ file, from: 1, to: lines.length }));
  const spans = problem.focus.length > 0 ? problem.focus : whole;
  const places = listed(spans.map(({ file, from, to }) => `${file}:${from}-${to}`));
  const text = spans.map((span) => numbered(texts, span)).join("\n");
  return fenced(keepStart(`${places}\n${text}`, limits.contextSourceChars));
}

export function readExcerpt(
  { problem }: Run,
  { quote }: Claim,
  read: ReadBlob,
): string | undefined {
  if (!quote) return undefined;
  const span = { ...quote, from: quote.from - CONTEXT_LINES, to: quote.to + CONTEXT_LINES };
  return `The source around it:\n${fenced(keepStart(numbered(readTexts(problem, read), span), EXCERPT_CHARS))}`;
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
