/** Finds the program that coders improve in a peer's folder. */
import { existsSync, globSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { confine } from "../../../../shared/base/files.ts";
import { didYouMean, listed } from "../../../../shared/base/text.ts";
import { folderFault, type Options } from "./peer.ts";

/** The peers take the program's path as an argument, so its name is only a habit. */
const OTHER_NAMES = [
  /^(initial|init|seed)_program(\.\w+|\/)$/,
  /^(initial|init|seed)(_\w+)?\.(?!(ya?ml|json|md|log|png)$)\w+$/,
];

/** The entries with the most usual name that any of them has. */
export function findPrograms(usual: string, names: string[]): string[] {
  const patterns = [new RegExp(`^${usual}\\.\\w+$`), ...OTHER_NAMES];
  const matches = patterns.map((pattern) => names.filter((name) => pattern.test(name)));
  return (matches.find((found) => found.length > 0) ?? []).map((name) => name.replace(/\/$/, ""));
}

export function chooseProgram(
  folder: string,
  usual: string,
  names: string[],
  { program, evaluator }: Options & { evaluator: string },
): string {
  const [named, ...more] = namedPrograms(folder, names, program) ?? [];
  if (more.length > 0)
    throw folderFault(folder, "the evaluator takes one program. Name one as peer.program.");
  if (named === evaluator || named === ".")
    throw folderFault(folder, `peer.program would let coders rewrite ${evaluator}. Name another.`);
  if (named) return named;

  const found = findPrograms(usual, names);
  const python = found.filter((name) => name.endsWith(".py"));
  const [chosen, ...rivals] = python.length > 0 ? python : found;
  if (chosen && rivals.length === 0) return chosen;
  const cause = chosen
    ? `${found.join(" and ")} could each be the program to improve`
    : `there is ${evaluator}, but no ${usual}.<ext> for it to score`;
  const fix = `Name the program in a run file, as peer: {program: ${chosen ?? "PATH"}}.`;
  throw folderFault(folder, `${cause}. ${fix}`);
}

/** The paths that `peer.program` gives, each of which must be in the folder. */
export function namedPrograms(
  folder: string,
  names: string[],
  written: string[] | undefined,
): string[] | undefined {
  if (!written?.length) return undefined;
  return written.map((given) => {
    const path = confine(given);
    if (path && existsSync(join(folder, path))) return path;
    const fix = didYouMean(given, names) || ` Give a path inside it, which has ${listed(names)}.`;
    throw folderFault(folder, `peer.program names ${given}, which is not in this folder.${fix}`);
  });
}

/**
 * The peers evolve one file. So a program that is a folder comes with a launch script, which writes
 * the folder out as one text for the evaluator to take apart. The script is searched and never run.
 */
export function choosePacker(
  folder: string,
  program: string,
  names: string[],
  wanted: string | undefined,
): string | undefined {
  const read = (path: string): string =>
    statSync(join(folder, path), { throwIfNoEntry: false })?.isFile()
      ? readFileSync(join(folder, path), "utf8")
      : "";
  const defines = (path: string, name: string): boolean =>
    new RegExp(`^def ${name}\\(`, "m").test(read(path));
  if (wanted !== undefined) {
    const [, file = "", name = ""] = /^(.+):(\w+)$/.exec(wanted) ?? [];
    if (confine(file) && defines(file, name)) return wanted;
    throw folderFault(folder, `peer.pack: found no "def ${name}" in ${file}. Check both names.`);
  }
  if (!statSync(join(folder, program)).isDirectory()) return undefined;
  const scripts = names.filter((name) => name.endsWith(".py")).map(read);
  const name = [...scripts.join("\n").matchAll(/\.write(?:_text)?\((\w+)\((.*)/g)].find(
    ([, , rest]) => rest?.includes(program),
  )?.[1];
  if (!name) return undefined;
  // A function in the candidate could be rewritten by coders, so it is never taken unasked.
  const modules = globSync(["*.py", "*/*.py"], { cwd: folder })
    .filter((path) => !path.startsWith(`${program}/`))
    .toSorted();
  const file = modules.find((path) => defines(path, name));
  return file && `${file}:${name}`;
}
