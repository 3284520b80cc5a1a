/** The steps that make files: the problem's set-up, once, and each candidate's build, once. */

import {
  type Files,
  filterFiles,
  type Keep,
  matcher,
  parentFolders,
} from "../../../shared/base/files.ts";
import { limits } from "../../../shared/base/limits.ts";
import { isReserved } from "../../../shared/base/scope.ts";
import { CACHE_FOLDER, isSealed } from "../schemas/problem.ts";
import type { Failure, Outcome } from "../schemas/records.ts";
import { commandName } from "../statistics/chance.ts";
import { confirm } from "./confirm.ts";
import {
  type Contender,
  launch,
  problemFiles,
  type Staging,
  type Trial,
  toFailure,
} from "./trial.ts";

/** The only launch with a network, and it runs none of the coders' code. */
export async function setUp(trial: Trial, contender: Contender): Promise<Outcome> {
  const { setupTimeoutMs: timeoutMs } = trial.problem;
  const keep = {
    paths: isAdded(trial, new Map([...trial.files.evaluator, ...contender.files])),
    limit: limits.setup,
  };
  const staging = {
    contender,
    seesHidden: true,
    keep,
    timeoutMs,
    hasNetwork: true,
    usesDevice: false,
  };
  const ran = await make(trial, "setup", staging);
  if (ran.kind === "failed") return ran;
  const isHidden = matcher(trial.problem.hidden);
  const visible = filterFiles(ran.kept, (path) => !isHidden(path));
  const names = [
    ...new Set([...visible.keys()].map((path) => parentFolders(path)[0] ?? path)),
  ].slice(0, 100);
  return {
    kind: "prepared",
    tree: trial.launcher.store(ran.kept),
    visible: trial.launcher.store(visible),
    names,
  };
}

/**
 * Keeps the files that the build adds. The problem's folder may also hold products of an earlier
 * build, which must never be scored in a candidate's place. Its files are older than the candidate's,
 * which makes any build tool redo them, and those that the baseline's build rewrites may be replaced.
 */
export async function build(
  trial: Trial,
  contender: Contender,
): Promise<{ kind: "made"; files: Files; products: string[] } | Failure> {
  // A sealed build sees no hidden file, or it could copy one into what `solve` runs.
  const seesHidden = !isSealed(trial.problem);
  const old = problemFiles(trial, seesHidden);
  const products = trial.products && new Set(trial.products);
  const mayReplace = (path: string): boolean =>
    !products || products.has(path) || isSetUpsProduct(trial, path);
  const isNew = isAdded(trial, new Map([...old, ...contender.files]));
  const paths: Keep = (path, mtimeMs) =>
    !path.startsWith(`${CACHE_FOLDER}/`) &&
    (old.has(path) ? mtimeMs > trial.madeAtMs.built && mayReplace(path) : isNew(path));

  const staging = {
    contender,
    seesHidden,
    usesDevice: false,
    timeoutMs: trial.timeoutsMs.build,
    keep: { paths, limit: limits.build },
  };
  const ran = await make(trial, "build", staging);
  if (ran.kind === "failed") return ran;
  const replaced = [...ran.kept.keys()].filter((path) => old.has(path));
  return { kind: "made", files: ran.kept, products: replaced };
}

/** A set-up may have built the project too. A build that goes by content then redoes it only for a real change. */
export function isSetUpsProduct({ files }: Trial, path: string): boolean {
  const isDependency = /(^|\/)(node_modules|site-packages|vendor|\.[^/]+)\//.test(path);
  return files.visibleSetup.has(path) && !isDependency;
}

function make(
  trial: Trial,
  stage: "setup" | "build",
  staging: Staging & { contender: Contender },
): Promise<{ kind: "kept"; kept: Files } | Failure> {
  const { contender } = staging;
  return confirm(trial, contender, {
    command: stage,
    async once() {
      const ran = await launch(trial, trial.problem.entrypoints[stage], staging);
      const failure = toFailure(trial, contender, ran, { stage, what: commandName(stage) });
      return failure ?? { kind: "kept" as const, kept: ran.kept };
    },
  });
}

/** Whether a path is new, and stands in the way of none of the given files. */
function isAdded({ problem }: Trial, given: Files): (path: string) => boolean {
  const taken = new Set([...given.keys(), ...problem.data.map((data) => data.path)]);
  const folders = new Set([...taken].flatMap(parentFolders));
  const mayHold = (parent: string): boolean =>
    !taken.has(parent) || given.get(parent)?.mode === "folder";
  // Python would run planted bytecode in place of the source beside it.
  const shadowsSource = (path: string): boolean => {
    const [, folder = "", module] = /^(.*\/)?__pycache__\/([^.]+)\./.exec(path) ?? [];
    return module !== undefined && given.has(`${folder}${module}.py`);
  };
  return (path) =>
    !taken.has(path) &&
    !folders.has(path) &&
    !isReserved(path) &&
    !shadowsSource(path) &&
    parentFolders(path).every(mayHold);
}
