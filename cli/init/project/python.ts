import { quote } from "shlex";
import { BENCHMARK_TEST } from "../../../kinds/optimize/frameworks/pytest-benchmark.ts";
import { CACHE_FOLDER } from "../../../kinds/optimize/schemas/problem.ts";
import type { Project } from "./project.ts";
import { findScripts, inTurn, PLAIN_NAME, type Tooling } from "./tooling.ts";

const EXTENSIONS = "pawl_extensions.sh";
const EXTENSIONS_SCRIPT = `# Compiles the project's extension modules beside its sources, where Python will import them.
# An environment seldom has what its project was built with, so the set-up fetches that.
tools=$PWD/${CACHE_FOLDER}/python
if [ "$1" = fetch ]; then
  shift
  python3 -m pip install -q --target "$tools" "$@" 2>/dev/null ||
    uv pip install -q --python python3 --target "$tools" "$@"
else
  rm -rf "$tools/lib"
  CPPFLAGS="$CPPFLAGS -g" PYTHONPATH=$tools python3 setup.py -q build_ext --inplace --force --build-temp "$tools/temp" --build-lib "$tools/lib" || exit
  # Where an extension is optional, setup.py succeeds without it, and would leave the old one in use.
  find "$tools/lib" -name '*.so' | grep -q .
fi
`;

const INSTALLERS: [lock: string, command: string][] = [
  ["uv.lock", "uv sync --frozen --no-managed-python"],
  ["poetry.lock", "env POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --no-interaction"],
];

export function python(project: Project, candidate: string[]): Tooling {
  const { paths, read, hasPythonEnvironment, hasProgram } = project;
  const timed = paths.filter(
    (path) => path.endsWith(".py") && PLAIN_NAME.test(path) && BENCHMARK_TEST.test(read(path)),
  );
  const suite = {
    command: `python3 -m pytest -q ${timed.join(" ")} --benchmark-only`,
    isSelfTimed: true,
  };
  const check = findCheck(project);
  const [, install] =
    INSTALLERS.find(([lock]) => paths.includes(lock) && hasProgram(lock.replace(".lock", ""))) ??
    [];
  const installs = !hasPythonEnvironment && install;
  const extensions = planExtensions(project, candidate);
  return {
    check: check?.includes("pytest") && timed.length > 0 ? `${check} --benchmark-disable` : check,
    benchmarks: timed.length > 0 ? [suite] : findScripts(project, /\.py$/, "python3"),
    ...extensions,
    setup: inTurn(installs, extensions.setup),
    env: installs ? { PATH: "$PWD/.venv/bin:$PATH", UV_NO_SYNC: "1" } : undefined,
  };
}

function findCheck({ paths, read }: Project): string | undefined {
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
  const runner = isUnittest ? `unittest${folder ? ` discover -s ${folder}` : ""}` : "pytest -q -x";
  return tests.length > 0 ? `python3 -m ${runner}` : undefined;
}

/** They are compiled for each candidate if coders may change their source, and otherwise once. */
function planExtensions(project: Project, candidate: string[]): Partial<Tooling> {
  const { paths, read, hasPythonEnvironment } = project;
  const isNative = (path: string): boolean => /\.(pyx|pxd|c|cc|cpp|h|hpp)$/.test(path);
  if (!/\b(ext_modules|cythonize)\b/.test(read("setup.py")) || !paths.some(isNative)) return {};
  const isChanged = candidate.some(isNative);
  // With no environment, whatever installs the project compiles them too.
  if (!isChanged && !hasPythonEnvironment) return {};
  const [, listed = ""] =
    /^\[build-system\][^[]*?^requires *= *\[((?:"[^"]*"|'[^']*'|[^\]])*)/ms.exec(
      read("pyproject.toml"),
    ) ?? [];
  const declared = [...listed.matchAll(/"([^"]+)"|'([^']+)'/g)].map(([, a, b]) => a ?? b ?? "");
  const usual = ["setuptools", ...(paths.some((path) => path.endsWith(".pyx")) ? ["cython"] : [])];
  const fetch = `sh ${EXTENSIONS} fetch ${(declared.length > 0 ? declared : usual).map(quote).join(" ")}`;
  const compile = `sh ${EXTENSIONS} build`;
  return {
    setup: inTurn(fetch, !isChanged && compile),
    build: isChanged ? compile : undefined,
    files: { [EXTENSIONS]: EXTENSIONS_SCRIPT },
  };
}
