/** EVOLVE blocks: in a file that has them, only the lines between the markers may change. */
import { diffArrays } from "diff";

const START = "EVOLVE-BLOCK-START";
const END = "EVOLVE-BLOCK-END";
const EDITS_SHOWN = 5;
const QUOTE_CHARS = 160;
/** A diff's cost grows with the square of this, and the scheduler waits for it. */
const MOST_DIFFERENCES = 500;

interface Line {
  text: string;
  number: number;
}

/** A changed line has both sides, an added one only `found`, and a deleted one only `expected`. */
interface Edit {
  expected: Line | undefined;
  found: Line | undefined;
  /** The candidate's next fixed line, if it has one. */
  next: Line | undefined;
}

/** A sentence that only mentions the marker opens no block. */
export function hasBlock(bytes: Buffer): boolean {
  return bytes.includes(START) && linesOf(bytes.toString()).some((line) => isMarker(line, START));
}

/** Says which fixed lines differ from the original's, so that their author can put them back. */
export function describeEditsOutside(
  path: string,
  original: string,
  edited: string | undefined,
): string | undefined {
  const rule = `only the lines between ${START} and ${END} may change`;
  if (edited === undefined) return `${rule}, and ${path} was deleted. Put it back`;
  const edits = findEdits(fixedLines(original), fixedLines(edited));
  const [first] = edits;
  if (!first) return undefined;
  const line = first.found ?? first.next;
  const where = line ? `line ${line.number} of ${path}` : `the end of ${path}`;
  const hasMore = edits.length > EDITS_SHOWN;
  return [
    `${rule}, and ${first.found || !line ? where : `the gap before ${where}`} is outside them:`,
    ...edits.slice(0, EDITS_SHOWN).map((edit) => `- ${describeEdit(edit)}`),
    ...(hasMore ? ["- More lines after these differ too."] : []),
    "Put these lines back as they were, and keep new code, imports too, inside a block",
  ].join("\n");
}

function describeEdit({ expected, found, next }: Edit): string {
  if (expected && found) {
    // Two long lines are quoted from near where they part, or their quotations could be the same.
    const parting = expected.text.split("").findIndex((unit, at) => unit !== found.text[at]);
    const from = Math.max(0, (parting < 0 ? expected.text.length : parting) - QUOTE_CHARS / 2);
    return `Line ${found.number} was changed: expected ${quote(expected, from)}, found ${quote(found, from)}.`;
  }
  if (found) return `Line ${found.number} was added: expected no line, found ${quote(found)}.`;
  const place = next ? `before line ${next.number}` : "at the end";
  const instead = next ? quote(next) : "the end of the file";
  return `A line was deleted ${place}: expected ${quote(expected)}, found ${instead}.`;
}

function quote(line: Line | undefined, from = 0): string {
  const text = line?.text ?? "";
  const start = text.length > QUOTE_CHARS ? from : 0;
  const end = start + QUOTE_CHARS;
  const part = text.slice(start, end).toWellFormed();
  return JSON.stringify(`${start > 0 ? "…" : ""}${part}${end < text.length ? "…" : ""}`);
}

function findEdits(before: Line[], after: Line[]): Edit[] {
  const textsOf = (lines: Line[]): string[] => lines.map(({ text }) => text);
  const parts = diffArrays(textsOf(before), textsOf(after), { maxEditLength: MOST_DIFFERENCES });
  if (!parts) return compareInStep(before, after);
  const edits: Edit[] = [];
  let [beforeAt, afterAt] = [0, 0];
  let [removed, added] = [0, 0];
  // The last, empty part closes a run of differences at the end of the file.
  for (const part of [...parts, { count: 0, added: false, removed: false }]) {
    if (part.removed) removed += part.count;
    else if (part.added) added += part.count;
    else {
      for (let index = 0; index < Math.max(removed, added); index += 1) {
        edits.push({
          expected: index < removed ? before[beforeAt + index] : undefined,
          found: index < added ? after[afterAt + index] : undefined,
          next: after[afterAt + added],
        });
      }
      beforeAt += removed + part.count;
      afterAt += added + part.count;
      [removed, added] = [0, 0];
    }
  }
  return edits;
}

/** For files too far apart to diff: each line is set against the one in the same place. */
function compareInStep(before: Line[], after: Line[]): Edit[] {
  return Array.from({ length: Math.max(before.length, after.length) }, (_, at) => ({
    expected: before[at],
    found: after[at],
    next: undefined,
  })).filter(({ expected, found }) => expected?.text !== found?.text);
}

/** The lines outside the blocks, markers included. Blank lines and trailing spaces do not count. */
function fixedLines(source: string): Line[] {
  let isInside = false;
  return linesOf(source).flatMap((line, index) => {
    if (isMarker(line, END)) isInside = false;
    const text = line.replace(/^\uFEFF/, "").trimEnd();
    const isFixed = !isInside && text !== "";
    if (isMarker(line, START)) isInside = true;
    return isFixed ? [{ text, number: index + 1 }] : [];
  });
}

function linesOf(source: string): string[] {
  return source.split(/\r\n?|\n/);
}

function isMarker(line: string, marker: string): boolean {
  return line.includes(marker) && !/[\p{L}\p{N}]/u.test(line.slice(0, line.indexOf(marker)));
}
