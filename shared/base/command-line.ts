/** A command as a line for a shell, and the paths that it names. */

import { quote } from "shlex";
import { confine } from "./files.ts";

/** Whatever in a command's word could be a path inside the project. */
export function pathsIn(word: string): string[] {
  return [word, ...word.split(/[\s'"=:;&|<>()]+/)].flatMap((part) => (part && confine(part)) || []);
}

/** The words as a person would type them. */
export function toLine(words: readonly string[]): string {
  const [program, flag, script] = words;
  const isShell = words.length === 3 && /^(ba)?sh$/.test(program ?? "") && flag === "-c";
  return isShell && script ? script : words.map(quote).join(" ");
}
