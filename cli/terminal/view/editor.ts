/** One line of input, with a shell's editing keys. */
import { printable } from "../../../shared/base/text.ts";
import { graphemes } from "./cells.ts";

/** The text on each side of the cursor. */
export interface Draft {
  before: string;
  after: string;
}

export const BLANK: Draft = { before: "", after: "" };

export function draftText({ before, after }: Draft): string {
  return before + after;
}

/** A pasted line break becomes a space, so that a paste never sends itself. */
export function insert({ before, after }: Draft, text: string): Draft {
  return { before: before + printable(text.replace(/[\r\n\t]+/g, " ")), after };
}

export function edit(draft: Draft, key: string): Draft {
  const { before, after } = draft;
  const last = graphemes(before).at(-1) ?? "";
  const next = graphemes(after)[0] ?? "";
  const shorter = before.slice(0, before.length - last.length);
  switch (key) {
    case "left":
    case "ctrl-b":
      return { before: shorter, after: last + after };
    case "right":
    case "ctrl-f":
      return { before: before + next, after: after.slice(next.length) };
    case "home":
    case "ctrl-a":
      return { before: "", after: before + after };
    case "end":
    case "ctrl-e":
      return { before: before + after, after: "" };
    case "backspace":
      return { before: shorter, after };
    case "delete":
    case "ctrl-d":
      return { before, after: after.slice(next.length) };
    case "ctrl-w":
      return { before: before.slice(0, before.trimEnd().lastIndexOf(" ") + 1), after };
    case "ctrl-u":
      return { before: "", after };
    case "ctrl-k":
      return { before, after: "" };
    default:
      return draft;
  }
}
