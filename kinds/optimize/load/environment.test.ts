import { execFileSync } from "node:child_process";
import { chmodSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { withEnvironment } from "../../../shared/base/environment.ts";
import { blobReader, fromTree } from "../../../shared/base/trees.ts";
import { folder } from "../../../test/support/project.ts";
import { repository } from "../../../test/support/repositories.ts";
import { loadProblem } from "./problem.ts";

beforeEach(() => {
  for (const name of ["VIRTUAL_ENV", "CONDA_PREFIX"]) vi.stubEnv(name, "");
});
afterEach(() => vi.unstubAllEnvs());

const entrypoints = { correctness: "{python} check.py", benchmark: "{python} check.py" };
const project = (candidate, files, keys = {}) =>
  repository({
    "problem.yaml": { candidate, entrypoints, ...keys },
    "check.py": "",
    [candidate]: "",
    ...files,
  });
const environmentAt = (path) => ({ [`${path}pyvenv.cfg`]: "", [`${path}bin/python`]: "" });

test.each([
  ["lib/sums/core.py", {}],
  ["api/sums/core.py", { "api/setup.py": "" }],
  ["code/sums/core.py", { "pyproject.toml": 'packages = [{ include = "sums", from = "code" }]' }],
  ["code/sums/core.py", { "setup.cfg": "package_dir =\n    = code\n" }],
  ["sums/core.py", {}],
])("%s is imported, and not an installed copy (%#)", (module, more) => {
  const files = {
    [module]: "print('candidate')",
    [module.replace("core", "__init__")]: "",
    ...more,
  };
  const cwd = project(module, files);
  const installed = folder({ "sums/__init__.py": "", "sums/core.py": "print('installed')" });
  const script = `import sys; sys.path[:1] = []; sys.path.append("${installed}"); import sums.core`;
  const [program, ...args] = withEnvironment(loadProblem(cwd).problem.sandbox.env, [
    "python3",
    "-B",
    "-c",
    script,
  ]);
  expect(String(execFileSync(program, args, { cwd }))).toBe("candidate\n");
});

test("a virtualenv in the project is put on PATH and linked, unless another is active", () => {
  const dir = project("a.py", { ".gitignore": ".venv", ...environmentAt(".venv/") });
  const { problem, blobs } = loadProblem(dir);
  expect(problem.sandbox.env.PATH).toBe(`${dir}/.venv/bin:$PATH`);
  expect(String(fromTree(problem.trees.visible, blobReader(blobs)).get(".venv").bytes)).toBe(
    `${dir}/.venv`,
  );
  vi.stubEnv("VIRTUAL_ENV", folder());
  expect(loadProblem(dir).problem.sandbox.env.PATH).toBeUndefined();
});

test("a virtualenv that is committed, or that leads elsewhere, is not shown to the sandbox", () => {
  expect(
    loadProblem(project("a.py", environmentAt("env/"))).problem.sandbox.hostPrograms,
  ).toBeUndefined();
  const dir = project("a.py", { ".gitignore": ".venv", ...environmentAt(".venv/") });
  symlinkSync(folder(), join(dir, ".venv/lib"));
  expect(loadProblem(dir).problem.sandbox.hostPrograms).toBeUndefined();
});

test("a src that is itself the package does not hide the standard library", () => {
  const dir = project("src/types.py", { "src/__init__.py": "" });
  expect(loadProblem(dir).problem.sandbox.env.PYTHONPATH).toBe("$PWD");
});

test("an environment that holds a copy of a hidden file is refused", () => {
  const copy = ".venv/lib/python3.12/site-packages/pkg/answers.py";
  const files = {
    ".gitignore": ".venv",
    ...environmentAt(".venv/"),
    "src/pkg/answers.py": "A = 1",
    [copy]: "A = 1",
  };
  expect(() => loadProblem(project("a.py", files, { hidden: "src/pkg/answers.py" }))).toThrow(copy);
});

test("a set-up that makes its own virtualenv gets none of this machine's", () => {
  const keys = { entrypoints: { ...entrypoints, setup: "sh install.sh" } };
  const dir = project(
    "a.py",
    { ".gitignore": ".venv", ...environmentAt(".venv/"), "install.sh": "uv sync" },
    keys,
  );
  expect(loadProblem(dir).problem.sandbox.hostPrograms).toBeUndefined();
});

test("an editable install of another of the project's packages is imported from the sandbox's copy", () => {
  const dir = project("a.py", { "pkgs/b/b.py": "", "pkgs/c/c/__init__.py": "" });
  const site = "lib/python3.12/site-packages";
  const environment = folder({
    [`${site}/b.pth`]: `${dir}/pkgs/b\n/elsewhere\n`,
    [`${site}/__editable___c_finder.py`]: `MAPPING: dict[str, str] = {'c': '${dir}/pkgs/c/c'}`,
  });
  vi.stubEnv("VIRTUAL_ENV", environment);
  expect(loadProblem(dir).problem.sandbox.env.PYTHONPATH).toBe("$PWD:$PWD/pkgs/b:$PWD/pkgs/c");
});

test("Poetry is asked for its environment, and conda's is found by its name", () => {
  const home = folder({
    ...environmentAt("poetry/"),
    "envs/sums/conda-meta/history": "",
    "envs/sums/bin/python": "",
    "bin/poetry": '#!/bin/sh\necho "$HOME/poetry"',
  });
  execFileSync("sh", ["-c", 'mkdir .conda && echo "$PWD/envs/sums" > .conda/environments.txt'], {
    cwd: home,
  });
  chmodSync(join(home, "bin/poetry"), 0o755);
  vi.stubEnv("HOME", home);
  vi.stubEnv("PATH", `${home}/bin:${process.env.PATH}`);
  const programsWith = (files) => loadProblem(project("a.py", files)).problem.sandbox.hostPrograms;
  expect(programsWith({ "poetry.lock": "" })).toEqual([`${home}/poetry/bin/python`]);
  expect(programsWith({ "environment.yml": "name: sums\r\n" })).toEqual([
    `${home}/envs/sums/bin/python`,
  ]);
});
