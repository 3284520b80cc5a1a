/** Entrypoints: split as a shell would split them, filled in word by word, and run with no shell. */
import { split } from "shlex";
import { errorMessage } from "../base/errors.ts";
import { placeholdersIn } from "../base/template.ts";
import { didYouMean } from "../base/text.ts";
import type { Key, Source } from "./source.ts";

const SHELL_SYNTAX = /^(&&|\|\|?|;|[12]?>>?|<|2>&1)$/;

/** With no placeholders `allowed`, braces are plain text. */
export function parseCommand(
  source: Source,
  key: Key,
  line: string,
  allowed: string[] = [],
): string[] {
  let words: string[];
  try {
    words = split(line);
  } catch (error) {
    throw source.fault(key, `${errorMessage(error)}. Close the quote, or escape it.`);
  }
  if (!words[0]) throw source.fault(key, "names no program. Start it with one.");
  if (words.some((word) => word.includes("\0")))
    throw source.fault(key, "holds a NUL character, which no program can be given. Remove it.");
  for (const name of allowed.length > 0 ? words.flatMap(placeholdersIn) : []) {
    if (allowed.includes(name)) continue;
    const choices = allowed.map((choice) => `{${choice}}`);
    const fix = didYouMean(`{${name}}`, choices) || " Write {{ and }} for literal braces.";
    throw source.fault(key, `{${name}} is not one of ${choices.join(", ")}.${fix}`);
  }
  if (/^\w+=/.test(words[0] ?? "")) {
    throw source.fault(key, `commands run with no shell. Start this one with: env ${words[0]}`);
  }
  const operator = words.find((word) => SHELL_SYNTAX.test(word));
  if (operator) {
    const fix = "Wrap the command in sh -c '...' if you meant it for a shell.";
    source.notice(key, `commands run with no shell, so ${operator} is a plain argument. ${fix}`);
  }
  return words;
}
