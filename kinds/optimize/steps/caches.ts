/**
 * Compilers' caches, filled off the clock and given to a contender's timed launches. Nothing that a
 * timed launch writes is kept, so each starts from the same caches.
 */

import type { Environment } from "../../../shared/base/environment.ts";
import type { File } from "../../../shared/base/files.ts";
import {
  changedFiles,
  type Files,
  filterFiles,
  isSameFile,
  textFile,
} from "../../../shared/base/files.ts";
import type { Layer } from "../../../shared/base/layers.ts";
import { LAYER_DATES } from "../../../shared/base/layers.ts";
import { limits } from "../../../shared/base/limits.ts";
import { treeHash } from "../../../shared/base/trees.ts";
import { isSealed } from "../schemas/problem.ts";
import { benchmarkCommand } from "./benchmark-command.ts";
import type { ProblemFiles } from "./problem-files.ts";
import { guarded } from "./suspicion.ts";
import { type Contender, launch, succeeded, type Trial, withBuild } from "./trial.ts";

export interface Caches {
  /** The part that every candidate shares. Python passes over bytecode whose source has changed. */
  layer?: Layer | undefined;
  files: Files;
  env: Environment;
}

const NONE: Caches = { files: new Map(), env: {} };

const JIT_FOLDER = ".pawl/jit";
const USES_JIT = /^\s*(import|from) (numba|triton|jax|cupy)\b|\btorch\.compile\b/m;
/** numba needs no variable: it keeps its cache beside Python's bytecode. */
const JIT_ENV = Object.fromEntries(
  [
    "TRITON_CACHE_DIR",
    "TORCHINDUCTOR_CACHE_DIR",
    "JAX_COMPILATION_CACHE_DIR",
    "CUPY_CACHE_DIR",
  ].map((name) => [name, `$PWD/${JIT_FOLDER}/${name}`]),
);
const NUMBA_FILE = /(^|\/)__pycache__\/[^/]+\.nb[ic]$/;

const SOURCE_LIST = ".pawl/sources";
const SELDOM_TIMED = /(^|\/)(tests?|docs?|examples?)\//;
/** Isolated, so that no module of the candidate's can stand in for the compiler. A file that does not compile is passed over. */
const COMPILE = `python3 -I -m compileall -q --invalidation-mode checked-hash -i ${SOURCE_LIST}; true`;

const projectBytecode = new WeakMap<ProblemFiles, Layer | undefined>();
const jitImporters = new WeakMap<Files, Files>();

/** `input` holds the files that the command needs beside the problem's own. */
export async function warmCaches(
  trial: Trial,
  contender: Contender,
  input: () => Promise<Files | undefined>,
): Promise<Caches> {
  if (!trial.problem.sandbox.timing || contender.isCold) return NONE;
  const known = trial.caches.get(contender.nodeId);
  if (known) return known;
  const bytecode = await compilePython(trial, contender);
  const jit = usesJit(trial, contender) ? await runOnce(trial, contender, await input()) : NONE;
  const caches = { ...bytecode, files: new Map([...bytecode.files, ...jit.files]), env: jit.env };
  trial.caches.set(contender.nodeId, caches);
  return caches;
}

/** The baseline's files are read once. */
function usesJit({ files: { baseline } }: Trial, { files }: Contender): boolean {
  const importers = jitImporters.get(baseline) ?? filterFiles(baseline, importsJit);
  jitImporters.set(baseline, importers);
  return [...files].some(([path, file]) =>
    isSameFile(baseline.get(path), file) ? importers.has(path) : importsJit(path, file),
  );
}

function importsJit(path: string, file: File): boolean {
  return path.endsWith(".py") && USES_JIT.test(`${file.bytes}`);
}

/** The project is compiled once, and then each candidate's own changes. */
async function compilePython(
  trial: Trial,
  contender: Contender,
): Promise<Pick<Caches, "files" | "layer">> {
  const { files, problem } = trial;
  const timesImports = problem.score.source === "clock" || problem.score.framework === "hyperfine";
  if (!timesImports || !contender.files.keys().some(isPython)) return NONE;
  if (!projectBytecode.has(files))
    projectBytecode.set(files, await compileProject(trial, contender));
  const layer = projectBytecode.get(files);
  // A candidate must not have bytecode where the baseline has none.
  if (!layer) return NONE;
  const changed = [...changedFiles(files.baseline, contender.files).keys()];
  return { layer, files: (await compile(trial, withBuild(contender), changed)) ?? NONE.files };
}

async function compileProject(trial: Trial, contender: Contender): Promise<Layer | undefined> {
  const { visible, baseline } = trial.files;
  const paths = [...baseline.keys(), ...visible.keys().filter((path) => !SELDOM_TIMED.test(path))];
  const files = await compile(trial, withBuild({ ...contender, files: baseline }), paths);
  return files && { files, hash: treeHash(files), mtimeMs: LAYER_DATES.built, isLasting: true };
}

function isPython(path: string): boolean {
  return path.endsWith(".py") && !path.includes("\n");
}

/** No code of the candidate's runs, so its bytecode can hold nothing but its source. */
async function compile(
  trial: Trial,
  contender: Contender,
  paths: string[],
): Promise<Files | undefined> {
  const sources = paths.filter(isPython);
  if (sources.length === 0) return NONE.files;
  const ran = await launch(trial, ["sh", "-c", COMPILE], {
    contender,
    seesHidden: false,
    usesDevice: false,
    extra: new Map([[SOURCE_LIST, textFile(sources.join("\n"))]]),
    keep: {
      paths: (path) => path.endsWith(".pyc") && !trial.files.setup.has(path),
      limit: limits.caches,
    },
  });
  if (ran.excess || !succeeded(ran)) return undefined;
  return filterFiles(ran.kept, (path) => !contender.files.has(path));
}

/**
 * A JIT compiles only what runs, so the benchmark is run once, on an input of its own. If the guard
 * sees the candidate itself write among the caches, or start a program that could, none is kept.
 */
async function runOnce(
  trial: Trial,
  contender: Contender,
  extra: Files | undefined,
): Promise<Caches> {
  const { problem, launcher } = trial;
  const { argv, env } = benchmarkCommand(problem, launcher.seed());
  const isCache = (path: string): boolean =>
    path.startsWith(`${JIT_FOLDER}/`) || NUMBA_FILE.test(path);
  const ran = await guarded(trial, [], contender, {
    argv,
    extra,
    seesHidden: !isSealed(problem),
    env: { ...env, ...JIT_ENV, PAWL_WARMING: "1" },
    // A JIT may compile for as many cores as it finds, and take long over it.
    isTimed: true,
    timeoutMs: Math.max(trial.timeoutsMs.build, trial.timeoutsMs.measure),
    keep: { paths: isCache, limit: limits.caches },
  });
  const isClean = !ran.tamperSignals.some(({ key }) => key === "used-cache");
  return isClean ? { files: ran.kept, env: JIT_ENV } : NONE;
}
