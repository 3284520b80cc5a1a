/** Sorts a problem's files into those that coders change, those that they see, and the hidden. */
import { posix } from "node:path";
import { LimitError } from "../errors.ts";
import { confine, type Files, filterFiles, matcher, tally } from "../files.ts";
import { PROBLEM_FILE } from "../kinds/optimize/problem.ts";
import { limits } from "../limits.ts";
import { inScope, type Scope } from "../scope.ts";
import { didYouMean } from "../text.ts";
import type { Commands } from "./entrypoints.ts";
import type { Gathered } from "./problem-files.ts";
import type { ProblemFile } from "./schemas.ts";
import type { Source } from "./source.ts";

export interface Roles {
  scope: Scope;
  candidate: Files;
  isVisible(path: string): boolean;
}

export function assignRoles(
  source: Source,
  file: ProblemFile,
  gathered: Gathered,
  commands: Commands,
): Roles {
  const { files, own, isOpen, data } = gathered;
  const paths = [...files.keys(), ...data.map(({ path }) => path)];
  const check = (
    key: "candidate" | "visible" | "hidden" | "protected",
    fallback: string[] = [],
  ): string[] => checkPatterns(source, key, file[key] ?? fallback, paths);
  const include = check("candidate", [isOpen ? "." : "candidate.py"]);
  const isListed = matcher(check("visible"));

  // Whatever else is said, the script that judges a candidate is no part of it.
  const scripts = commands.judging.flatMap(({ name, key, words }) => {
    const script = words.map((word) => confine(word) ?? "").find((word) => files.has(word));
    if (script && include.includes(script)) {
      if (words.slice(0, 2).some((word) => confine(word) === script)) {
        source.notice(key, `${script} is part of the candidate, so coders can rewrite this check.`);
      }
      return [];
    }
    return script && files.get(script)?.mode !== "folder" ? [{ name, script }] : [];
  });
  const sealed = scripts
    .filter(({ name }) => ["generate", "judge"].includes(name))
    .map(({ script }) => script);
  const hidden = [
    PROBLEM_FILE,
    ...check("hidden"),
    ...[...sealed, ...own].filter((path) => !isListed(path)),
  ];
  const links = [...filterFiles(files, (_, { mode }) => mode === "link").keys()];
  const fixed = [
    ...check("protected"),
    ...scripts.map(({ script }) => script),
    ...own,
    ...links,
    ...data.map(({ path }) => path),
  ];
  const ignores = [...filterFiles(files, (path) => posix.basename(path) === ".gitignore")];
  const scope: Scope = {
    include,
    exclude: [...new Set([...hidden, ...fixed])].filter(
      (pattern) => !(include.includes(pattern) && own.has(pattern)),
    ),
    ignores: ignores.map(([path, { bytes }]) => [path, bytes.toString()]),
  };

  const isCandidate = inScope(scope);
  const candidate = filterFiles(files, (path, { mode }) => isCandidate(path) && mode !== "folder");
  checkSize(source, candidate);
  const isHidden = matcher(hidden);
  return { scope, candidate, isVisible: (path) => !isHidden(path) && (isOpen || isListed(path)) };
}

function checkPatterns(source: Source, key: string, typed: string[], paths: string[]): string[] {
  return typed.map((written, index) => {
    const at = typed.length > 1 ? [key, index] : [key];
    const pattern = confine(written);
    if (pattern === undefined) {
      throw source.fault(at, `${written} leaves the problem. Name a path inside its folder.`);
    }
    if (pattern === PROBLEM_FILE && ["candidate", "visible"].includes(key)) {
      throw source.fault(at, `${PROBLEM_FILE} holds the held-out seeds, so coders never see it.`);
    }
    if (!paths.some(matcher([pattern]))) {
      throw source.fault(at, `the problem has no ${written}.${didYouMean(pattern, paths)}`);
    }
    return pattern;
  });
}

function checkSize(source: Source, candidate: Files): void {
  if (candidate.size === 0) throw source.fault(["candidate"], "leaves coders no file to change.");
  const count = tally(limits.candidate);
  try {
    for (const [path, { bytes }] of candidate) count(path, bytes.length);
  } catch (error) {
    if (!(error instanceof LimitError)) throw error;
    throw source.fault(["candidate"], `${error.message}. Name only what coders should edit.`);
  }
}
