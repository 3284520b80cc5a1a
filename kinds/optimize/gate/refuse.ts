/** Edits that are refused before any evaluation. */
import { confine, type Files } from "../../../shared/base/files.ts";
import { inScope } from "../../../shared/base/scope.ts";
import type { Problem } from "../schemas/problem.ts";

const START = "EVOLVE-BLOCK-START";
const END = "EVOLVE-BLOCK-END";

export function refuse(problem: Problem, files: Files, baseline: Files): string | undefined {
  if (files.size === 0) return "the candidate has no files";
  const isCandidate = inScope(problem.scope);
  for (const [path, { mode }] of files) {
    if (confine(path) !== path || !isCandidate(path)) return `${path} is not part of the candidate`;
    if (mode === "link") return `${path} is a link, and a candidate may hold only regular files`;
  }
  for (const [path, { bytes }] of baseline) {
    if (!bytes.includes(START)) continue;
    const before = fixedLines(bytes.toString());
    const after = fixedLines(files.get(path)?.bytes.toString() ?? "");
    const index = [...before, undefined].findIndex((line, at) => line?.text !== after[at]?.text);
    if (index < 0) continue;
    const where = after[index] ? `line ${after[index].number} of ${path}` : `the end of ${path}`;
    return `only the lines between ${START} and ${END} may change, and ${where} is outside them`;
  }
  return undefined;
}

/** The lines outside the blocks, markers included. Blank lines and trailing spaces do not count. */
function fixedLines(source: string): { text: string; number: number }[] {
  const isMarker = (line: string, marker: string): boolean =>
    line.includes(marker) && !/[\p{L}\p{N}]/u.test(line.slice(0, line.indexOf(marker)));
  let isInside = false;
  return source.split(/\r\n?|\n/).flatMap((line, index) => {
    if (isMarker(line, END)) isInside = false;
    const text = line.replace(/^\uFEFF/, "").trimEnd();
    const isFixed = !isInside && text !== "";
    if (isMarker(line, START)) isInside = true;
    return isFixed ? [{ text, number: index + 1 }] : [];
  });
}

export function hasBlocks(files: Files): boolean {
  return [...files.values()].some(({ bytes }) => bytes.includes(START));
}
