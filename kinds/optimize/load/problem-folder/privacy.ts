/** Decides which of a problem's files stay on this machine, and which stay out of coders' view. */
import { confine, type File, type Files, matcher } from "../../../../shared/base/files.ts";
import { isReserved } from "../../../../shared/base/scope.ts";
import { isSource } from "../../../../shared/base/source-files.ts";
import { isSample, type Secret, secretIn } from "../../../../shared/secrets/find.ts";
import { hasSecretName, hintsAtSecret } from "../../../../shared/secrets/names.ts";
import { PROBLEM_FILE } from "../../schemas/problem.ts";
import type { ProblemFile } from "./schema.ts";

export interface Screened {
  /** What may be frozen. */
  files: Files;
  /** Left out for what they hold. */
  secrets: Map<string, Secret>;
  /** Left out for a name such as `api-token.txt`, since git does not track them either. */
  suspect: string[];
  /** Hold a secret or are suspect, and were taken only because `include` lists them. */
  includedSecrets: string[];
  /** Untracked, and neither source nor named. The checks get them, and coders do not. */
  unshared: string[];
}

/** A file with a secret's name is among `found` only if the user asked for it. */
export function screenFiles(
  found: Files,
  problem: ProblemFile,
  isUntracked: (path: string) => boolean,
): Screened {
  const normal = (patterns: string[] = []): string[] =>
    patterns.flatMap((pattern) => confine(pattern) ?? []);
  const candidate = normal(problem.candidate);
  const isIncluded = matcher(normal(problem.include));
  const isHidden = matcher(normal(problem.hidden));
  const isShown = matcher([
    ...normal(problem.visible).filter((pattern) => pattern !== "."),
    ...candidate.filter((pattern) => /\*\.\w+$/.test(pattern)),
  ]);
  // A folder under these keys says what coders may change, and not that all in it is fit to share.
  const outright = new Set([...candidate, ...normal(problem.protected)]);

  const files = new Map<string, File>();
  const screened: Screened = {
    files,
    secrets: new Map(),
    suspect: [],
    includedSecrets: [],
    unshared: [],
  };
  for (const [path, file] of found) {
    const hasContent = file.mode !== "folder" && file.mode !== "link";
    const isStray = hasContent && isUntracked(path) && !isSource(path);
    const isUnnamed =
      isStray && ![isIncluded, isHidden, isShown].some((is) => is(path)) && !outright.has(path);
    const isRead = path !== PROBLEM_FILE && !isReserved(path) && !hasSecretName(path);
    const secret = isRead && secretIn(path, file.bytes, { isSample: !isStray && isSample(path) });
    if (secret && !isIncluded(path)) screened.secrets.set(path, secret);
    else if (isUnnamed && hintsAtSecret(path)) screened.suspect.push(path);
    else {
      files.set(path, file);
      const isSuspect = isStray && hintsAtSecret(path) && isIncluded(path) && !isShown(path);
      if ((secret || isSuspect) && !candidate.includes(path)) screened.includedSecrets.push(path);
      if (isUnnamed && path !== PROBLEM_FILE) screened.unshared.push(path);
    }
  }
  return screened;
}

/** As paths are spelled here, so that `keys/` hides what it takes in, as `keys` does. */
export function includePatterns({ include = [] }: ProblemFile): string[] {
  return include.flatMap((pattern) => confine(pattern) ?? []);
}
