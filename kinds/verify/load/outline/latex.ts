/** Reads a LaTeX document through its inputs, and numbers what it holds as the standard classes do. */
import { posix } from "node:path";
import { type Texts, tidySpaces } from "../../claims/source-text.ts";
import { type Mark, readMarks } from "./latex-marks.ts";
import type { Found, Line, Reading } from "./lines.ts";

type Placed = Mark & { place: number };

const SECTIONS = ["chapter", "section", "subsection", "subsubsection"];
const INPUTS = /^(input|include|subfile|(sub)?import)$/;
const ONE_EQUATION = /^(equation|multline)$/;
const EQUATION_ROWS = /^(align|alignat|flalign|gather|eqnarray)$/;
const THEOREMS =
  /^(theorem|thm|lemma|lem|proposition|prop|corollary|cor|claim|conjecture|identity)$/i;

/** `met` gains each file that is read. */
export function readLatex(
  main: string,
  texts: Texts,
  met: Set<string>,
): Reading & { macros: string[] } {
  const lines: Line[] = [];
  const marks: Placed[] = [];
  const commands = new Map<string, Mark["definition"]>();
  const read = (file: string): void => {
    met.add(file);
    const own = texts.get(file)?.lines ?? [];
    const byLine = Map.groupBy(readMarks(own.join("\n")), ({ line }) => line);
    for (const [index, text] of own.entries()) {
      const place = lines.push({ file, number: index + 1, text }) - 1;
      for (const mark of byLine.get(index + 1) ?? []) {
        if (mark.definition) commands.set(mark.definition.command, mark.definition);
        // Authors shorten \begin{equation} to the likes of \be.
        const edges = commands
          .get(mark.name)
          ?.marks.filter(({ name }) => /^(begin|end|nonumber|notag)$/.test(name));
        for (const each of edges?.length ? edges : [mark])
          marks.push({ ...each, place: Math.max(place, marks.at(-1)?.place ?? 0) });
        const input = INPUTS.test(mark.name) && findInput(mark, [main, file], texts);
        if (input && !met.has(input)) read(input);
      }
    }
  };
  read(main);
  const edge = (side: string): number | undefined =>
    marks.find((mark) => mark.name === side && argument(mark) === "document")?.place;
  const [first, end] = [(edge("begin") ?? -1) + 1, edge("end")];
  const found = new Numbering(marks).found
    .filter((each) => each.first >= first && each.first < (end ?? lines.length))
    .map((each) => ({ ...each, first: each.first - first, last: each.last - first }));
  const macros = [...commands.values()].flatMap((definition) => definition?.text ?? []);
  return { lines: lines.slice(first, end), found, macros };
}

function argument({ parts }: Mark, index = 0): string {
  return parts.filter(({ isOptional }) => !isOptional)[index]?.text.trim() ?? "";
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

interface Open {
  environment: string;
  place: number;
  found: Found | undefined;
  isNumbered?: boolean;
}

class Numbering {
  readonly found: Found[] = [];
  readonly #counts = new Map<string, number>();
  /** For a counter, the one that resets it and comes first in its numbers. */
  readonly #parents = new Map([
    ["subsection", "section"],
    ["subsubsection", "subsection"],
  ]);
  readonly #theorems = new Map<string, { title: string; counter: string }>();
  readonly #open: Open[] = [];
  #section: Found | undefined;
  #isAppendix = false;

  constructor(marks: Placed[]) {
    if (marks.some(({ name }) => name === "chapter"))
      for (const counter of ["section", "equation"]) this.#parents.set(counter, "chapter");
    for (const mark of marks) this.#take(mark);
  }

  #take(mark: Placed): void {
    const inner = this.#open.at(-1);
    const row = this.#open.findLast(({ found }) => found?.kind === "equation");
    if (SECTIONS.includes(mark.name)) this.#startSection(mark);
    else if (mark.name === "begin") this.#begin(mark);
    else if (mark.name === "end" && inner?.environment === argument(mark))
      this.#end(inner, mark.place);
    else if (
      mark.name === "\\" &&
      inner &&
      inner === row &&
      EQUATION_ROWS.test(inner.environment.replace("*", ""))
    )
      this.#endRow(inner, mark.place);
    else if (mark.name === "label") this.#label(mark);
    else if (/^(nonumber|notag)$/.test(mark.name) && row) row.isNumbered = false;
    else if (mark.name === "tag" && row?.found) row.found.name = `Equation ${argument(mark)}`;
    else if (/^(number|counter)within$/.test(mark.name))
      this.#parents.set(argument(mark), argument(mark, 1));
    else if (mark.name === "newtheorem") this.#declareTheorem(mark);
    else if (mark.name === "appendix") {
      this.#isAppendix = true;
      this.#counts.set(this.#parents.get("section") ?? "section", 0);
    }
  }

  #step(counter: string): string {
    this.#counts.set(counter, (this.#counts.get(counter) ?? 0) + 1);
    this.#resetBelow(counter, new Set([counter]));
    return this.#number(counter, new Set());
  }

  #resetBelow(counter: string, seen: Set<string>): void {
    for (const [child, parent] of this.#parents) {
      if (parent !== counter || seen.has(child)) continue;
      this.#counts.set(child, 0);
      this.#resetBelow(child, seen.add(child));
    }
  }

  #number(counter: string, seen: Set<string>): string {
    const count = this.#counts.get(counter) ?? 0;
    const parent = this.#parents.get(counter);
    if (counter === "subequation")
      return this.#number("equation", seen) + String.fromCharCode(96 + count);
    if (parent && !seen.has(parent)) return `${this.#number(parent, seen.add(counter))}.${count}`;
    return this.#isAppendix && SECTIONS.includes(counter)
      ? String.fromCharCode(64 + count)
      : `${count}`;
  }

  #add(kind: Found["kind"], place: number, more: Partial<Found> = {}): Found {
    const found = { kind, labels: [], first: place, last: place, ...more };
    this.found.push(found);
    return found;
  }

  #startSection(mark: Placed): void {
    this.#section = this.#add("section", mark.place, {
      level: SECTIONS.indexOf(mark.name),
      title: tidySpaces(argument(mark).replace(/\\label\{.*?\}/g, "")),
      name: mark.isStarred ? undefined : `Section ${this.#step(mark.name)}`,
    });
  }

  #declareTheorem(mark: Placed): void {
    const [environment, shared] = [argument(mark), mark.parts[1]?.isOptional && mark.parts[1].text];
    const within = mark.parts[2]?.isOptional && mark.parts[2].text;
    this.#theorems.set(environment, {
      title: argument(mark, 1),
      counter: mark.isStarred ? "" : shared || environment,
    });
    if (within) this.#parents.set(environment, within);
  }

  #begin(mark: Placed): void {
    const environment = argument(mark);
    const plain = environment.replace("*", "");
    const open: Open = {
      environment,
      place: mark.place,
      found: undefined,
      isNumbered: plain === environment,
    };
    const declared = this.#theorems.get(environment);
    if (ONE_EQUATION.test(plain) || EQUATION_ROWS.test(plain))
      open.found = this.#add("equation", mark.place);
    else if (environment === "subequations") {
      open.found = this.#add("equation", mark.place, {
        name: `Equation ${this.#step("equation")}`,
      });
      this.#counts.set("subequation", 0);
    } else if (declared || THEOREMS.test(plain)) {
      const { title, counter } = declared ?? {
        title: plain,
        counter: open.isNumbered ? plain : "",
      };
      const name = counter ? `${title} ${this.#step(counter)}` : undefined;
      open.found = this.#add(THEOREMS.test(title) ? "theorem" : "other", mark.place, { name });
    }
    this.#open.push(open);
  }

  /** Rows with no number belong to the next that has one. */
  #endRow(open: Open, place: number, isLast = false): void {
    const { found } = open;
    if (!found) return;
    found.last = place;
    const isSub = this.#open.some(({ environment }) => environment === "subequations");
    if (open.isNumbered)
      found.name ??= `Equation ${this.#step(isSub ? "subequation" : "equation")}`;
    if (found.name && !isLast) open.found = this.#add("equation", place + 1);
    open.isNumbered = !open.environment.endsWith("*");
  }

  #end(open: Open, place: number): void {
    const { found } = open;
    if (found?.kind === "equation" && open.environment !== "subequations")
      this.#endRow(open, place, true);
    if (found) Object.assign(found, { first: Math.min(found.first, place), last: place });
    this.#open.pop();
  }

  /** Inside a table, a figure or the like, a label stands for that environment. */
  #label(mark: Placed): void {
    const inner = this.#open.findLast(
      ({ found, environment }) =>
        found || /^(table|figure|algorithm|deluxetable)/.test(environment),
    );
    if (inner) inner.found ??= this.#add("other", inner.place);
    const target = inner?.found ?? this.#section ?? this.#add("other", mark.place);
    target.labels.push(argument(mark));
  }
}
