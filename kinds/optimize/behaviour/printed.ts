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
  isBenchmark: boolean;
  /** A file holds no tool's report. */
  isFile?: boolean;
}

const UNIT =
  "[nµμum]?s(?:ec(?:ond)?s?)?|(?:nano|micro|milli)seconds?|min(?:ute)?s?|[kKMGT]?i?B|[kKMG]?ops?|x|[kM]?Hz";
/** The numbers in such a line are not compared, and its words are. */
const MEASUREMENT = new RegExp(
  `\\d\\s*(%|(${UNIT})\\b)|/(s|sec|op)\\b|\\d:\\d\\d|(\\b|_)((run|wall|cpu)?tim(e|es|ing)|elapsed|took|duration|seconds|[nmu]?s|speed\\w*|throughput|latency|rate|memory|rss|alloc\\w*|score|METRIC|loops?|iter\\w*)(\\b|_)`,
  "i",
);
const QUANTITY = new RegExp(` ?\\(\\d[\\d.]* ?(${UNIT})\\)|(?<=\\d)\\s*(${UNIT})\\b`, "g");
/** A benchmark's rounded time may repeat by chance. */
const SHORT_DECIMAL = /(?<![\d.])(0\.0*\d{1,3}|\d\.\d{1,2}|\d\d\.\d)(?![\d.])/g;
/** Which of these lines there are depends on the code's speed, or on its text. */
const TOOLS =
  /^(test |running \d|ok\b|PASS|--- |=== |[✓✔√▶ℹ#] |warning|note:|help:|\d*\s*\|[^|]*$|= |-->|Compiling|Finished|Running|Doc-tests|g?make\b|\[(INFO|WARN)|\[ *(RUN|OK) *\]|\(node:|\(Use |[\d.]+s (call|setup|teardown))|\b(slow(est|er)?|fast(est|er)|durations)\b|^(All files|\S+\.[cm]?[jt]sx?|\S+) +(\| +[\d.]+ +){4}\|/;
/** These name a result, even in a benchmark that also prints its score. */
const RESULT = /checksum|hash|digest|crc|result|answer/i;
const NUMBER = /0x[\da-f]+|\b[\da-f]{8,}\b|[<>-]?\d[\d,]*(\.\d+)?(e[-+]?\d+)?/gi;
/** Not a part of a version or an address, such as 1.10.0. */
const FRACTION = /-?(?<!\d\.?)\d+\.\d+(?!\.?\d)(e[-+]?\d+)?|-?\d+e-\d+/gi;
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

/** Each text is from one launch. */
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
    lines.filter((line) => reading.isFile || !TOOLS.test(line));
  const key = (line: string): string => {
    if (MEASUREMENT.test(line)) return shapeOf(line);
    if (RESULT.test(line)) return withoutRounding(line);
    if (reading.compares === "words") return shapeOf(line);
    const rounded = withoutRounding(line);
    return reading.isBenchmark ? rounded.replace(SHORT_DECIMAL, "#") : rounded;
  };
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
  return reading.isBenchmark && isReordered ? { isReordered } : undefined;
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
    .replace(QUANTITY, "")
    .replace(NUMBER, "#")
    .replace(/([-=_.*\s])\1+/g, "$1")
    .replace(/\s+/g, "");
}

export function withoutRounding(text: string): string {
  return text.replace(FRACTION, (number) =>
    Math.abs(Number(number)) < 1e-9 ? "0" : String(Number(Number(number).toPrecision(7))),
  );
}
