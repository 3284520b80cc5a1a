/** Writes a design's words in the markup and the phrases of its folder. */
import { code, paragraph } from "../../../shared/document/blocks.ts";
import { writeBlocks, writeLink } from "../conventions/markup.ts";
import { stemOf } from "../notes/names.ts";
import { detectFormat, type Note } from "../notes/note.ts";
import type { Evidence, Proposal } from "../schemas/records.ts";
import { findNote } from "../state/citations.ts";
import type { Conventions } from "../state/conventions.ts";
import type { Design, Node, Run } from "../state/state.ts";
import { inSentence, sentence, toBlocks, toLine } from "./prose.ts";

export interface Subject {
  run: Run;
  design: Design;
  node: Node;
  proposal: Proposal;
  conventions: Conventions;
  /** Where the note goes, and the paths of the files that go with it. */
  path: string;
  workPaths: string[];
}

export class Pen {
  readonly #subject: Subject;
  /** The text of the folder's notes and template, which shows the phrases that they use. */
  readonly #samples: string;

  constructor(subject: Subject) {
    const { notes, template } = subject.conventions.samples;
    this.#subject = subject;
    this.#samples = [template, ...notes].flatMap((sample) => sample?.lines ?? []).join("\n");
  }

  uses(phrase: string): boolean {
    return this.#samples.includes(phrase);
  }

  line(text: string): string {
    return writeBlocks(this.#subject.conventions.markup, [paragraph(...toLine(text))]);
  }

  code(text: string): string {
    return writeBlocks(this.#subject.conventions.markup, [paragraph(code(text))]);
  }

  prose(text: string): string {
    return writeBlocks(this.#subject.conventions.markup, toBlocks(text));
  }

  /** A sentence that goes on from `start`. */
  after(start: string, text: string): string {
    return this.line(
      `${start} ${sentence(inSentence(text, this.#samples + JSON.stringify(this.#subject.proposal)))}`,
    );
  }

  /** With MADR's "Good, because" where the folder has it. */
  argument(side: "Good" | "Bad", text: string): string {
    return this.uses(`${side}, because`)
      ? this.after(`${side}, because`, text)
      : this.line(sentence(text));
  }

  list(items: (string | false | undefined)[], lead?: string | false): string | false {
    const lines = items.flatMap((item) =>
      item ? `${this.#subject.conventions.markup.bullet} ${item}` : [],
    );
    return lines.length > 0 && `${lead ? `${lead}\n\n` : ""}${lines.join("\n")}`;
  }

  link({ id, path, title, from }: Note): string {
    const { conventions, run, path: own } = this.#subject;
    const hasId =
      detectFormat(path) === "org" &&
      !path.startsWith(id) &&
      !id.startsWith(path) &&
      !/[[\]]/.test(id);
    const isAmbiguous = run.problem.notes.some(
      (other) => other.path !== path && stemOf(other.path) === stemOf(path),
    );
    const style =
      conventions.markup.links === "name" && isAmbiguous && from === 1
        ? "path"
        : conventions.markup.links;
    return writeLink(own, { path, id: hasId ? id : undefined, label: title }, style);
  }

  evidence(side: "Good" | "Bad", { claim, source, quote = "" }: Evidence): string {
    if (!source) return `${this.argument(side, claim)} This is an inference.`;
    const note = findNote(this.#subject.run.problem, source);
    return `${this.argument(side, claim)} ${note ? this.link(note) : this.code(source)} says: ${this.line(`"${quote}"`)}`;
  }
}
