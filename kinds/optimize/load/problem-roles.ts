/** Sorts a problem's files into those that coders change, those that they see, and the hidden. */
import { posix } from "node:path";
import { LimitError } from "../../../shared/base/errors.ts";
import {
  confine,
  type Files,
  filterFiles,
  matcher,
  parentFolders,
  tally,
} from "../../../shared/base/files.ts";
import { limits } from "../../../shared/base/limits.ts";
import { inScope, type Scope } from "../../../shared/base/scope.ts";
import { didYouMean, listed } from "../../../shared/base/text.ts";
import type { Key, Source } from "../../../shared/config/source.ts";
import { describeSecret } from "../../../shared/secrets/find.ts";
import { PROBLEM_FILE } from "../schemas/problem.ts";
import type { Commands } from "./entrypoints.ts";
import { type Gathered, TO_INCLUDE } from "./problem-folder/files.ts";
import type { ProblemFile } from "./problem-folder/schema.ts";

export interface Roles {
  scope: Scope;
  candidate: Files;
  /** Where the set-up's output is hidden. */
  hidden: string[];
  isVisible(path: string): boolean;
}

/** Tests, benchmarks, and the files that tell a test runner or a build tool what to run. */
const HARNESS = [
  "**/test **/tests **/spec **/__tests__ **/bench **/benches **/benchmark **/benchmarks",
  "**/conftest.py **/test_*.py **/*_test.py **/*_test.go **/*.test.* **/*.spec.*",
  "Makefile makefile GNUmakefile CMakeLists.txt justfile Cargo.toml .cargo package.json *.config.*",
  "pom.xml build.gradle* settings.gradle* gradlew",
  ".mocharc* pytest.ini .pytest.ini pytest.toml tox.ini setup.cfg pyproject.toml sitecustomize.py",
].flatMap((line) => line.split(" "));

export function assignRoles(
  source: Source,
  file: ProblemFile,
  gathered: Gathered,
  commands: Commands,
): Roles {
  const { files, own, included, secrets, unshared, isOpen, data, submodules } = gathered;
  const paths = [...files.keys(), ...data.map(({ path }) => path)];
  const check = (
    key: "candidate" | "visible" | "hidden" | "protected",
    fallback: string[] = [],
  ): string[] =>
    checkPatterns(
      source,
      key,
      file[key] ?? fallback,
      key === "hidden" && commands.entrypoints.setup ? undefined : [...paths, ...secrets.keys()],
    );
  const include = check("candidate", [isOpen ? "." : "candidate.py"]);
  const listedVisible = check("visible");
  const isListed = matcher(listedVisible);
  refuseSecrets(source, secrets, [
    { key: ["candidate"], words: include },
    { key: ["visible"], words: listedVisible },
    ...commands.all,
  ]);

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
    ...unshared,
    ...[
      ...sealed,
      ...own,
      ...included.flatMap(({ path, isSecret }) => (isSecret ? [path] : [])),
    ].filter((path) => !isListed(path)),
  ];
  const links = [...filterFiles(files, (_, { mode }) => mode === "link").keys()];
  const fixed = [
    ...check("protected"),
    ...scripts.map(({ script }) => script),
    ...own,
    ...links,
    // A change there could not be exported as a commit of this repository's.
    ...submodules.filter((folder) => !include.some(matcher([folder]))),
    // A coder's new file must not take the place of one that was left out.
    ...secrets.keys().map((path) => path.replace(/\/$/, "")),
    ...included.map(({ path }) => path),
    ...findHarness(source, include, commands, paths),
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
  const isWithheld = isOpen ? () => true : matcher([...include, ...listedVisible]);
  const withheld = unshared.filter(isWithheld);
  const unseen = `hidden from coders, since git does not track them: ${listed(withheld)}. To show one, "git add" it or name it`;
  if (withheld.length > 0) source.notice([], unseen);
  if (candidate.size === 0)
    throw source.fault(
      ["candidate"],
      `leaves coders no file to change.${withheld.length > 0 ? ` Some are ${unseen}.` : ""}`,
    );
  checkSize(source, candidate);
  const isHidden = matcher(hidden);
  const isVisible = (path: string): boolean => !isHidden(path) && (isOpen || isListed(path));
  // A folder with nothing in it for coders is hidden whole, with whatever the set-up adds to it.
  const shown = new Set(
    paths.filter((path) => candidate.has(path) || isVisible(path)).flatMap(parentFolders),
  );
  const closed = paths.flatMap(parentFolders).filter((folder) => !shown.has(folder));
  return { scope, candidate, isVisible, hidden: [...new Set([...hidden, ...closed])] };
}

/** A file that is named outright cannot be left out with a mere notice. */
function refuseSecrets(
  source: Source,
  secrets: Gathered["secrets"],
  uses: { key: Key; words: string[] }[],
): void {
  for (const { key, words } of uses) {
    const path = words.map((word) => confine(word) ?? "").find((word) => secrets.has(word));
    if (path === undefined) continue;
    const secret = secrets.get(path);
    const cause = secret ? describeSecret(path, secret) : `${path} may hold a secret`;
    throw source.fault(key, `${cause}. ${TO_INCLUDE}`);
  }
}

/** Where everything is the candidate, the usual parts of a check still are not, unless it names them. */
function findHarness(
  source: Source,
  include: string[],
  { judging, entrypoints }: Commands,
  paths: string[],
): string[] {
  if (!include.includes(".") || entrypoints.solve) return [];
  // `python -m pytest` would run a pytest.py from the working directory.
  const modules = judging.flatMap(({ words }) =>
    words.filter((_, index) => words[index - 1] === "-m"),
  );
  const patterns = [
    ...HARNESS,
    ...modules.flatMap((name) => [`${name}.py`, `${name}/__main__.py`]),
  ].filter((pattern) => !include.some((named) => named !== "." && matcher([pattern])(named)));
  const isHarness = matcher(patterns);
  const found = new Set(
    paths.flatMap((path) => [...parentFolders(path), path].find(isHarness) ?? []),
  );
  if (found.size > 0)
    source.notice(
      [],
      `read-only, as parts of the check: ${listed([...found])}. To free one: candidate: [., NAME]`,
    );
  return patterns;
}

/** Without `paths`, a pattern need match nothing yet. */
function checkPatterns(
  source: Source,
  key: string,
  typed: string[],
  paths: string[] | undefined,
): string[] {
  return typed.map((written, index) => {
    const at = typed.length > 1 ? [key, index] : [key];
    const pattern = confine(written);
    if (pattern === undefined) {
      throw source.fault(at, `${written} leaves the problem. Name a path inside its folder.`);
    }
    if (pattern === PROBLEM_FILE && ["candidate", "visible"].includes(key)) {
      throw source.fault(at, `${PROBLEM_FILE} holds the held-out seeds, so coders never see it.`);
    }
    if (paths && !paths.some(matcher([pattern]))) {
      throw source.fault(at, `the problem has no ${written}.${didYouMean(pattern, paths)}`);
    }
    return pattern;
  });
}

function checkSize(source: Source, candidate: Files): void {
  const count = tally(limits.candidate);
  try {
    for (const [path, { bytes }] of candidate) count(path, bytes.length);
  } catch (error) {
    if (!(error instanceof LimitError)) throw error;
    throw source.fault(["candidate"], `${error.message}. Name only what coders should edit.`);
  }
}
