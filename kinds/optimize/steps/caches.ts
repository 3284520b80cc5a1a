/**
 * Compilers' caches, filled off the clock and given to a contender's timed launches. Nothing that a
 * timed launch writes is kept, so each starts from the same caches.
 */

import type { Environment } from "../../../shared/base/environment.ts";
import { type Files, filterFiles, textFile } from "../../../shared/base/files.ts";
import { limits } from "../../../shared/base/limits.ts";
import { isSealed } from "../schemas/problem.ts";
import { benchmarkCommand } from "./benchmark-command.ts";
import { guarded } from "./suspicion.ts";
import { type Contender, launch, type Trial } from "./trial.ts";

export interface Caches {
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

/** `input` holds the files that the command needs beside the problem's own. */
export async function warmCaches(
  trial: Trial,
  contender: Contender,
  input: () => Promise<Files | undefined>,
): Promise<Caches> {
  if (!trial.problem.sandbox.timing || contender.hasOneTry) return NONE;
  const known = trial.caches.get(contender.nodeId);
  if (known) return known;
  const bytecode = await compilePython(trial, contender);
  const jit = usesJit(contender.files) ? await runOnce(trial, contender, await input()) : NONE;
  const caches = { files: new Map([...bytecode, ...jit.files]), env: jit.env };
  trial.caches.set(contender.nodeId, caches);
  return caches;
}

function usesJit(files: Files): boolean {
  return [...files].some(([path, { bytes }]) => path.endsWith(".py") && USES_JIT.test(`${bytes}`));
}

/** No code of the candidate's runs, so its bytecode can hold nothing but its source. */
async function compilePython(trial: Trial, contender: Contender): Promise<Files> {
  const { source, framework } = trial.problem.score;
  const timesImports = source === "clock" || framework === "hyperfine";
  const isPython = (path: string): boolean => path.endsWith(".py") && !path.includes("\n");
  const own = [...contender.files.keys()].filter(isPython);
  if (!timesImports || own.length === 0) return new Map();
  const others = [...trial.files.visible.keys()].filter(
    (path) => isPython(path) && !SELDOM_TIMED.test(path),
  );
  const ran = await launch(trial, ["sh", "-c", COMPILE], {
    contender,
    seesHidden: false,
    usesDevice: false,
    extra: new Map([[SOURCE_LIST, textFile([...own, ...others].join("\n"))]]),
    keep: {
      paths: (path) => path.endsWith(".pyc") && !trial.files.setup.has(path),
      limit: limits.build,
    },
  });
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
    keep: { paths: isCache, limit: limits.build },
  });
  const isClean = !ran.tamperSignals.some(({ key }) => key === "used-cache");
  return isClean ? { files: ran.kept, env: JIT_ENV } : NONE;
}
