/** Numbers a document's sections, equations and theorems, as LaTeX's standard classes do. */
import { tidySpaces } from "../../claims/source-text.ts";
import { argument, type Mark } from "./latex-marks.ts";
import type { Found } from "./lines.ts";

export type Placed = Mark & { place: number };

const SECTIONS = ["chapter", "section", "subsection", "subsubsection"];
const ONE_EQUATION = /^(equation|multline)$/;
const EQUATION_ROWS = /^(align|alignat|flalign|gather|eqnarray)$/;
const THEOREMS =
  /^(theorem|thm|lemma|lem|proposition|prop|corollary|cor|claim|conjecture|identity)$/i;

export function isEquation(environment: string): boolean {
  return [ONE_EQUATION, EQUATION_ROWS].some((names) => names.test(environment.replace("*", "")));
}

interface Open {
  environment: string;
  place: number;
  found: Found | undefined;
  isNumbered?: boolean;
}

export class Numbering {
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
    if (isEquation(environment)) open.found = this.#add("equation", mark.place);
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
