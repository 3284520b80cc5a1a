/** The steps that make files: the problem's set-up, once, and each candidate's build, once. */

import {
  changedFiles,
  type Files,
  filterFiles,
  isClearOf,
  type Keep,
  matcher,
  parentFolders,
  textFile,
} from "../../../shared/base/files.ts";
import { findLayer, LAYER_DATES } from "../../../shared/base/layers.ts";
import { limits } from "../../../shared/base/limits.ts";
import { isReserved } from "../../../shared/base/scope.ts";
import { treeHash } from "../../../shared/base/trees.ts";
import type { Launched } from "../../../shared/run/launch.ts";
import { CACHE_FOLDER, isSealed } from "../schemas/problem.ts";
import type { Failure, Outcome } from "../schemas/records.ts";
import { commandName } from "../statistics/chance.ts";
import { confirm } from "./confirm.ts";
import {
  type Contender,
  launch,
  type Staging,
  surroundings,
  type Trial,
  toFailure,
  withBuild,
} from "./trial.ts";

/** Every build tool knows what depends on a file that it compiles. */
const SOURCE = /\.(c|cc|cpp|cxx|cu|f|f90|rs|go|zig|swift|cs|java|kt|scala|[cm]?ts|tsx|pyx)$/;
const BUILD_SCRIPT = /(^|\/)build\.\w+$|\.config\.\w+$/;

/** The only launch with a network, and it runs none of the coders' code. */
export async function setUp(trial: Trial, contender: Contender): Promise<Outcome> {
  const { setupTimeoutMs: timeoutMs } = trial.problem;
  const keep = {
    paths: isAdded(trial, [trial.files.evaluator, contender.files]),
    limit: limits.setup,
    mayBeLarge: true,
  };
  const staging = {
    contender,
    seesHidden: true,
    keep,
    timeoutMs,
    hasNetwork: true,
    usesDevice: false,
  };
  const ran = await make(trial, "setup", contender, () => staging);
  if (ran.kind === "failed") return ran;
  const isHidden = matcher(trial.problem.hidden);
  const visible =
    trial.problem.hidden.length > 0 ? filterFiles(ran.kept, (path) => !isHidden(path)) : ran.kept;
  const names = [...new Set(visible.keys().map((path) => parentFolders(path)[0] ?? path))].slice(
    0,
    100,
  );
  const tree = await trial.launcher.storeArtifact(ran.kept);
  const isAllVisible = visible.size === ran.kept.size;
  return {
    kind: "prepared",
    tree,
    visible: isAllVisible ? tree : await trial.launcher.storeArtifact(visible),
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
  /** A candidate whose build the first try starts from. */
  earlier?: Contender,
): Promise<{ kind: "made"; files: Files; products: string[]; isIncremental: boolean } | Failure> {
  // A sealed build sees no hidden file, or it could copy one into what `solve` runs.
  const seesHidden = !isSealed(trial.problem);
  const { layers } = surroundings(trial, seesHidden);
  const products = trial.products && new Set(trial.products);
  const mayReplace = (path: string): boolean =>
    !products || products.has(path) || isSetUpsProduct(trial, path);
  const isNew = isAdded(trial, [...layers.map(({ files }) => files), contender.files]);
  const isProduct: Keep = (path, mtimeMs) =>
    !path.startsWith(`${CACHE_FOLDER}/`) &&
    (findLayer(layers, path) ? mtimeMs >= LAYER_DATES.built && mayReplace(path) : isNew(path));

  const clean = {
    contender: withBuild(contender),
    seesHidden,
    usesDevice: false,
    timeoutMs: trial.timeoutsMs.build,
    keep: { paths: isProduct, limit: limits.build, mayBeLarge: true },
  };
  // What the candidate has changed is written last, and so is younger than the earlier build.
  const incremental = earlier && {
    ...clean,
    contender: { ...contender, built: earlier.built },
    extra: changedFiles(earlier.files, contender.files),
  };
  const ran = await make(trial, "build", contender, (isFirst) => (isFirst && incremental) || clean);
  if (ran.kind === "failed") return ran;
  const isIncremental = earlier !== undefined && ran.isFirst;
  const reused = isIncremental
    ? filterFiles(earlier.built.files, (path) => !ran.touched?.has(path))
    : [];
  const files = new Map([...reused, ...ran.kept]);
  // The build tool may not know that its output depends on what has changed.
  if (isIncremental && treeHash(files) === earlier.built.hash) return build(trial, contender);
  const replaced = [...files.keys()].filter((path) => findLayer(layers, path));
  return { kind: "made", files, products: replaced, isIncremental };
}

/** Many build tools notice no change to a header or a flag, nor a file that has come or gone. */
export function mayBuildOn(earlier: Files, files: Files): boolean {
  const hasSamePaths =
    earlier.size === files.size && earlier.keys().every((path) => files.has(path));
  const isSource = (path: string): boolean => SOURCE.test(path) && !BUILD_SCRIPT.test(path);
  return hasSamePaths && changedFiles(earlier, files).keys().every(isSource);
}

/** A set-up may have built the project too. A build that goes by content then redoes it only for a real change. */
export function isSetUpsProduct({ files }: Trial, path: string): boolean {
  const isDependency = /(^|\/)(node_modules|site-packages|vendor|\.[^/]+)\//.test(path);
  return files.visibleSetup.has(path) && !isDependency;
}

function make(
  trial: Trial,
  stage: "setup" | "build",
  contender: Contender,
  stagingFor: (isFirst: boolean) => Staging,
): Promise<({ kind: "kept"; isFirst: boolean } & Pick<Launched, "kept" | "touched">) | Failure> {
  let tries = 0;
  return confirm(trial, contender, {
    command: stage,
    async once() {
      const isFirst = tries++ === 0;
      const ran = await launch(trial, trial.problem.entrypoints[stage], stagingFor(isFirst));
      const failure = toFailure(trial, contender, ran, { stage, what: commandName(stage) });
      return failure ?? { kind: "kept" as const, isFirst, kept: ran.kept, touched: ran.touched };
    },
  });
}

/** Whether a path is new, and stands in the way of none of the given files. */
function isAdded({ problem }: Trial, given: Files[]): (path: string) => boolean {
  const data = new Map(problem.data.map(({ path }) => [path, textFile("")]));
  // Python would run planted bytecode in place of the source beside it.
  const shadowsSource = (path: string): boolean => {
    const [, folder = "", module] = /^(.*\/)?__pycache__\/([^.]+)\./.exec(path) ?? [];
    return module !== undefined && given.some((files) => files.has(`${folder}${module}.py`));
  };
  return (path) =>
    [...given, data].every((files) => isClearOf(files, path)) &&
    !isReserved(path) &&
    !shadowsSource(path);
}
