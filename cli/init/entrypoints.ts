/** From commands as they are typed at a shell to a problem's entrypoints. Pure. */

import { quote } from "shlex";
import { recognize } from "../../kinds/optimize/frameworks/index.ts";
import type { FrameworkName } from "../../kinds/optimize/schemas/problem.ts";
import type { Environment } from "../../shared/base/environment.ts";
import { GO_CACHE, GO_CACHE_SCRIPT, GO_ENV } from "./project/go.ts";
import type { Project } from "./project/project.ts";
import { CARGO_ENV } from "./project/rust.ts";
import {
  CARGO_BUILD,
  CARGO_BUILD_SCRIPT,
  CARGO_CACHE,
  CARGO_CACHE_SCRIPT,
  CARGO_TEST,
  CARGO_TEST_SCRIPT,
  INLINE_TESTS,
  INLINE_TESTS_SCRIPT,
} from "./project/rust-scripts.ts";
import { findStyle, type Style } from "./project/style.ts";
import { inTurn, TIMED, type Tooling } from "./project/tooling.ts";

/** Shell commands, and what they need. */
export interface Commands extends Omit<Tooling, "benchmarks"> {
  check: string;
  time: string;
  cases?: string[] | undefined;
  /** Files that git ignores, and that the commands need. */
  ignored?: string[];
}

export interface Evaluator {
  /** The measure, in words for coders. */
  aim: string;
  entrypoints: {
    setup?: string | undefined;
    build?: string | undefined;
    correctness: string;
    benchmark: string;
  } & Style;
  stages: { name: string; command: string }[];
  score: {
    metric: string;
    direction: "minimize" | "maximize";
    source?: "clock";
    framework?: FrameworkName;
    cases?: string[] | undefined;
  };
  env: Environment;
  ignored: string[];
  /** Scripts that are laid over the project. Coders may read them, but not those that are `hidden`. */
  files: Record<string, string>;
  hidden?: Record<string, string>;
}

export const CLOCK: Evaluator["score"] = {
  metric: "runtime_ms",
  direction: "minimize",
  source: "clock",
};

const NEEDS_SHELL = /[|&;<>$`*?~()#\n]|^\w+=|^cd /;

const SCRIPTS = {
  [INLINE_TESTS]: INLINE_TESTS_SCRIPT,
  [CARGO_BUILD]: CARGO_BUILD_SCRIPT,
  [CARGO_CACHE]: CARGO_CACHE_SCRIPT,
  [CARGO_TEST]: CARGO_TEST_SCRIPT,
  [GO_CACHE]: GO_CACHE_SCRIPT,
};

export function buildEvaluator(
  project: Project,
  candidate: string[],
  commands: Commands,
): Evaluator {
  const { compile, time } = compiledFirst(commands.time);
  const inline = candidate.filter(
    (path) => path.endsWith(".rs") && /^#\[cfg\(test\)\]/m.test(project.read(path)),
  );
  const guard = (mode: string): string | false =>
    inline.length > 0 && `sh ${INLINE_TESTS} ${mode} ${inline.map(quote).join(" ")}`;
  const isCargo = /^cargo test\b/.test(commands.check);
  // A command that names `target` expects cargo to leave things there.
  const cachesCargo = isCargo && !/\btarget\//.test(`${commands.build} ${commands.time}`);
  const isGo = /^go test\b/.test(commands.check);
  const lines = {
    setup: inTurn(
      commands.setup,
      guard("save"),
      isGo && `sh ${GO_CACHE}`,
      cachesCargo && `sh ${CARGO_CACHE} ${compile ?? "true"}`,
    ),
    build: inTurn(commands.build, compile),
    correctness: isCargo ? `sh ${CARGO_TEST} ${commands.check}` : commands.check,
    benchmark: time,
  };
  const compare = guard("compare");
  const framework = recognize(commands.time, project);
  const { cases } = commands;
  const { format, lint } = findStyle(project, candidate);
  const isUsed = ([name]: [string, string]): boolean => Object.values(lines).join().includes(name);
  return {
    aim: `Make ${framework ? "the cases of this benchmark" : "this command finish"} ${framework ? "faster" : "sooner"}: ${commands.time}`,
    entrypoints: {
      setup: lines.setup && toEntrypoint(lines.setup),
      build: lines.build && toEntrypoint(lines.build),
      correctness: toEntrypoint(lines.correctness),
      benchmark: toEntrypoint(lines.benchmark),
      format: format && toEntrypoint(format),
      lint: lint && toEntrypoint(lint),
    },
    stages: compare ? [{ name: "unit tests unchanged", command: toEntrypoint(compare) }] : [],
    score: framework
      ? { metric: "time_ns", direction: "minimize", framework, cases }
      : { ...CLOCK, cases },
    ignored: commands.ignored ?? [],
    env: { ...commands.env, ...(isGo && GO_ENV), ...(cachesCargo && CARGO_ENV) },
    files: Object.fromEntries(Object.entries({ ...commands.files, ...SCRIPTS }).filter(isUsed)),
  };
}

/** An entrypoint has no shell, and reads braces as placeholders. */
export function toEntrypoint(command: string): string {
  const line = command.trim().replace(/[{}]/g, "$&$&");
  const withPython = line.replace(/(^|&& |; )python3?(?= )/g, "$1{python}");
  return NEEDS_SHELL.test(line) ? `sh -c ${quote(withPython)}` : withPython;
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
    /^go test((?: -(?:run|bench|benchtime)=\S+)+) (\.(?:\/[\w/-]*)?)$/.exec(command) ?? [];
  if (!options || !name) return { time: command };
  return {
    compile: `go test -c -o ${name}/${TIMED} ${name}`,
    time: `cd ${name} && ${run(options.replaceAll(" -", " -test.").trim())}`,
  };
}

export interface Survey extends Omit<Commands, "check" | "time"> {
  candidate: string[];
  /** These two are absent only where a model is to draft the evaluator. */
  check: string | undefined;
  time: string | undefined;
}
