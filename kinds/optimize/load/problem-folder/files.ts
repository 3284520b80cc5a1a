/** Gathers a problem's files: its own folder's, and a repository's if it has one. */
import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import {
  listFiles,
  listTracked,
  listUncommitted,
  readCheckout,
  readCommit,
  resolveCommit,
} from "../../../../shared/base/checkout.ts";
import { errorMessage, InputError } from "../../../../shared/base/errors.ts";
import { confine, type Files, matcher, parentFolders } from "../../../../shared/base/files.ts";
import { ignoredBy, isReserved } from "../../../../shared/base/scope.ts";
import { listed } from "../../../../shared/base/text.ts";
import type { Source } from "../../../../shared/config/source.ts";
import type { Secret } from "../../../../shared/secrets/find.ts";
import { hasSecretName } from "../../../../shared/secrets/names.ts";
import { PROBLEM_FILE, type Problem } from "../../schemas/problem.ts";
import { type Screened, screenFiles } from "./privacy.ts";
import type { ProblemFile } from "./schema.ts";
import { type Choice, readProblemFolder } from "./walk.ts";

export interface Gathered {
  files: Files;
  /** The paths that came from the problem's folder, where the repository is elsewhere. */
  own: Set<string>;
  /** Ignored or secret, and taken only because `include` lists them. */
  included: { path: string; isSecret: boolean }[];
  /** Left out for their name, or for the line that is given. */
  secrets: Map<string, Secret | undefined>;
  /** Untracked, and neither source nor named, so hidden. */
  unshared: string[];
  /** Whether files are visible unless hidden, rather than hidden unless visible. */
  isOpen: boolean;
  repository: Problem["repository"];
  data: { path: string; source: string }[];
}

export const TO_INCLUDE = `If a check needs such a file, list it under "include" in ${PROBLEM_FILE}.`;
const LITTER = /(^|\/)(__pycache__\/|\.DS_Store$)/;

export function gatherFiles(source: Source, file: ProblemFile, folder: string): Gathered {
  const root = realpathSync(repositoryFolder(source, file, folder));
  const inner = relative(root, realpathSync(folder));
  const data = readDataMounts(source, file, [root, folder]);
  const named = [
    ...(file.include ?? []),
    ...[...(file.candidate ?? []), ...(file.visible ?? [])].filter(isFileIn(root)),
  ];
  const patterns = named.flatMap((pattern) => confine(pattern) ?? []);
  const isListed = matcher(patterns);
  const leadsToListed = new Set(patterns.flatMap(parentFolders).map((parent) => `${parent}/`));
  const isData = matcher(data.map(({ path }) => path));

  const isIncluded = matcher(includePatterns(file));
  const leftOut: string[] = [];
  const misnamed: string[] = [];
  const included: Gathered["included"] = [];
  const wants = (isTracked: (path: string) => boolean, skip = ""): Choice => ({
    isFollowed: (path) => patterns.includes(path),
    isWanted(path) {
      const bare = path.replace(/\/$/, "");
      if (isReserved(path) || LITTER.test(path) || isData(bare) || bare === skip) return false;
      // Node and git both give this character for the bytes of a name that is not UTF-8.
      if (path.includes("\uFFFD")) {
        misnamed.push(path);
        return false;
      }
      const isSecret = hasSecretName(path);
      if (isTracked(path) && !isSecret) return true;
      if (isIncluded(bare) && bare === path) included.push({ path, isSecret });
      if (isListed(bare) || leadsToListed.has(path)) return true;
      if (!ignoresItself(join(root, path))) leftOut.push(path);
      return false;
    },
  });

  const isGit = file.repository !== undefined || existsSync(join(folder, ".git"));
  const { files, repository } = isGit
    ? readRepository(source, file, root, (isTracked) => wants(isTracked, inner))
    : { files: readProblemFolder(root, wants(notIgnoredIn(root))), repository: undefined };
  const own =
    inner === ""
      ? new Map()
      : readProblemFolder(folder, wants(notIgnoredIn(folder), relative(folder, root)));
  const isUntracked = file.repository?.commit ? () => false : untrackedIn(root, isGit);
  const screened = screenFiles(
    new Map([...files, ...own]),
    file,
    (path) => !own.has(path) && isUntracked(path),
  );
  const { secrets, suspect, includedSecrets, unshared } = screened;
  const uncommitted = (repository?.uncommitted ?? []).filter(
    (path) => screened.files.has(path) || !files.has(path),
  );
  if (uncommitted.length > 0)
    source.notice(["repository"], `includes the uncommitted changes to: ${listed(uncommitted)}`);
  noticeLeftOut(source, [...leftOut, ...suspect], misnamed, secrets);
  return {
    files: screened.files,
    own: new Set(own.keys().filter((path) => screened.files.has(path))),
    included: [...included, ...includedSecrets.map((path) => ({ path, isSecret: true }))],
    secrets: new Map([
      ...[...leftOut.filter(hasSecretName), ...suspect].map((path) => [path, undefined] as const),
      ...secrets,
    ]),
    unshared,
    isOpen: isGit || (file.hidden !== undefined && file.visible === undefined),
    repository: repository && { ...repository, uncommitted },
    data,
  };
}

/** As paths are spelled here, so that `keys/` hides what it takes in, as `keys` does. */
function includePatterns({ include = [] }: ProblemFile): string[] {
  return include.flatMap((pattern) => confine(pattern) ?? []);
}

/** A plain folder counts as part of the repository around it only if that tracks something in it. */
function untrackedIn(root: string, isGit: boolean): (path: string) => boolean {
  const tracked = new Set(listTracked(root));
  return (path) => (isGit || tracked.size > 0) && !tracked.has(path);
}

function noticeLeftOut(
  source: Source,
  byName: string[],
  misnamed: string[],
  secrets: Screened["secrets"],
): void {
  const secretsFirst = byName.toSorted((a, b) => +hasSecretName(b) - +hasSecretName(a));
  const lines = [...secrets].map(([path, { line }]) => `${path}:${line}`);
  if (byName.length > 0)
    source.notice([], `left out as ignored or secret: ${listed(secretsFirst)}. ${TO_INCLUDE}`);
  if (lines.length > 0)
    source.notice([], `left out for what looks like a secret: ${listed(lines)}. ${TO_INCLUDE}`);
  if (misnamed.length > 0)
    source.notice([], `left out, since their names are not UTF-8: ${listed(misnamed)}`);
}

function repositoryFolder(source: Source, { repository }: ProblemFile, folder: string): string {
  const root = resolve(folder, repository?.path ?? ".");
  if (statSync(root, { throwIfNoEntry: false })?.isDirectory()) return root;
  throw source.fault(
    ["repository"],
    `found no folder at ${root}. Give the path of a local checkout, from ${PROBLEM_FILE}.`,
  );
}

function readRepository(
  source: Source,
  file: ProblemFile,
  root: string,
  wants: (isTracked: (path: string) => boolean) => Choice,
): Pick<Gathered, "files" | "repository"> {
  const key = ["repository"];
  try {
    const checkout = readCheckout(root);
    const name = file.repository?.commit;
    const commit = resolveCommit(root, name ?? "HEAD");
    if (name && !commit)
      throw source.fault([...key, "commit"], `the repository has no commit "${name}".`);

    const uncommitted = listUncommitted(root, checkout);
    if (name && commit) {
      if (uncommitted.length > 0)
        source.notice(
          key,
          `takes ${name}, and so none of the uncommitted changes to: ${listed(uncommitted)}`,
        );
      const files = readCommit(root, commit, wants(() => true).isWanted);
      // The run's own description, and anything that `include` lists, need not be in the commit.
      const isNamed = matcher([PROBLEM_FILE, ...includePatterns(file)]);
      const untracked = wants((path) => path === PROBLEM_FILE);
      const leadsThere = (path: string): boolean =>
        includePatterns(file).some((pattern) => pattern.startsWith(path));
      const isWanted = (path: string): boolean =>
        (isNamed(path.replace(/\/$/, "")) || leadsThere(path)) &&
        (path === PROBLEM_FILE || !files.has(path)) &&
        untracked.isWanted(path);
      const own = readProblemFolder(root, { isWanted, allowsAnyLink: true });
      return {
        files: new Map([...files, ...own]),
        repository: { ...checkout, commit, uncommitted: [] },
      };
    }
    const tracked = new Set(
      listFiles(root).flatMap((path) => [
        path,
        `${path}/`,
        ...parentFolders(path).map((parent) => `${parent}/`),
      ]),
    );
    const files = readProblemFolder(root, {
      ...wants((path) => tracked.has(path) || path === PROBLEM_FILE),
      allowsAnyLink: true,
    });
    const taken = uncommitted.filter((path) => files.has(path) || !existsSync(join(root, path)));
    return { files, repository: commit ? { ...checkout, commit, uncommitted: taken } : undefined };
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw source.fault(
      key,
      `${errorMessage(error)}. For a plain folder, remove this key and use "hidden".`,
    );
  }
}

function notIgnoredIn(folder: string): (path: string) => boolean {
  const path = join(folder, ".gitignore");
  const isIgnored = ignoredBy(existsSync(path) ? [[".gitignore", readFileSync(path, "utf8")]] : []);
  return (found) => found === PROBLEM_FILE || !isIgnored(found);
}

/** As a tool's own folder does: Pawl's runs, or pytest's cache. Nobody misses one. */
function ignoresItself(folder: string): boolean {
  const path = join(folder, ".gitignore");
  return existsSync(path) && statSync(path).isFile() && /^\*$/m.test(readFileSync(path, "utf8"));
}

/** To name a file outright is to list it. A folder or a glob lists nothing that would be left out. */
function isFileIn(root: string): (pattern: string) => boolean {
  return (pattern) => statSync(join(root, pattern), { throwIfNoEntry: false })?.isFile() ?? false;
}

function readDataMounts(source: Source, file: ProblemFile, folders: string[]): Gathered["data"] {
  return (file.data ?? []).map((written, index) => {
    const path = confine(written);
    const found =
      path &&
      path !== "." &&
      folders.map((folder) => join(folder, path)).find((each) => existsSync(each));
    if (path && found) return { path, source: realpathSync(found) };
    const fix = "Name a file or folder inside it; a link there may lead anywhere.";
    throw source.fault(["data", index], `the problem has no ${written}. ${fix}`);
  });
}
