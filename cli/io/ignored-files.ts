/** The files that git ignores, which a failing command turns out to need. */
import { globSync, lstatSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { isInRepository, userGit } from "../../shared/base/checkout.ts";
import { limits } from "../../shared/base/limits.ts";
import { holdsSecret } from "../../shared/secrets/find.ts";
import { hasSecretName, hintsAtSecret } from "../../shared/secrets/names.ts";

const MISSING =
  /no such file|not found|cannot find|can't open|could not|does not exist|ENOENT|no module named|cannot import|missing/i;
const MADE_BY_TOOLS = /(^|\/)(node_modules|__pycache__|runs|\.?venv|\.[^/]*cache|\.git)(\/|$)/;

/** The ignored files and folders that the output names, on a line that says that something is missing. */
export function findMissedFiles(root: string, output: string): string[] {
  const complaints = output.split("\n").filter((line) => MISSING.test(line));
  if (complaints.length === 0 || !isInRepository(root)) return [];
  const text = complaints.join("\n");
  const listing = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
  const isNamed = (path: string): boolean => {
    const { base, name, ext } = posix.parse(path);
    const asFile = `(^|[\\s'"/])${RegExp.escape(base)}([\\s'"/:,]|$)`;
    const asModule = `['"./]${RegExp.escape(name)}['"]`;
    return new RegExp(/^\.(py|[cm]?js)$/.test(ext) ? `${asFile}|${asModule}` : asFile, "m").test(
      text,
    );
  };
  const ignored = userGit(root, listing).toString().split("\0").filter(Boolean);
  return ignored
    .map((path) => path.replace(/\/$/, ""))
    .filter((path) => !MADE_BY_TOOLS.test(path) && isNamed(path));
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
