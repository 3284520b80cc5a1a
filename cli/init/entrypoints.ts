/** From commands as they are typed at a shell to a problem's entrypoints. Pure. */
import { quote } from "shlex";
import { parentFolders } from "../../shared/base/files.ts";
import type { Project } from "./project.ts";
import {
  CARGO_BUILD,
  CARGO_BUILD_SCRIPT,
  CARGO_TEST,
  CARGO_TEST_SCRIPT,
  INLINE_TESTS,
  INLINE_TESTS_SCRIPT,
} from "./rust-scripts.ts";

/** Shell commands. */
export interface Commands {
  setup?: string | undefined;
  build?: string | undefined;
  check: string;
  time: string;
}

export interface Evaluator {
  /** The measure, in words for coders. */
  aim: string;
  entrypoints: {
    setup?: string | undefined;
    build?: string | undefined;
    correctness: string;
    benchmark: string;
  };
  stages: { name: string; command: string }[];
  score: { metric: string; direction: "minimize" | "maximize"; source?: "clock" };
  /** Scripts of the problem's own, which are laid over the project and hidden from coders. */
  files: Record<string, string>;
}

export const CLOCK: Evaluator["score"] = {
  metric: "runtime_ms",
  direction: "minimize",
  source: "clock",
};

const NEEDS_SHELL = /[|&;<>$`*?~()#\n]|^\w+=|^cd /;
const TIMED = "pawl-timed";

const GO_CACHE = "pawl_go_cache.sh";
const GO_CACHE_SCRIPT = `# A sandbox has no build cache, so Go would compile its own library for every check and build.
# The set-up fills one. A build drops its copy, which would be kept among its products.
export GOCACHE="$PWD/.pawl_go_cache"
case $1 in
  fill)
    go test -run=NONE ./...
    [ "$(du -sm "$GOCACHE" | cut -f1)" -lt 250 ] || rm -rf "$GOCACHE" ;;
  build) shift && "$@" && rm -rf "$GOCACHE" ;;
  *) exec "$@" ;;
esac
`;

export function buildEvaluator(
  project: Project,
  candidate: string[],
  commands: Commands,
): Evaluator {
  const { compile, time } = compiledFirst(commands.time);
  const inline = candidate.filter(
    (path) => path.endsWith(".rs") && /^#\[cfg\(test\)\]/m.test(project.read(path)),
  );
  const guard = (mode: string): string | undefined =>
    inline.length > 0 ? `sh ${INLINE_TESTS} ${mode} ${inline.map(quote).join(" ")}` : undefined;
  const inTurn = (...lines: (string | undefined)[]): string | undefined =>
    lines.some(Boolean) ? toEntrypoint(lines.filter(Boolean).join(" && ")) : undefined;
  const isCargo = /^cargo test\b/.test(commands.check);
  const isGo = /^go test\b/.test(commands.check);
  const wrapper = isCargo ? `sh ${CARGO_TEST} ` : isGo ? `sh ${GO_CACHE} ` : "";
  const check = wrapper + commands.check;
  const cached = isGo && compile?.startsWith("go ") ? `sh ${GO_CACHE} build ${compile}` : compile;
  const compare = inTurn(guard("compare"));
  return {
    aim: `Make this command finish sooner: ${commands.time}`,
    entrypoints: {
      setup: inTurn(commands.setup, guard("save"), isGo ? `sh ${GO_CACHE} fill` : undefined),
      build: inTurn(commands.build, cached),
      correctness: toEntrypoint(importable(check, candidate, project.paths)),
      benchmark: toEntrypoint(importable(time, candidate, project.paths)),
    },
    stages: compare ? [{ name: "unit tests unchanged", command: compare }] : [],
    score: CLOCK,
    files: {
      ...(compare && { [INLINE_TESTS]: INLINE_TESTS_SCRIPT }),
      ...(compile?.includes(CARGO_BUILD) && { [CARGO_BUILD]: CARGO_BUILD_SCRIPT }),
      ...(isCargo && { [CARGO_TEST]: CARGO_TEST_SCRIPT }),
      ...(isGo && { [GO_CACHE]: GO_CACHE_SCRIPT }),
    },
  };
}

/** An entrypoint has no shell, and reads braces as placeholders. */
export function toEntrypoint(command: string): string {
  const line = command.trim().replace(/[{}]/g, "$&$&");
  const withPython = line.replace(/(^|&& |; )python3?(?= )/g, "$1{python}");
  return NEEDS_SHELL.test(line) ? `sh -c ${quote(withPython)}` : withPython;
}

/**
 * An installed copy of a Python package must not be tested in the candidate's place. The path is
 * added to rather than set, since the tamper guard enters through it.
 */
export function importable(command: string, candidate: string[], paths: string[] = []): string {
  const modules = candidate.filter((path) => path.endsWith(".py"));
  const known = new Set(paths);
  const roots = new Set(modules.flatMap((path) => importRoot(path, known) ?? []));
  // Python itself looks first in the working directory for a module, and beside a script for its imports.
  const startsHere = /^python3? (-m |[^\s/-]+\.py\b)/.test(command) && !NEEDS_SHELL.test(command);
  if (modules.length === 0 || (roots.size === 0 && startsHere)) return command;
  const line = command.replace(/^pytest\b/, "python3 -m pytest");
  // The paths are absolute, since a test may start Python in another folder.
  const folders = ['"$PWD"', ...[...roots].map((root) => `"$PWD"/${quote(root)}`)];
  return `export PYTHONPATH="$PYTHONPATH":${folders.join(":")}; ${line}`;
}

/**
 * The folder from which a module is imported, unless that is the project's root. Only the usual places
 * count: any other folder might be a namespace package, whose modules would hide the library's own.
 */
function importRoot(module: string, paths: ReadonlySet<string>): string | undefined {
  const folders = parentFolders(module);
  const firstPackage = folders.findIndex((folder) => paths.has(`${folder}/__init__.py`));
  const isRoot = (folder: string): boolean =>
    /(^|\/)(src|lib|python)$/.test(folder) ||
    ["pyproject.toml", "setup.py"].some((name) => paths.has(`${folder}/${name}`));
  const outside = firstPackage < 0 ? folders : folders.slice(0, firstPackage);
  return outside.findLast(isRoot) ?? folders.find((folder) => folder === "src");
}

/** cargo and go compile before they run. That is moved to the build, or the compiler would be timed. */
export function compiledFirst(command: string): { compile?: string; time: string } {
  if (NEEDS_SHELL.test(command)) return { time: command };
  const run = (args: string | undefined): string => `./${TIMED} ${args ?? ""}`.trim();

  const [, verb, flags = "", args] = /^cargo (run|bench)(.*?)(?: -- (.*))?$/.exec(command) ?? [];
  if (verb) {
    const compile = `cargo ${verb === "run" ? "build" : "bench --no-run"}${flags}`;
    const kind = verb === "bench" ? "bench" : flags.includes("--example") ? "example" : "bin";
    return {
      compile: `sh ${CARGO_BUILD} ${kind} ${compile}`,
      time: run(verb === "run" ? args : `--bench ${args ?? ""}`),
    };
  }
  const [, main, rest] = /^go run ([^-\s]\S*)(?: (?!\S*\.go\b)(.*))?$/.exec(command) ?? [];
  if (main) return { compile: `go build -o ${TIMED} ${main}`, time: run(rest) };
  const [, options, name] =
    /^go test((?: -(?:run|bench|benchtime)=\S+)+) (\.[\w/-]*)$/.exec(command) ?? [];
  if (!options || !name) return { time: command };
  return {
    compile: `go test -c -o ${name}/${TIMED} ${name}`,
    time: `cd ${name} && ${run(options.replaceAll(" -", " -test.").trim())}`,
  };
}
