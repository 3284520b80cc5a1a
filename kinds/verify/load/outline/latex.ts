/** Reads a LaTeX document through its inputs and its own commands. */
import { posix } from "node:path";
import type { Texts } from "../../claims/source-text.ts";
import { argument, type Mark, readMarks } from "./latex-marks.ts";
import type { Line, Reading } from "./lines.ts";
import { isEquation, Numbering, type Placed } from "./numbering.ts";

type Definitions = Map<string, NonNullable<Mark["definition"]>>;

const INPUTS = /^(input|include|subfile|(sub)?import)$/;
const STRUCTURE = /^(begin|end|nonumber|notag|label|input|include|(sub)*section)$/;

/** `met` gains each file that is read. */
export function readLatex(
  main: string,
  texts: Texts,
  met: Set<string>,
): Reading & { macros: string[] } {
  const lines: Line[] = [];
  const marks: Placed[] = [];
  const definitions: Definitions = new Map();
  const read = (file: string): void => {
    met.add(file);
    const own = texts.get(file)?.lines ?? [];
    const byLine = Map.groupBy(readMarks(own.join("\n")), ({ line }) => line);
    for (const [index, text] of own.entries()) {
      lines.push({ file, number: index + 1, text });
      for (const written of byLine.get(index + 1) ?? []) {
        if (written.definition) definitions.set(written.definition.command, written.definition);
        for (const mark of expand(written, definitions)) {
          marks.push({ ...mark, place: lines.length - 1 });
          const input = INPUTS.test(mark.name) && findInput(mark, [main, file], texts);
          if (input && !met.has(input)) read(input);
        }
      }
    }
  };
  read(main);
  const edge = (side: string): number | undefined =>
    marks.find((mark) => mark.name === side && argument(mark) === "document")?.place;
  const [first, end] = [(edge("begin") ?? -1) + 1, edge("end") ?? lines.length];
  const found = new Numbering(marks).found
    .filter((each) => each.first >= first && each.first < end)
    .map((each) => ({ ...each, first: each.first - first, last: each.last - first }));
  return {
    lines: lines.slice(first, end),
    found,
    macros: [...definitions.values()].map(({ text }) => text),
  };
}

/** Authors shorten \begin{equation} to \be, and wrap labels and equations in commands and environments of their own. */
function expand(mark: Mark, definitions: Definitions): Mark[] {
  if (mark.name === "begin" || mark.name === "end") {
    const inside = definitions.get(argument(mark))?.marks ?? [];
    const text = inside
      .map((each) => (each.name === "begin" ? argument(each) : each.name))
      .find(isEquation);
    return [text ? { ...mark, parts: [{ text, isOptional: false }] } : mark];
  }
  const body = definitions.get(mark.name)?.marks.filter(({ name }) => STRUCTURE.test(name)) ?? [];
  if (body.length === 0) return [mark];
  const filled = (text: string): string =>
    text.replace(/#(\d)/g, (_, number) => argument(mark, Number(number) - 1));
  return body.map((each) => ({
    ...each,
    parts: each.parts.map((part) => ({ ...part, text: filled(part.text) })),
  }));
}

/** TeX looks beside the main file, and the import and subfiles packages beside the one that asks. */
function findInput(mark: Mark, beside: string[], texts: Texts): string | undefined {
  const name = mark.name.endsWith("import")
    ? posix.join(argument(mark), argument(mark, 1))
    : argument(mark);
  return beside
    .map((file) => posix.join(posix.dirname(file), name))
    .flatMap((path) => [`${path}.tex`, path, `${path}.tex.txt`])
    .find((path) => texts.has(path));
}
