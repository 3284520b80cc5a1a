/** Finds a project's tests and benchmarks. Pure: it reads files, and runs none. */
import type { Project } from "./project.ts";

export interface Benchmark {
  command: string;
  /** It repeats its work for a set time, so faster code does not make it end sooner. */
  isSelfTimed: boolean;
}

export interface Tooling {
  check?: string;
  benchmarks: Benchmark[];
  setup?: string;
  build?: string;
}

const SELF_TIMED =
  /\b(criterion|divan|Bencher|pyperf|pytest_benchmark|autorange|tinybench|mitata|vitest bench)\b|['"]benchmark['"]\s*\)|from ['"]benchmark['"]/;
const BENCHMARK = /(^|\/)(bench(es|marks?)?\/[^/]+|bench[^/]*|[^/]*[_.-]bench(mark)?\.\w+)$/;
const PLAIN_NAME = /^[\w./-]+$/;

const languages: [RegExp, (project: Project) => Tooling][] = [
  [/\.pyx?$/, python],
  [/\.[cm]?[jt]sx?$/, npm],
  [/\.rs$/, cargo],
  [/\.go$/, go],
];

/** The tools of the candidate's own languages come first, and then make. */
export function detect(project: Project, candidate: string[]): Tooling {
  const own = languages
    .filter(([pattern]) => candidate.some((path) => pattern.test(path)))
    .map(([, find]) => find(project));
  const made = make(project, candidate);
  const all = [...own, made];
  const benchmarks = own.flatMap((tooling) => tooling.benchmarks);
  return {
    check: all.find(({ check }) => check)?.check,
    benchmarks: benchmarks.length > 0 ? benchmarks : made.benchmarks,
    setup: all.find(({ setup }) => setup)?.setup,
    build: all.find(({ build }) => build)?.build,
  };
}

function scripts({ paths, read }: Project, suffix: RegExp, program: string): Benchmark[] {
  return paths
    .filter((path) => suffix.test(path) && BENCHMARK.test(path) && PLAIN_NAME.test(path))
    .filter((path) => !/(^|\/)(_|conftest|test_)/.test(path))
    .map((path) => ({ command: `${program} ${path}`, isSelfTimed: SELF_TIMED.test(read(path)) }));
}

function python(project: Project): Tooling {
  const { paths, read } = project;
  const tests = paths.filter((path) => /(^|\/)(test_[^/]*|[^/]*_test|tests)\.py$/.test(path));
  const namesPytest = [...tests, "pyproject.toml", "setup.cfg", "tox.ini", "pytest.ini"].some(
    (path) => read(path).includes("pytest"),
  );
  // Plain test functions are pytest's, and unittest would pass without running them.
  const isUnittest =
    !namesPytest &&
    tests.every((path) => /TestCase/.test(read(path)) && !/^def test/m.test(read(path)));
  const folder = ["tests", "test"].find(
    (name) =>
      tests.some((path) => path.startsWith(`${name}/`)) && !paths.includes(`${name}/__init__.py`),
  );
  const runner = isUnittest ? `unittest${folder ? ` discover -s ${folder}` : ""}` : "pytest -q";
  return {
    check: tests.length > 0 ? `python3 -m ${runner}` : undefined,
    benchmarks: scripts(project, /\.py$/, "python3"),
  };
}

interface Package {
  scripts?: Record<string, unknown>;
  dependencies?: object;
  devDependencies?: object;
}

export function detectPackage({ read }: Project): Package {
  try {
    return JSON.parse(read("package.json")) ?? {};
  } catch {
    return {};
  }
}

function npm(project: Project): Tooling {
  const { scripts: named, dependencies, devDependencies } = detectPackage(project);
  const lines = new Map(Object.entries(named ?? {}).map(([name, line]) => [name, String(line)]));
  const files = scripts(project, /\.[cm]?js$/, "node");
  const declared = [...lines]
    .filter(([name]) => /^(bench|perf)[\w:-]*$/.test(name))
    .map(([name, line]) => ({
      // npm's own start-up would be timed too.
      command: /^node [\w ./=-]+$/.test(line) ? line : `npm run -s ${name}`,
      isSelfTimed:
        SELF_TIMED.test(line) ||
        files.some(({ command, isSelfTimed }) => isSelfTimed && command.startsWith(line)),
    }));
  const test = lines.get("test");
  const hasFiles = project.paths.some((path) => /(^test\/.*|\.test)\.[cm]?js$/.test(path));
  const install = project.paths.includes("package-lock.json") ? "ci" : "install --no-package-lock";
  const needsPackages = Object.keys({ ...dependencies, ...devDependencies }).length > 0;
  const fallback = hasFiles ? "node --test" : undefined;
  return {
    check: test && !test.includes("no test specified") ? "npm test" : fallback,
    benchmarks: declared.length > 0 ? declared : files,
    setup: needsPackages ? `npm ${install} --no-audit --no-fund` : undefined,
    build: lines.has("build") ? "npm run build" : undefined,
  };
}

function cargo({ paths, read }: Project): Tooling {
  const manifest = read("Cargo.toml");
  if (!manifest) return { benchmarks: [] };
  const benchmarks = paths.flatMap((path) => {
    const [, folder, name] = /^(benches|examples|src\/bin)\/([\w-]+)\.rs$/.exec(path) ?? [];
    if (!name || (folder !== "benches" && !/bench|perf/.test(name))) return [];
    const verb = folder === "examples" ? "run --release --example" : "run --release --bin";
    const command = `cargo ${folder === "benches" ? "bench --bench" : verb} ${name}`;
    return [{ command, isSelfTimed: SELF_TIMED.test(read(path)) }];
  });
  const needsCrates =
    /^\[.*dependencies\]\s*(#.*\s*)*[\w"]|^\[.*dependencies\./m.test(manifest) &&
    !paths.some((path) => path.startsWith("vendor/"));
  // A set-up only adds files, so settings that exist are copied to the name that cargo prefers.
  const vendor = paths.includes(".cargo/config.toml")
    ? "(cat .cargo/config.toml && cargo vendor) > pawl-config && mv pawl-config .cargo/config"
    : "mkdir -p .cargo && cargo vendor > pawl-config && mv pawl-config .cargo/config.toml";
  return {
    check: manifest.includes("[workspace]") ? "cargo test --workspace" : "cargo test",
    benchmarks,
    setup: needsCrates ? vendor : undefined,
  };
}

function go({ paths, read }: Project): Tooling {
  if (!paths.includes("go.mod")) return { benchmarks: [] };
  const tests = paths.filter((path) => path.endsWith("_test.go") && PLAIN_NAME.test(path));
  const packages = tests
    .filter((path) => /^func Benchmark/m.test(read(path)))
    .map((path) => `./${path}`.replace(/\/[^/]*$/, ""));
  const needsModules = /^require\b/m.test(read("go.mod")) && !paths.includes("vendor/modules.txt");
  return {
    check: tests.length > 0 ? "go test ./..." : undefined,
    // A count, since by default Go repeats each benchmark for a second.
    benchmarks: [...new Set(packages)].map((name) => ({
      command: `go test -run=NONE -bench=. -benchtime=1000x ${name}`,
      isSelfTimed: false,
    })),
    setup: needsModules ? "go mod vendor" : undefined,
  };
}

function make({ read }: Project, candidate: string[]): Tooling {
  const text = read("GNUmakefile") || read("Makefile") || read("makefile");
  const targets = new Set([...text.matchAll(/^([\w-]+) *:(?!=)/gm)].map(([, name]) => name));
  const isCompiled = candidate.some((path) => /\.(c|cc|cpp|cxx|h|hpp|f90)$/.test(path));
  const rules = ["bench", "benchmark", "perf"]
    .filter((name) => targets.has(name))
    .map((name) => findMakeRule(isCompiled ? text : "", name));
  const needed = rules.flatMap(({ needs }) => needs).join(" ");
  const build = needed ? `make && make ${needed}` : "make";
  return {
    check: ["test", "check"].filter((name) => targets.has(name)).map((name) => `make ${name}`)[0],
    benchmarks: rules.map(({ command }) => ({ command, isSelfTimed: false })),
    build: text && isCompiled ? build : undefined,
  };
}

/** A rule that only starts a program is taken apart, or the compiler would be timed with it. */
function findMakeRule(makefile: string, target: string): { needs: string[]; command: string } {
  const rule = new RegExp(
    `^${target} *: *(\\w[\\w ./-]*)\\n\\t@?(\\./[\\w ./=-]+)$(?!(\\n *(#.*)?)*\\n\\t)`,
    "m",
  );
  const [, needs, recipe] = rule.exec(makefile) ?? [];
  // An export or a second line for the target, such as its own flags, is part of what the rule means.
  const lines = makefile.match(new RegExp(`^(export\\b|${target} *:)`, "gm"));
  if (!needs || !recipe || lines?.length !== 1) return { needs: [], command: `make ${target}` };
  return { needs: needs.trim().split(/ +/), command: recipe.trim() };
}
