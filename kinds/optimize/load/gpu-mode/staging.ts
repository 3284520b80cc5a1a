/** Reads a task's files from its checkout, under the names that they have in the work directory. */
import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, extname, join, relative, resolve } from "node:path";
import { hasCode, LimitError } from "../../../../shared/base/errors.ts";
import {
  confine,
  type File,
  type Files,
  parentFolders,
  tally,
} from "../../../../shared/base/files.ts";
import { limits } from "../../../../shared/base/limits.ts";
import { isReserved } from "../../../../shared/base/scope.ts";
import { didYouMean } from "../../../../shared/base/text.ts";
import { displayPath } from "../../../../shared/base/user-files.ts";
import type { Key, Source } from "../../../../shared/config/source.ts";
import { isWithin } from "../../../../shared/sandbox/toolchains.ts";
import { describeSecret, secretIn } from "../../../../shared/secrets/find.ts";
import { hasSecretName } from "../../../../shared/secrets/names.ts";
import { PROBLEM_FILE } from "../../schemas/problem.ts";
import { listPrograms, type Task } from "./task.ts";

const SUBMISSION = "@SUBMISSION@";

/** Holds what a contestant reads on the problem's page: its cases and its templates. */
export const HANDOUTS = "pawl-task";

export interface Staged {
  files: Files;
  /** The name of the file that coders change. */
  submission: string;
}

type Read = (key: Key, path: string) => File;

export function stage(source: Source, task: Task): Staged {
  const names = targetNames(source, task);
  const [submission, second] = names.filter((_, at) => task.files[at]?.source === SUBMISSION);
  if (submission === undefined || second !== undefined)
    throw source.fault(["files"], `must have exactly one entry whose source is "${SUBMISSION}".`);
  for (const program of listPrograms(task)) {
    if (names.includes(confine(program) ?? "")) continue;
    throw source.fault(
      ["config", task.lang === "py" ? "main" : "sources"],
      `${program} is not a name under "files". Add it there.${didYouMean(program, names)}`,
    );
  }
  if (task.lang === "py" && confine(task.config.main) === submission)
    throw source.fault(["config", "main"], "is the submission, which would then judge itself.");

  const read = readerFor(source);
  const files = new Map(
    task.files.map(({ source: path }, at): [string, File] => [
      names[at] ?? "",
      path === SUBMISSION
        ? readStarter(source, task, submission, read)
        : read(["files", at, "source"], path),
    ]),
  );
  for (const [kind, path] of Object.entries(task.templates))
    if (path)
      files.set(`${HANDOUTS}/templates/${kind}${extname(path)}`, read(["templates", kind], path));
  return { files, submission };
}

function targetNames(source: Source, { files }: Task): string[] {
  const names: string[] = [];
  for (const [at, { name: written }] of files.entries()) {
    const key = ["files", at, "name"];
    const name = confine(written);
    if (name === undefined || name === ".")
      throw source.fault(key, `${written} leaves the work directory. Give a plain file name.`);
    if (isReserved(name) || [PROBLEM_FILE, HANDOUTS].includes(parentFolders(name)[0] ?? name))
      throw source.fault(key, `${written} is a name that Pawl keeps for itself. Choose another.`);
    const clash = names.find(
      (other) => other === name || other.startsWith(`${name}/`) || name.startsWith(`${other}/`),
    );
    if (clash) throw source.fault(key, `clashes with the earlier ${clash}. Keep one of the two.`);
    names.push(name);
  }
  return names;
}

function readStarter(source: Source, task: Task, submission: string, read: Read): File {
  if (existsSync(join(source.folder, submission))) return read(["files"], submission);
  const { Python, Triton, CuteDSL, HIP, CUDA } = task.templates;
  const path = task.lang === "cu" ? CUDA : (Python ?? Triton ?? CuteDSL ?? HIP ?? CUDA);
  if (!path)
    throw source.fault(
      ["templates"],
      `there is no ${submission} beside this file, and no template to start from. Add a ${submission} that passes the tests.`,
    );
  source.notice(["templates"], `there is no ${submission}, so the baseline is ${path}`);
  return read(["templates"], path);
}

/** Coders see every file that is read, so a manifest may not reach the rest of the machine. */
function readerFor(source: Source): Read {
  const folder = realpathSync(source.folder);
  const root = findCheckoutRoot(folder);
  const count = tally(limits.problem);
  return (key, path) => {
    const confined = (place: string): string => {
      if (isWithin(root, place)) return place;
      throw source.fault(
        key,
        `${path} leaves the checkout, ${displayPath(root)}. Copy the file in, or run "git init" in a folder that holds both.`,
      );
    };
    try {
      const real = confined(realpathSync(confined(resolve(folder, path))));
      const inner = relative(root, real);
      if (isReserved(inner) || hasSecretName(inner))
        throw source.fault(key, `${path} may hold a secret, and coders would see it. Remove it.`);
      const stats = statSync(real);
      if (!stats.isFile()) throw source.fault(key, `${path} is not a file. Name each file.`);
      count(path, stats.size);
      const bytes = readFileSync(real);
      const secret = secretIn(inner, bytes);
      if (secret) throw source.fault(key, `${describeSecret(path, secret)}.`);
      return { mode: "file", bytes };
    } catch (error) {
      if (error instanceof LimitError) throw source.fault(key, `${error.message}.`);
      if (hasCode(error, "ENOENT", "ENOTDIR", "ELOOP", "ENAMETOOLONG", "ERR_INVALID_ARG_VALUE"))
        throw source.fault(
          key,
          `found no file at ${path}. Tasks share files, so keep this one in its checkout.`,
        );
      if (hasCode(error, "EACCES"))
        throw source.fault(key, `${path} cannot be read. Check its permissions.`);
      throw error;
    }
  };
}

/** The nearest git checkout, else the `problems` folder of an unpacked archive, else the task's. */
function findCheckoutRoot(folder: string): string {
  const upwards = [folder];
  for (let at = folder; dirname(at) !== at; at = dirname(at)) upwards.push(dirname(at));
  return (
    upwards.find((place) => existsSync(join(place, ".git"))) ??
    upwards.find((place) => basename(place) === "problems") ??
    folder
  );
}
