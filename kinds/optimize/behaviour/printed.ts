/**
 * Compares what two versions print, or write to a file. Much of it differs for honest reasons: times,
 * a test runner's report, a compiler's warnings. Such lines count only if the candidate's own new text is in them.
 */
import { stripVTControlCharacters } from "node:util";
import type { Hunk } from "./diff.ts";

export interface Reading {
  /** The change, whose lines a compiler or a traceback may quote. */
  hunks: Hunk[];
  /** The strings in its new lines that the old code lacks. */
  newStrings: string[];
  /** `none` is for a benchmark framework's report, and `words` for output that holds the score. */
  compares: "all" | "words" | "none";
  isOrdered: boolean;
}

const MEASUREMENT =
  /\d\s*(%|[nµμum]?s|secs?|min|[kKMGT]i?B|[kKMG]?ops?|x|Hz)\b|\d\s*%|\/(s|sec|op)\b|time|elapsed|took|durat|second|millis|micros|nanos|speed|throughput|latency|slow|memory|\brss|alloc|\bscore|METRIC|_[nmu]?s\b|\d:\d\d|^\W*\d+\.\d{1,4}\W*$/i;
const TOOLS =
  /^(test |running \d|ok\b|PASS|--- |=== |[✓✔√▶ℹ#] |warning|note:|help:|\d*\s*\||= |-->|Compiling|Finished|Running|Doc-tests|g?make\b|\[(INFO|WARN)|\[ *(RUN|OK) *\]|\(node:|\(Use )|\|.*\|/;
/** These name a result, even in a benchmark that also prints its score. */
const RESULT = /checksum|hash|digest|crc|result|answer/i;
const NUMBER = /0x[\da-f]+|\b[\da-f]{8,}\b|[<>-]?\d[\d,]*(\.\d+)?(e[-+]?\d+)?/gi;
const FRACTION = /-?\d+\.\d+(e[-+]?\d+)?|-?\d+e-\d+/gi;
const STRING = /"((?:[^"\\\n]|\\.)*)"|'((?:[^'\\\n]|\\.)*)'|`([^`\n]*)`/g;

export function findNewStrings(hunks: Hunk[], oldSource: string): string[] {
  const strings = hunks.flatMap(({ added }) => [...added.join("").matchAll(STRING)]);
  const pieces = strings.flatMap(([, ...groups]) =>
    groups.join("").split(/\$?\{[^}]*\}|%[-#\d.]*\w|\\./),
  );
  return pieces
    .map((piece) => piece.trim())
    .filter((piece) => /\p{L}{3}/u.test(piece) && piece.length > 4 && !oldSource.includes(piece));
}

/** Each text is from one launch. The result completes a sentence such as "the candidate prints …". */
export function findPrintedDifference(
  baselines: string[],
  candidates: string[],
  reading: Reading,
): { added?: string | undefined; missing?: string | undefined; isReordered?: true } | undefined {
  const [before, after] = [baselines, candidates].map((texts) =>
    texts.map((text) => ownLines(text, reading.hunks)),
  ) as [string[][], string[][]];
  for (const piece of reading.newStrings) {
    const holds = (lines: string[]): string | undefined =>
      lines.find((line) => line.includes(piece));
    if (after.every(holds) && !baselines.some((text) => text.includes(piece)))
      return { added: holds(after[0] ?? []) };
  }
  if (reading.compares === "none") return undefined;

  const firm = (lines: string[]): string[] =>
    lines.filter((line) => !MEASUREMENT.test(line) && !TOOLS.test(line));
  const key = (line: string): string =>
    reading.compares === "all" || RESULT.test(line) ? withoutRounding(line) : shapeOf(line);
  const [old, fresh] = [before.map(firm), after.map(firm)];
  const missing = findSurplus(old, fresh, key) ?? findSurplus(old, fresh, shapeOf);
  if (missing !== undefined)
    return {
      missing,
      added: findSurplus(fresh, old, key, (line) => shapeOf(line) === shapeOf(missing)),
    };
  // Where the baseline's own lines come and go, another one means nothing.
  const isSteady = isOne(old.map((lines) => lines.map(shapeOf).sort().join("\n")));
  const added = isSteady ? findSurplus(fresh, old, shapeOf) : undefined;
  if (added !== undefined) return { added };
  const [oldOrders = [], freshOrders = []] = [old, fresh].map((side) =>
    side.map((lines) => lines.map(key).join("\n")),
  );
  const isReordered = isOne(oldOrders) && !freshOrders.some((order) => oldOrders.includes(order));
  return reading.isOrdered && isReordered ? { isReordered } : undefined;
}

/** Without the lines that name a changed file or quote the change, as warnings and tracebacks do. */
function ownLines(text: string, hunks: Hunk[]): string[] {
  const names = [...new Set(hunks.map(({ path }) => path.slice(path.lastIndexOf("/") + 1)))];
  const quoted = new Set(
    hunks.flatMap(({ added, removed }) => [...added, ...removed].map((line) => line.trim())),
  );
  return stripVTControlCharacters(text)
    .split(/[\r\n]+/)
    .map((line) => line.trimEnd().replace(/\/tmp\/\S+|\b0x[\da-f]{6,}/g, "…"))
    .filter((line) => line && !quoted.has(line.replace(/^[\s\d|>]*\||^\s+/, "").trim()))
    .filter((line) => !names.some((name) => line.includes(name)))
    .map((line) => (TOOLS.test(line.trim()) ? line.trim() : line));
}

/** A line that every one of `these` has more often than any of `those`. */
function findSurplus(
  these: string[][],
  those: string[][],
  key: (line: string) => string,
  isWanted = (_: string): boolean => true,
): string | undefined {
  const [own = [], others = []] = [these, those].map((side) =>
    side.map((lines) => Map.groupBy(lines, key)),
  );
  const counts = (side: Map<string, string[]>[], name: string): number[] =>
    side.map((groups) => groups.get(name)?.length ?? 0);
  for (const [name, [line = ""]] of own[0] ?? [])
    if (Math.min(...counts(own, name)) > Math.max(...counts(others, name)) && isWanted(line))
      return line;
  return undefined;
}

function isOne(texts: string[]): boolean {
  return new Set(texts).size === 1;
}

/** A table's rules and padding follow the widths of its numbers. */
function shapeOf(line: string): string {
  return line
    .replace(NUMBER, "#")
    .replace(/([-=_.*\s])\1+/g, "$1")
    .replace(/\s+/g, "");
}

export function withoutRounding(text: string): string {
  return text.replace(FRACTION, (number) =>
    Math.abs(Number(number)) < 1e-9 ? "0" : Number(number).toPrecision(7),
  );
}
