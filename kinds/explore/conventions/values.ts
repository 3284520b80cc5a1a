/** What a new note says where its neighbours give a title, a number, a date or a status. */
import { readStatus } from "../notes/status.ts";
import { commonest, inMost, isMost } from "./majority.ts";
import type { Samples } from "./samples.ts";

export interface NewNote {
  path: string;
  /** A UUID, for a folder whose notes have ids. */
  id: string;
  number: number | undefined;
  /** These three are an agent's words. */
  title: string;
  summary: string;
  supersedes: string[];
  status: string;
  at: Date;
}

export interface Numbered {
  text: string;
  number: number | undefined;
}

/** Where a note's own number stood. It is followed by the number's width. */
const SLOT = "\0";

/** "ADR 007" in the seventh note becomes "ADR ", a slot and 3. Undefined if its number is not there. */
function shapeOf({ text, number }: Numbered): string | undefined {
  const own = new RegExp(String.raw`(?<!\d)(0*)${number}(?!\d)`);
  return own.test(text)
    ? text.replace(own, (all, zeros) => `${SLOT}${zeros ? all.length : 1}`)
    : undefined;
}

function fill(shape: string, number = 0): string {
  return shape.replace(new RegExp(`${SLOT}(\\d)`), (_, width) =>
    String(number).padStart(width, "0"),
  );
}

/** Undefined unless most examples differ only in their own numbers. */
export function renumbered(
  examples: readonly Numbered[],
  number: number | undefined,
): string | undefined {
  const shapes = examples.map(shapeOf);
  const shape = commonest(shapes);
  return shape && isMost(shapes, (each) => each === shape) ? fill(shape, number) : undefined;
}

/** What stands before a title, such as "12. ", "ADR-012: " or "Decision: ". */
export function titlePrefix(titles: readonly Numbered[], number: number | undefined): string {
  const start = new RegExp(String.raw`^\D{0,40}${SLOT}\d[\])]?[\s.:|–—-]*`);
  const shapes = titles.map((title) => start.exec(shapeOf(title) ?? "")?.[0] ?? "");
  if (isMost(shapes, Boolean)) return fill(commonest(shapes.filter(Boolean)) ?? "", number);
  const [words = ""] = inMost(titles.map(({ text }) => /^\D{1,40}?(?:: | - )/.exec(text) ?? []));
  return titles.length > 1 ? words : "";
}

/** The folder's own word for a decision in force. */
export function learnStatus({ notes, template }: Samples): string {
  const stated = notes.flatMap(({ outline }) => outline.whole.status ?? []);
  const words = stated
    .map(
      (status) =>
        /^(\p{Extended_Pictographic}\S*\s*)?\p{L}+/u.exec(
          status.replace(/^[\s\d"'*_`[:.-]+/, ""),
        )?.[0] ?? "",
    )
    .filter(
      (word) =>
        readStatus(word) === "approved" || /^(adopted|decided|agreed|ratified|final)$/i.test(word),
    );
  const offered = /\b(accepted|approved)\b/i.exec(template?.lines.join("\n") ?? "")?.[0];
  return (
    commonest(words) ??
    offered ??
    (isMost(stated, (status) => /^\P{L}*\p{Lu}/u.test(status)) ? "Accepted" : "accepted")
  );
}
