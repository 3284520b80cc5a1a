/**
 * Removes hidden files' content and held-out seeds from output before a coder reads it. This is best
 * effort: it stops tracebacks and careless prints, but not a candidate that encodes what it read.
 */
import type { Files } from "../../files.ts";

/** Shorter lines, such as `else:`, give nothing away and would blot out honest output. */
const SHORTEST_LINE = 6;

export function scrub(
  output: string,
  secrets: { hidden: Files; known: Files; seeds: readonly string[] },
): string {
  const known = new Set([...secrets.known.values()].flatMap(({ bytes }) => linesOf(bytes)));
  const shown = new Set<string>();
  const short: string[] = [];
  for (const { bytes } of secrets.hidden.values()) {
    const lines = linesOf(bytes).filter((line) => !known.has(line));
    if (lines.every((line) => line.length < SHORTEST_LINE)) short.push(...new Set(lines));
    for (const line of lines.filter(({ length }) => length >= SHORTEST_LINE)) {
      for (const form of formsOf(line, output)) shown.add(form);
    }
  }
  let text = output;
  for (const line of [...shown].toSorted((a, b) => b.length - a.length)) {
    text = text.replaceAll(line, "[hidden]");
  }
  const words = new Map([
    ...short.map((line) => [line, "[hidden]"] as const),
    ...secrets.seeds.map((seed) => [seed.replace(/^-/, ""), "[seed]"] as const),
  ]);
  return text.replace(/\d+\.\d+|\d+|\p{L}+/gu, (word) => words.get(word) ?? word);
}

/** The ways in which the output shows this line: plainly, or escaped inside a string. */
function formsOf(line: string, output: string): string[] {
  const escaped = line.replace(/[\\']/g, "\\$&");
  return [line, escaped, JSON.stringify(line).slice(1, -1)].filter((form) => output.includes(form));
}

/** Long lines come in pieces, so that a part of one is still recognised. */
function linesOf(bytes: Buffer): string[] {
  if (bytes.includes(0)) return [];
  return (bytes.toString().match(/[^\r\n]{1,120}/g) ?? [])
    .map((line) => line.trim())
    .filter(Boolean);
}
