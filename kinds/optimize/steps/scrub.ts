/**
 * Removes hidden files' content and held-out seeds from output before a coder reads it. This is best
 * effort: it stops tracebacks and careless prints, but not a candidate that encodes what it read.
 */
import { type Files, fileSize } from "../../../shared/base/files.ts";

/** Shorter lines, such as `else:`, give nothing away and would blot out honest output. */
const SHORTEST_LINE = 6;
/** Only the start of a larger file is looked for, and only so much of all of them together. */
const FILE_BYTES = 1 << 20;
const TOTAL_BYTES = 8 << 20;

interface Index {
  /** Each hidden line, in each form that it may be printed in, by its first characters. */
  lines: Map<string, string[]>;
  /** The lines of files that have only short ones, such as a list of answers. */
  words: Set<string>;
}

const indexes = new WeakMap<Files, Index>();
const searches = new WeakMap<Files, Map<string, boolean>>();

export function scrub(
  output: string,
  secrets: { hidden: Files; known: readonly Files[]; seeds: readonly string[] },
): string {
  const index = indexes.get(secrets.hidden) ?? indexFiles(secrets.hidden);
  indexes.set(secrets.hidden, index);
  const isKnown = (line: string): boolean => secrets.known.some((files) => holdsLine(files, line));
  let text = "";
  for (let at = 0; at < output.length; ) {
    const [line] = (index.lines.get(output.slice(at, at + SHORTEST_LINE)) ?? [])
      .filter((each) => output.startsWith(each, at))
      .toSorted((a, b) => b.length - a.length);
    const isHidden = line !== undefined && !isKnown(line);
    text += isHidden ? "[hidden]" : output.charAt(at);
    at += isHidden ? line.length : 1;
  }
  const seeds = new Set(secrets.seeds.map((seed) => seed.replace(/^-/, "")));
  return text.replace(/\d+\.\d+|\d+|\p{L}+/gu, (word) => {
    if (seeds.has(word)) return "[seed]";
    return index.words.has(word) ? "[hidden]" : word;
  });
}

/** Stored files are read again for each search, so every answer is remembered. */
function holdsLine(files: Files, line: string): boolean {
  const answers = searches.get(files) ?? new Map<string, boolean>();
  searches.set(files, answers);
  if (!answers.has(line))
    answers.set(
      line,
      files.values().some(({ bytes }) => bytes.includes(line)),
    );
  return answers.get(line) === true;
}

function indexFiles(hidden: Files): Index {
  const forms = new Set<string>();
  const words = new Set<string>();
  let room = TOTAL_BYTES;
  for (const file of [...hidden.values()].toSorted((a, b) => fileSize(a) - fileSize(b))) {
    if (room === 0) break;
    const start = file.bytes.subarray(0, Math.min(FILE_BYTES, room));
    if (start.includes(0)) continue;
    room -= start.length;
    // Long lines come in pieces, so that a part of one is still recognised.
    const lines = (start.toString().match(/[^\r\n]{1,120}/g) ?? []).map((line) => line.trim());
    const long = lines.filter(({ length }) => length >= SHORTEST_LINE);
    if (long.length === 0) for (const line of lines) words.add(line);
    for (const line of long) {
      forms.add(line).add(line.replace(/[\\']/g, "\\$&")).add(JSON.stringify(line).slice(1, -1));
    }
  }
  return { lines: Map.groupBy(forms, (form) => form.slice(0, SHORTEST_LINE)), words };
}
