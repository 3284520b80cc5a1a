/** The files that git ignores, which a failing command turns out to need. */

import { existsSync, globSync, lstatSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { isInRepository, userGit } from "../../shared/base/checkout.ts";
import { confine, matcher } from "../../shared/base/files.ts";
import { limits } from "../../shared/base/limits.ts";
import { isCode } from "../../shared/base/source-files.ts";
import { holdsSecret } from "../../shared/secrets/find.ts";
import { hasSecretName, hintsAtSecret } from "../../shared/secrets/names.ts";

const MISSING =
  /no such file|not found|cannot find|can't open|could not|does not exist|ENOENT|no module named|cannot import|missing/i;
const MADE_BY_TOOLS = /(^|\/)(node_modules|__pycache__|runs|\.?venv|\.[^/]*cache|\.git)(\/|$)/;
const BUILT = /(^|\/)(build|dist|target|out)\//;

/** The ignored files and folders that the output names, on a line that says that something is missing. */
export function findMissedFiles(root: string, output: string): string[] {
  const complaints = output.split("\n").filter((line) => MISSING.test(line));
  if (complaints.length === 0 || !isInRepository(root)) return [];
  const text = complaints.join("\n");
  const isNamed = (path: string): boolean => {
    const { base, name, ext } = posix.parse(path);
    const asFile = `(^|[\\s'"/])${RegExp.escape(base)}([\\s'"/:,]|$)`;
    const asModule = `['"./]${RegExp.escape(name)}['"]`;
    return new RegExp(/^\.(py|[cm]?js)$/.test(ext) ? `${asFile}|${asModule}` : asFile, "m").test(
      text,
    );
  };
  return listIgnored(root).filter((path) => !MADE_BY_TOOLS.test(path) && isNamed(path));
}

/** Candidates' code could read it, so what may be a secret is taken only on the user's own word. */
export function isFitToTake(root: string, path: string): boolean {
  const paths = lstatSync(join(root, path)).isDirectory()
    ? globSync(["**/*", "**/.*"], { cwd: join(root, path) }).map((inner) => `${path}/${inner}`)
    : [path];
  const files = paths
    .map((each) => ({ path: each, stats: lstatSync(join(root, each)) }))
    .filter(({ stats }) => !stats.isDirectory());
  const bytes = files.reduce((total, { stats }) => total + stats.size, 0);
  if (bytes > limits.problem.bytes / 2 || files.length > limits.problem.fileCount / 2) return false;
  return files.every(
    ({ path: each, stats }) =>
      stats.isFile() &&
      !hasSecretName(each) &&
      !hintsAtSecret(each) &&
      !/(^|[/_.-])(config|settings|local)[_.-]/i.test(each) &&
      !holdsSecret(each, readFileSync(join(root, each)), { isSample: false }),
  );
}

/**
 * The ignored data files whose paths these sources spell out. A benchmark or a test may carry on
 * without one, and then no failure would show that it was missed.
 */
export function findMentionedFiles(
  root: string,
  sources: [path: string, text: string][],
): string[] {
  const mentioned = sources.flatMap(([source, text]) =>
    [...text.matchAll(/["']([\w.-]+(?:\/[\w.-]+)+|[\w-]+\.\w+)["']/g)].flatMap(([, path = ""]) =>
      [path, posix.join(posix.dirname(source), path)].flatMap((each) => confine(each) ?? []),
    ),
  );
  const present = [...new Set(mentioned)].filter(
    (path) =>
      !isCode(path) &&
      !MADE_BY_TOOLS.test(path) &&
      !BUILT.test(path) &&
      existsSync(join(root, path)) &&
      lstatSync(join(root, path)).isFile(),
  );
  if (present.length === 0) return [];
  const ignored = listIgnored(root);
  return present.filter((path) => matcher(ignored)(path) && isFitToTake(root, path));
}

/** A folder that is ignored whole stands for its files. */
export function listIgnored(root: string): string[] {
  const listing = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
  const paths = userGit(root, listing).toString().split("\0").filter(Boolean);
  return paths.map((path) => path.replace(/\/$/, ""));
}
