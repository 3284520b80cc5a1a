import { stripVTControlCharacters } from "node:util";
import { distance } from "fastest-levenshtein";

/** UTF-8 as text. A byte order mark or CRLF gives the same result as a clean file. */
export function decodeText(bytes: Uint8Array | undefined): string {
  return new TextDecoder().decode(bytes).replace(/\r\n?/g, "\n");
}

export function keepStart(text: string, chars: number): string {
  if (text.length <= chars) return text;
  return `${text.slice(0, chars).toWellFormed()}\n[${text.length - chars} more characters cut]`;
}

export function keepEnd(text: string, chars: number): string {
  if (text.length <= chars) return text;
  return `[${text.length - chars} earlier characters cut]\n${text.slice(-chars).toWellFormed()}`;
}

/** Fences text for a prompt so that nothing inside it can close the fence. */
export function fenced(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}\n${text.replace(/\n$/, "")}\n${fence}`;
}

/** Text that cannot move the cursor or recolour a terminal. */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, "");
}

/** The first few items, and a count of the rest. */
export function listed(items: readonly string[], most = 12): string {
  const more = items.length > most ? ` and ${items.length - most} more` : "";
  return items.slice(0, most).join(", ") + more;
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** ` Did you mean "x"?` for the nearest choice, or nothing when none is near. */
export function didYouMean(typed: string, choices: Iterable<string>): string {
  const word = typed.toLowerCase();
  const [best] = [...choices]
    .map((choice) => ({ choice, apart: distance(word, choice.toLowerCase()) }))
    .filter(({ choice, apart }) => {
      const isStem = word.length > 2 && (choice.startsWith(word) || word.startsWith(choice));
      return isStem || apart <= Math.max(2, word.length / 3);
    })
    .toSorted((a, b) => a.apart - b.apart);
  return best ? ` Did you mean "${best.choice}"?` : "";
}

export type Section = [title: string, body: string | undefined];

/** Markdown, without the sections that have nothing to say. */
export function sections(all: Section[]): string {
  return all.flatMap(([title, body]) => (body ? [`# ${title}\n${body}`] : [])).join("\n\n");
}

/** An agent's words as one line of bounded length, so that they cannot pass for a list of several. */
export function oneLine(text: string, chars: number): string {
  const line = printable(text).replace(/\s+/g, " ").trim();
  return line.length > chars ? `${line.slice(0, chars - 1).toWellFormed()}…` : line;
}

/** "Loop unrolling" and "loop_unrolling" are the same. */
export function comparisonKey(words: string): string {
  return (words.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [words]).join(" ");
}
